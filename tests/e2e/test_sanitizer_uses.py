"""The sanitizer in the tools: clcapture run, rules, edits, tuning, --explain, --reduce, Python and the report."""

import json
import re
import shutil

import pytest

import harness
from replay_support import clreplay, edited
from reporting import browser_fixture, open_report

browser = browser_fixture()
# With vectors as wide as a whole work-group, as under AVX-512, its races would do no harm.
INTEL = {**harness.on("intel"), "CL_CONFIG_CPU_VECTORIZER_MODE": "4"} if harness.ICD_FILES["intel"].exists() else None

MIRROR = """// Reverses each group's numbers,
// and then clears
// its tile.
kernel void mirror(global int* data) {
  local int tile[16];
  int l = get_local_id(0), g = get_global_id(0);
  tile[l] = data[g];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[g] = tile[15 - l] + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[l] = 0;
}
"""
RACY = MIRROR.replace("  barrier(CLK_LOCAL_MEM_FENCE);\n  data", "\n  data")
# The store that then races writes what is there.
QUIET_RACE = "barrier(CLK_LOCAL_MEM_FENCE);\n  tile[l] = 0;", "\n  tile[l] = tile[l];"

# SOURCE OPTIONS STEP...; a step is a kernel, or one of the words below. The first buffer has 64 ints.
APPLICATION = harness.PYOPENCL + """
source, options, *steps = sys.argv[1:]
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
parts = [cl._cl._Program(context, part) for part in source.split("// next unit")]
for part in parts:
    part.compile(options.encode(), None, []) if len(parts) > 1 else part._build(options.encode(), None)
program = cl._cl._Program.link(context, parts, b"", None) if len(parts) > 1 else parts[0]
numbers = numpy.arange(64, dtype="int32")
data, sizes = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers), [(64,), (16,)]
for step in steps:
    if step == "fresh":
        data = cl.Buffer(context, 0, 256)
    elif step == "write-half":
        cl.enqueue_copy(queue, data, numbers[:32])
    elif step == "copy":
        data, former = cl.Buffer(context, 0, 256), data
        cl.enqueue_copy(queue, data, former)
    elif step == "bytes":
        data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.ones(1 << 22, "u1"))
        sizes = [(1 << 22,), None]
    elif step == "list":
        nodes = [cl.svm_empty(context, cl.svm_mem_flags.READ_WRITE, 2, "u8") for _ in range(2)]
        for node, other in zip(nodes, reversed(nodes)):
            cl.enqueue_copy(queue, cl.SVM(node), numpy.array([other.ctypes.data, 7], "u8"))
        data = cl.SVM(nodes[0])
    else:
        kernel = cl.Kernel(program, step)
        if "list" in steps:
            import ctypes
            pointer = ctypes.c_void_p(nodes[1].ctypes.data)
            ctypes.CDLL("libOpenCL.so.1").clSetKernelExecInfo(ctypes.c_void_p(kernel.int_ptr), 0x11b6,
                                                              ctypes.c_size_t(8), ctypes.byref(pointer))
        kernel(queue, *sizes, data).wait()
print("done")
"""


def application(source, *steps, options=""):
    runtime = harness.require(harness.DRIVERS_FOLDER / "intel-opencl-rt/lib/libstdc++.so.6")
    return ["env", f"LD_PRELOAD={runtime}", harness.PYTHON, "-c", APPLICATION, source, options, *steps]


def capture(folder, source, *steps, options="", snapshot="all", cwd=None):
    harness.capture(folder / "c", *application(source, *steps, options=options), flags=["--snapshot", snapshot],
                    env=INTEL, cwd=cwd)
    return folder / "c"


def replay(folder, *flags, status):
    return harness.replay(folder, *flags, env=INTEL, status=status)


def brief(report):
    return [(each["kind"], each.get("variable"), each["line"]) for each in report["findings"]]


@pytest.fixture(scope="module", params=["all", "chain"])
def racy(request, tmp_path_factory):
    return capture(tmp_path_factory.mktemp("racy"), RACY, "mirror", "mirror", snapshot=request.param)


