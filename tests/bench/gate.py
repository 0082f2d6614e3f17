"""How often clreplay's comparisons cry wolf, and how often they miss 25% more work. Prints a Markdown table.

usage: gate.py BUILD_FOLDER
"""

import json
import os
import pathlib
import subprocess
import sys
import tempfile

COMPARISONS = 40

APPLICATION = """
import sys, numpy, pyopencl as cl
source = '''kernel void scramble(global uint* x) {
  uint value = x[get_global_id(0)];
  for (int i = 0; i < STEPS; ++i) value = (value ^ value >> 7) * 2654435761u;
  volatile uint unused = value;
  x[get_global_id(0)] += 1;
}'''
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
program = cl.Program(context, source).build(f"-DSTEPS={sys.argv[1]}")
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.arange(4096, dtype="uint32"))
program.scramble(cl.CommandQueue(context), (4096,), (64,), data).wait()
"""


def main():
    tools = pathlib.Path(sys.argv[1]).resolve() / "bin"
    os.environ.setdefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd")
    os.environ["PYOPENCL_NO_CACHE"] = "1"

    def replay(*arguments):
        done = subprocess.run([tools / "clreplay", "--json", *arguments], stdout=subprocess.PIPE, text=True)
        return done, json.loads(done.stdout)["benchmarks"][0]

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, steps in [("usual", 400), ("again", 400), ("heavier", 500)]:
            subprocess.run([tools / "clcapture", "run", "-o", name, "--", sys.executable, "-c", APPLICATION,
                            str(steps)], check=True, capture_output=True)
        gate = ["--baseline", "baseline.json", "--max-slowdown", "10"]
        false_alarms = caught = false_edits = caught_edits = false_races = caught_races = 0
        undecided = undecided_races = 0
        latest = replay("usual")[0]
        for _ in range(COMPARISONS):
            pathlib.Path("baseline.json").write_text(latest.stdout)
            latest = replay("usual", *gate)[0]
            false_alarms += latest.returncode == 1
            undecided += latest.returncode == 3
            status = replay("heavier", *gate)[0].returncode
            caught += status == 1
            undecided += status == 3
            race = ["--baseline", "usual", "--max-slowdown", "10"]
            same, heavier = (replay(name, *race)[0].returncode for name in ("again", "heavier"))
            false_races += same == 1
            caught_races += heavier == 1
            undecided_races += (same == 3) + (heavier == 3)
            change = replay("usual", "--options=-w")[1]["change"]
            false_edits += change["verdict"] == "slower"
            caught_edits += replay("usual", "--options=-DSTEPS=500")[1]["change"]["verdict"] == "slower"

    print(f"| of {COMPARISONS} | a kernel is slower than itself | 25% more work is caught | `unverified`, of both |")
    print("| --- | --- | --- | --- |")
    print(f"| `--baseline CAPTURE`, `--max-slowdown 10` | {false_races} | {caught_races} | {undecided_races} |")
    print(f"| `--baseline FILE.json`, `--max-slowdown 10` | {false_alarms} | {caught} | {undecided} |")
    print(f"| `--options`, interleaved | {false_edits} | {caught_edits} | |")


if __name__ == "__main__":
    main()
