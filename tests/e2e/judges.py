"""Puts one wrong result before everything that gives a verdict: clreplay, diff and both reproducers."""

import re

import harness

JUDGES = ["clreplay", "diff", "c", "python"]


def export(capture, kind, folder, launch=0, status=0):
    return harness.run(harness.tool("clinspect"), "export", capture, "--format", kind, "--launch", launch,
                       "-o", folder, status=status)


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


class Trial:
    """`script` gets a source file's name and `arguments`, and launches a kernel that goes wrong if EDIT is defined."""

    def __init__(self, folder, source, script, *arguments):
        self.folder = folder
        for name, text in ("original", source), ("edited", "#define EDIT\n" + source):
            (folder / f"{name}.cl").write_text(text)
            harness.capture(folder / name, harness.PYTHON, "-c", script, folder / f"{name}.cl", *arguments,
                            env={**harness.on("pocl"), "PYOPENCL_NO_CACHE": "1"})

    def objections(self, judge):
        """What the judge says of each range that it finds wrong, by the range's name."""
        if judge == "clreplay":
            (result,) = harness.replay(self.folder / "original", "--no-bench", "--source", self.folder / "edited.cl",
                                       status=None)["results"]
            found = {each["argument"]: result["reason"] for each in result.get("differences", [])
                     if each["beyond_tolerance"]}
            assert result["status"] == ("mismatch" if found else "close"), result
            return found
        if judge == "diff":
            divergence = harness.inspect("diff", self.folder / "original", self.folder / "edited",
                                         status=1)["first_divergence"]
            return {each["argument"]: each["text"] for each in (divergence or {"differences": []})["differences"]}
        reproducer = self.folder / judge
        export(self.folder / "original", judge, reproducer)
        (reproducer / "kernel.cl").write_text((self.folder / "edited.cl").read_text())
        done = run_reproducer(judge, reproducer, status=None)
        found = dict(re.findall(r"^(\w+): (.*WRONG.*)$", done.stdout, re.MULTILINE))
        assert (done.returncode, done.stdout.split()[-1]) == ((1, "FAILED") if found else (0, "PASSED")), done
        return found