@pytest.fixture(scope="module", params=["all", "chain"])
def sound(request, tmp_path_factory):
    return capture(tmp_path_factory.mktemp("sound"), MIRROR, "mirror", "mirror", snapshot=request.param)


def run_sanitized(folder, source, *flags, launches=1, status):
    return harness.capture(folder / "with space", *application(source, *["mirror"] * launches),
                           flags=["--sanitize", *flags], env=INTEL, status=status)


def test_one_command_prints_a_finding_like_a_compiler(tmp_path):
    done = run_sanitized(tmp_path, RACY, status=1)
    assert done.stdout == "done\n"
    file, rest = re.search(r"^(.*\.cl):7: race: (.*(\n .*)*)", done.stderr, re.MULTILINE).group(1, 2)
    assert open(file).read() == RACY
    assert re.match(r"tile\[\d+\] is written at line 7 by work-item \d+ and read at line 9 by work-item \d+", rest)
    assert "    7 | tile[l] = data[g];\n    9 | data[g] = tile[15 - l] + 1;\n" in rest
    assert "; 64 times in all" in rest and "advice: put a barrier" in rest
    assert re.search(r" 1 launch and \d+ host commands? checked for faults: 1 fault found\n$", done.stderr)


@pytest.mark.parametrize("flags, checked", [([], 4), (["--snapshot", "chain"], 6)])
def test_one_command_says_how_many_launches_it_checked(tmp_path, flags, checked):
    said = run_sanitized(tmp_path, MIRROR, *flags, launches=6, status=0).stderr
    assert re.search(rf" {checked} launches and \d+ host commands? checked for faults: none found\n$", said)
    assert "--snapshot all" not in said
    assert ("2 of 6 launches had no snapshot to check; --snapshot chain checks them all" in said) == (checked < 6)


def test_one_command_keeps_the_applications_failure_and_never_passes_on_nothing(tmp_path):
    harness.capture(tmp_path / "a", "sh", "-c", "exit 7", flags=["--sanitize"], status=7)
    assert "no launch was checked" in harness.capture(tmp_path / "b", "true", flags=["--sanitize"], status=3).stderr


def test_repeats_are_one_finding_also_between_shards(racy, tmp_path):
    for shard in "0/2", "1/2":
        clreplay(racy, "--sanitize", "--shard", shard, "--results", tmp_path, env=INTEL)
    merged = json.loads(clreplay("--merge", tmp_path, "--json", status=1).stdout)
    for report in replay(racy, "--sanitize", status=1), merged:
        finding = report["findings"][0]
        assert (brief(report), finding["other_line"]) == ([("race", "tile", 7)], 9)
        assert (finding["launch"], finding["launches"], finding["count"]) == (0, 2, 128)


@pytest.mark.parametrize("rule, status", [
    ('kernel = "mir*"\nallow = "Race"', 0), ('argument = "tile"\nallow = ["overflow", "race"]', 0),
    ('kernel = "mirror"\nallow = "overflow"', 1), ('argument = "data"\nallow = "race"', 1)])
def test_a_rule_allows_a_finding_and_it_is_still_counted(tmp_path, rule, status):
    (tmp_path / "rules.toml").write_text(f"[[rule]]\n{rule}\n")
    said = run_sanitized(tmp_path, RACY, "--rules", tmp_path / "rules.toml", status=status).stderr
    assert said.endswith("1 fault found\n" if status else "none found, and 1 allowed by rules\n")


