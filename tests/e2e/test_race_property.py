"""Random accesses and barriers have a race for the sanitizer just where a search of all pairs finds one."""

import itertools
import json
import random

import pytest

import harness

GROUPS, GROUP_SIZE, STEPS, PLANS = 3, 4, 6, 400
NOTHING, READ, STORE, ATOMIC = range(4)
FENCES = {"tile": 1, "data": 2}

# A plan has, for each step, a barrier's fences and then each work-item's action and place. No two stores are equal.
SOURCE = f"""#define ACT(memory) if (action == {READ}) sum += memory[place % 2]; \\
    else if (action == {STORE}) memory[place % 2] = 1000000 * (step + 1) + 1000 * g; \\
    else if (action == {ATOMIC}) atomic_inc(memory + place % 2)
kernel void follow(global const int* plan, global int* data, global int* sums) {{
  local int tile[2];
  int g = get_global_id(0), sum = 0;
  if (get_local_id(0) < 2) tile[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < {STEPS}; ++step, plan += {1 + 2 * GROUPS * GROUP_SIZE}) {{
    barrier((plan[0] & 1 ? CLK_LOCAL_MEM_FENCE : 0) | (plan[0] & 2 ? CLK_GLOBAL_MEM_FENCE : 0));
    int action = plan[1 + 2 * g], place = plan[2 + 2 * g];
    if (place < 2) {{ ACT(tile); }} else {{ ACT(data); }}
  }}
  sums[g] = sum;
}}"""

APPLICATION = harness.PYOPENCL + f"""
import json
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, sys.argv[1]).build().follow
for plan in json.load(sys.stdin):
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.array(numbers, "i4"))
               for numbers in (plan, [0, 0], [0] * {GROUPS * GROUP_SIZE})]
    kernel(queue, ({GROUPS * GROUP_SIZE},), ({GROUP_SIZE},), *buffers).wait()
"""

CHECKER = """import clcapture, json, sys
capture = clcapture.open(sys.argv[1])
reports = [capture.replay(launches=each.number, sanitize=True) for each in capture.launches]
print(json.dumps([[*report.unchecked, *sorted({each["variable"] for each in report.findings})] for report in reports]))
"""


def random_plan(generator):
    """Mostly one harmless kind of action, so that a race hangs on the few others."""
    usual, share = generator.choice([READ, ATOMIC, NOTHING]), generator.choice([0.05, 0.2, 0.6])
    items = GROUP_SIZE * generator.choice([1, GROUPS])
    steps = [(generator.randrange(4), [(usual if item < items and generator.random() < share else NOTHING,
                                        generator.randrange(4)) for item in range(GROUPS * GROUP_SIZE)])
             for _ in range(STEPS)]
    for _ in range(generator.randint(1, 3)):
        generator.choice(steps)[1][generator.randrange(items)] = generator.randint(READ, ATOMIC), generator.randrange(4)
    return steps


def racing_variables(plan):
    accesses = [(step, item, *deed) for step, (_, deeds) in enumerate(plan) for item, deed in enumerate(deeds)
                if deed[0] != NOTHING]
    racing = set()
    for (step, item, action, place), (later, other, other_action, other_place) in itertools.combinations(accesses, 2):
        variable = "tile" if place < 2 else "data"
        if place != other_place or item == other or action == other_action != STORE:
            continue
        if item // GROUP_SIZE != other // GROUP_SIZE:
            racing |= {variable} - {"tile"}
        elif not any(fences & FENCES[variable] for fences, _ in plan[step + 1:later + 1]):
            racing.add(variable)
    return sorted(racing)


@pytest.mark.parametrize("driver", ["pocl", pytest.param("intel", marks=harness.full_only)])
def test_races_are_those_of_a_search_of_all_pairs(tmp_path, driver):
    generator = random.Random(1)
    plans = [random_plan(generator) for _ in range(PLANS)]
    numbers = [[number for fences, deeds in plan for number in (fences, *itertools.chain(*deeds))] for plan in plans]
    harness.capture(tmp_path / "c", harness.PYTHON, "-c", APPLICATION, SOURCE, input=json.dumps(numbers),
                    env={**harness.on("pocl"), "PYOPENCL_CTX": "0", "PYOPENCL_NO_CACHE": "1"})
    found = json.loads(harness.run(harness.PYTHON, "-c", CHECKER, tmp_path / "c",
                                   env={**harness.on(driver), "PYTHONPATH": str(harness.BUILD / "python")}).stdout)
    expected = [racing_variables(plan) for plan in plans]
    assert PLANS / 4 < expected.count([]) < 3 * PLANS / 4
    assert [(number, own) for number, own in enumerate(found) if own != expected[number]] == []
