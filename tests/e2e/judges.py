"""Puts one wrong result before everything that gives a verdict: clreplay, diff and both reproducers."""

import pathlib
import re
import shutil
import tempfile

import harness
from inspecting import python_on

JUDGES = ["clreplay", "diff", "c", "python"]


def export(capture, kind, folder, *flags, launch=0, status=0):
    return harness.run(harness.tool("clinspect"), "export", capture, "--format", kind, "--launch", launch,
                       "-o", folder, *flags, status=status)


def run_reproducer(kind, folder, *arguments, driver="pocl", status=0):
    """From another folder than its own."""
    env = harness.on(driver)
    if kind == "python":
        if driver == "intel":
            env["LD_LIBRARY_PATH"] = str(harness.DRIVERS_FOLDER / "intel-opencl-rt/lib")
        return harness.run(harness.PYTHON, folder / "reproduce.py", *arguments, env=env, status=status)
    if not (folder / "a.out").exists():
        harness.run("sh", "-c", "cc -Wall -Wextra -Werror *.c -lOpenCL -lm", cwd=folder)
    return harness.run(folder / "a.out", *arguments, env=env, status=status)


PRELUDE = harness.PYOPENCL + """
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(queue.context, open(sys.argv[1]).read()).build()
kernel = program.all_kernels()[0]
random = numpy.random.default_rng(1)
def upload(data):
    return cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
"""


def capture_script(folder, source, script, *arguments, driver="pocl", flags=("--snapshot", "all"), **variables):
    """`script` follows PRELUDE, and gets `arguments` from sys.argv[2] on."""
    file = folder.with_suffix(".cl")
    file.write_text(source)
    harness.capture(folder, harness.PYTHON, "-c", PRELUDE + script + "\nqueue.finish()", file, *arguments, flags=flags,
                    env=python_on(driver, **variables))
    return folder


class Trial:
    """Two captures of a kernel, the second with EDIT defined."""

    def __init__(self, folder, source, script, *arguments):
        self.folder = folder
        self.original = capture_script(folder / "original", source, script, *arguments)
        self.edited = capture_script(folder / "edited", "#define EDIT\n" + source, script, *arguments)
        self.edit = folder / "edited.cl"
        self.undecided = set()

    def objections(self, judge, *flags):
        """What the judge says of each range that it does not pass, by the range's name. Those that it leaves
        undecided are then in self.undecided too."""
        self.undecided = set()
        if judge == "clreplay":
            (result,) = harness.replay(self.original, "--no-bench", "--source", self.edit, *flags,
                                       status=None)["results"]
            found = {each["argument"]: result["reason"] for each in result.get("differences", [])
                     if each["beyond_tolerance"]}
            assert result["status"] == ("mismatch" if found else "close"), result
            return found
        if judge == "diff":
            diff = harness.inspect("diff", self.original, self.edited, *flags, status=1)
            entries = [each for part in [diff["first_divergence"] or {"differences": []}, *diff["undecided"]]
                       for each in part["differences"]]
            self.undecided = {each["argument"] for each in entries if each.get("undecided")}
            return {each["argument"]: each["text"] for each in entries}
        reproducer = pathlib.Path(tempfile.mkdtemp(dir=self.folder))
        export(self.original, judge, reproducer, *flags)
        shutil.copy(self.edit, reproducer / "kernel.cl")
        done = run_reproducer(judge, reproducer, status=None)
        found = dict(re.findall(r"^(\w+): (.*(?:WRONG|UNDECIDED).*)$", done.stdout, re.MULTILINE))
        self.undecided = {name for name, text in found.items() if "UNDECIDED" in text}
        assert done.returncode == (0 if not found else 3 if self.undecided == set(found) else 1), done
        assert ("PASSED" in done.stdout) == (not found)
        return found