def test_a_rule_with_an_unknown_kind_is_refused_before_the_application_runs(tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\nallow = "races"\n')
    done = run_sanitized(tmp_path, RACY, "--rules", tmp_path / "rules.toml", status=125)
    assert "rules.toml:2: allow takes" in done.stderr and done.stdout == ""


def test_an_edit_with_a_new_fault_fails_though_its_result_is_right(sound, tmp_path):
    change = edited(tmp_path, *QUIET_RACE, MIRROR)
    report = replay(sound, "--no-bench", *change, status=1)
    assert brief(report) == [("race", "tile", 9)] and report["findings"][0]["file"] == str(change[1])
    assert report["results"][0]["status"] == "fault"
    assert "a fault that the original lacks: race at" in report["results"][0]["reason"]


def test_an_edit_is_not_blamed_for_the_originals_fault(tmp_path):
    source = "kernel void k(global int* data) {\n  data[get_global_id(0)] *= INT_MAX;\n}\n"
    report = replay(capture(tmp_path, source, "k"), "--no-bench", *edited(tmp_path, "{\n", "{\n\n", source), status=0)
    sanitizer = report["results"][0]["sanitizer"]
    assert report["findings"] == [] and sanitizer["checked"] == 1 and sanitizer["keeps_faults"]


def test_a_fix_is_not_held_against_the_faulty_capture(racy, tmp_path):
    (tmp_path / "fix.cl").write_text(MIRROR)
    result = replay(racy, "--source", tmp_path / "fix.cl", "--explain", status=3)["results"][0]
    assert (result["status"], result["cause"]) == ("unverified", "race")
    assert "the captured result, which has that fault" in result["reason"]
    proven = harness.replay(racy, "--source", tmp_path / "fix.cl", "--no-bench", "--device", "intel", "--reference",
                            "portable", env=harness.on("intel", "pocl"))
    assert "it fixes a fault: line 7" in proven["results"][0]["reason"]


@pytest.mark.parametrize("snapshot", ["all", "chain"])
def test_explain_checks_passing_launches_too(tmp_path, snapshot):
    source = MIRROR.replace(*QUIET_RACE)
    report = replay(capture(tmp_path, source, "mirror", snapshot=snapshot), "--explain", status=1)
    assert brief(report) == [("race", "tile", 9)]
    assert (report["results"][0]["status"], report["results"][0]["cause"]) == ("exact", "race")


def test_a_tuning_winner_with_a_new_fault_is_rejected(tmp_path):
    source = """kernel void k(global int* data) {
      int g = get_global_id(0), x = data[g];
      for (int i = 0; i < (QUICK ? 0 : 99999); ++i) x ^= atomic_or(data + g, 0) & data[g] & 1024;
      data[g] = x + 1 + (QUICK ? min(data[g ^ 1], 0) : 0);
    }"""
    [tuning] = replay(capture(tmp_path, source, "k", options="-DQUICK=0"), "--tune", "QUICK=0,1", status=0)["tuning"]
    assert {trial["options"].strip(): trial["status"] for trial in tuning["trials"]}["-DQUICK=1"] == "fault"
    assert tuning["winner"] is None or "QUICK=1" not in tuning["winner"]["flags"]


UNWRITTEN = """kernel void half_of(global int* data) { if (get_global_id(0) >= 32) data[get_global_id(0)] = 1; }
kernel void add(global int* data) { data[get_global_id(0)] += 1; }
"""


@pytest.mark.parametrize("snapshot", ["all", "chain"])
@pytest.mark.parametrize("steps, unwritten", [
    ("write-half", range(32, 64)), ("half_of copy", range(32)), ("half_of write-half copy", None)])
def test_unwritten_bytes_are_followed_through_transfers_and_kernels(tmp_path, snapshot, steps, unwritten):
    folder = capture(tmp_path, UNWRITTEN, "fresh", *steps.split(), "add", snapshot=snapshot)
    found = replay(folder, "--sanitize", status=1 if unwritten else 0)["findings"]
    assert [(each["kind"], each["kernel"], each["count"], each["work_item"][0] in unwritten) for each in found] == (
        [("uninitialized", "add", 32, True)] if unwritten else [])


def test_a_finding_names_its_header_and_its_linked_part(tmp_path):
    (tmp_path / "my reader.h").write_bytes(b"\xef\xbb\xbf\r\nint at(global int* p, int i) {\r\n  return p[i];\r\n}\r\n")
    source = """int at(global int* p, int i);
    extern constant int steps[];
    kernel void k(global int* data) { if (at(data, get_global_id(0) + steps[1]) == 77777) data[0] = 0; }
    // next unit
    #include "my reader.h"
    constant int steps[] = {0, 1};"""
    [finding] = replay(capture(tmp_path, source, "k", options="-I.", cwd=tmp_path), "--sanitize", status=1)["findings"]
    assert finding["file"].endswith("my reader.h")
    assert [finding[key] for key in ("line", "source", "variable", "work_item")] == [3, "return p[i];", "data", [63]]


def test_the_devices_own_macros_choose_the_branch(tmp_path):
    source = """kernel void k(global int* data) {
    #if defined(__SPIR__) || defined(__x86_64__) || defined(__aarch64__)
      data[get_global_id(0)] = 1 / (int)get_local_id(0);
    #endif
    }"""
    assert brief(replay(capture(tmp_path, source, "k"), "--sanitize", status=None)) == [("overflow", None, 3)]


@pytest.mark.parametrize("index, status", [(1, 0), (2, 1)])
def test_generic_pointers_and_svm_that_only_a_pointer_leads_to(tmp_path, index, status):
    source = f"""typedef struct Node {{ global ulong* next; ulong value; }} Node;
    ulong get(const ulong* from, int at) {{ return from[at]; }}
    kernel void k(global Node* first) {{
      local ulong shared[16];
      ulong own[2] = {{1, 2}};
      shared[get_local_id(0)] = get(own, 1) + to_private(&own[0])[1] + get(first->next, {index});
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      ulong sum = work_group_reduce_add(get(shared, 15 - get_local_id(0)));
      if (get_global_id(0) == 0) first->value = sum & 0;
    }}"""
    folder = capture(tmp_path, source, "list", "k", options="-cl-std=CL2.0")
    found = replay(folder, "--sanitize", status=status)["findings"]
    assert [(each["line"], each["count"]) for each in found] == [(2, 64)] * status
    assert all(re.match(r"read of element 2 of the allocation at 0x\w+, past", each["message"]) for each in found)


def test_a_shadow_that_would_be_too_large_takes_several_passes(tmp_path):
    source = """kernel void k(global uchar* data) {
      size_t g = get_global_id(0), n = get_global_size(0);
      data[g] += 1;
      if (g == 5) data[6] = 9;
      if (g == n - 5) data[n - 6] = 9;
    }"""
    report = replay(capture(tmp_path, source, "bytes", "k"), "--sanitize", status=1)
    cost = report["results"][0]["sanitizer"]
    assert cost["passes"] > 1 and cost["shadow_bytes"] <= 4 * cost["reachable_bytes"] == 4 << 22
    assert [(each["line"], each["other_line"], each["work_item"]) for each in report["findings"]] == [
        (3, 4, [6]), (3, 5, [(1 << 22) - 6])]


@pytest.mark.parametrize("snapshot", ["all", "chain"])
def test_a_variable_that_an_earlier_launch_set_raises_no_false_alarm(tmp_path, snapshot):
    source = """global int divisor;
    kernel void set(global int* data) { if (get_global_id(0) == 0) divisor = 2; }
    kernel void use(global int* data) { data[get_global_id(0)] /= divisor; }"""
    report = replay(capture(tmp_path, source, "set", "use", options="-cl-std=CL2.0", snapshot=snapshot), "--sanitize",
                    status=3)
    assert report["findings"] == []
    assert "1 launch of use not checked: the program has program-scope" in " ".join(report["unchecked"])


def test_a_launch_that_killed_the_application_is_checked(tmp_path):
    source = "kernel void k(global int* data) {\n  global int* none = data[1] ? 0 : data;\n  none[2] = 1;\n}"
    harness.capture(tmp_path / "c", *application(source, "k", options="-cl-opt-disable"), env=INTEL, status=None)
    [finding] = replay(tmp_path / "c", "--sanitize", status=1)["findings"]
    assert (finding["line"], finding["message"]) == (3, "write to none, which is null")


def test_a_fault_that_makes_a_loop_endless_is_still_reported(tmp_path):
    source = """kernel void k(global int* data) {
      int at = get_global_id(0);
      while (at != 63) at = data[at + 1];
      for (int step = 1; step < 8; step *= 2) at += step;
      data[0] = at;
    }"""
    folder = capture(tmp_path, source, "k")
    for old, new, kind, line in ("at + 1", "at + 64", "bad_access", 3), ("step = 1", "step", "uninitialized", 4):
        report = replay(folder, "--sanitize", "--timeout", 0.5, *edited(tmp_path, old, new, source), status=1)
        assert (kind, line) in [(each["kind"], each["line"]) for each in report["findings"]]


def test_opencl_c_2_is_checked_on_a_driver_without_generic_pointers(tmp_path):
    source = ("int at(int* own, int i) { return own[i]; }\n"
              "kernel void k(global int* data) { int few[2] = {0}; *data = at(few, 2); }")
    said = harness.capture(tmp_path / "c", harness.PYTHON, "-c", APPLICATION, source, "-cl-std=CL2.0", "k",
                           flags=["--sanitize"], status=1).stderr
    assert ":1: bad_access: read of few[2]" in said


def test_what_probes_cannot_see_is_not_checked(tmp_path):
    source = 'kernel void k(global int* data) { __asm__ volatile(""); data[get_global_id(0)] = 1; }'
    harness.capture(tmp_path / "asm", harness.PYTHON, "-c", APPLICATION, source, "", "k")
    assert "inline assembly, at line 1" in harness.replay(tmp_path / "asm", "--sanitize", status=3)["unchecked"][0]
    (tmp_path / "k.cl").write_text("kernel void scale(global float* x) { x[get_global_id(0)] *= 2; }")
    harness.run(harness.app("scripted"), "build=k.cl", "save=k.bin", cwd=tmp_path)
    said = harness.capture(tmp_path / "c", harness.app("scripted"), "load=k.bin", "scale", flags=["--sanitize"],
                           cwd=tmp_path, status=3).stderr
    assert "1 launch of scale not checked: it is a binary" in said
    assert said.endswith(", 1 launch not checked: none found\n")


def test_reduce_keeps_a_finding(racy, tmp_path):
    without_cvise = tmp_path / "bin"
    without_cvise.mkdir()
    reduction = harness.replay(racy, "--sanitize", "--reduce", tmp_path / "small", status=1,
                               env={**INTEL, "PATH": str(without_cvise)})["reduction"]
    assert reduction["after"]["work_items"] <= 16 and reduction["after"]["lines"] < reduction["before"]["lines"] - 3
    assert reduction["reason"].startswith("race at line")
    harness.run(shutil.which("cc"), *(tmp_path / "small").glob("*.c"), "-lOpenCL", "-lm", cwd=tmp_path / "small")
    said = harness.capture(tmp_path / "again", "./a.out", flags=["--sanitize"], cwd=tmp_path / "small", status=None)
    assert ": race: tile[" in said.stderr


def test_python_has_the_findings(racy):
    script = ("import clcapture, sys; report = clcapture.open(sys.argv[1]).replay(sanitize=True); "
              "print(report.passed, [(each['kind'], each['line']) for each in report.findings])")
    done = harness.run(harness.PYTHON, "-c", script, racy, env={**INTEL, "PYTHONPATH": str(harness.BUILD / "python")})
    assert done.stdout == "False [('race', 7)]\n"


def test_the_report_shows_a_finding_and_its_command_repeats_it(racy, browser, tmp_path):
    (tmp_path / "found.json").write_text(json.dumps(replay(racy, "--sanitize", status=1)))
    open_report(browser, tmp_path, racy, tmp_path / "found.json")
    title = browser.texts(".findings h3")[0]
    assert browser.texts("#unchecked") == [] and browser.texts("#launch p.bad")[0].endswith(title)
    assert title.startswith("race in mirror, line 7: tile[")
    assert "9 | data[g] = tile[15 - l] + 1;" in browser.texts(".findings pre")[0]
    command = browser.texts(".findings code")[0]
    done = harness.run("sh", "-c", f"{harness.BUILD}/bin/{command}", env=INTEL, status=1)
    assert ":7: race: " in done.stdout


@harness.needs_oclgrind
def test_oclgrind_is_a_device_without_an_icd_file(sound):
    assert replay(sound, "--device", "Oclgrind", "--no-bench", status=0)["devices"][0]["type"] == "simulator"
