"""Runs tests/apps/scripted and the tools through a shell, in a folder with an awkward name."""

import json
import shlex

import pytest

import harness

SOURCE = """#ifndef GAIN
#define GAIN 2
#endif
kernel void scale(global float* x) { x[get_global_id(0)] *= GAIN; }
kernel void shift(global float* x) { x[get_global_id(0)] += 1; }
kernel void stray(global float* x) { x[1L << 40] = 1; }
"""
MPIRUN = "mpirun --oversubscribe -np 2"


class Shell:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.write("k.cl", SOURCE)
        (folder / "app").symlink_to(harness.app("scripted"))

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        assert old in SOURCE
        self.write(name, SOURCE.replace(old, new))

    def __call__(self, command, status=0, shell="sh", env=None, cwd=None):
        if "mpirun" in command:
            harness.require("/usr/bin/mpirun")
        variables = {**(env or harness.on("pocl")), **harness.MPI, "PATH": f"{harness.BUILD / 'bin'}:/usr/bin:/bin"}
        return harness.run(shell, "-c", command, env=variables, cwd=cwd or self.folder, status=status, input="")

    def capture(self, name, script, flags="--snapshot all", **options):
        return self(f"clcapture run -o {shlex.quote(name)} {flags} -- ./app {script}", **options)

    def json(self, command, **options):
        return json.loads(self(command + " --json", **options).stdout)


def shell_fixture():
    @pytest.fixture(name="sh")
    def fixture(tmp_path):
        return Shell(tmp_path / "it's $here")
    return fixture
