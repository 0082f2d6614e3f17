"""./dev archive builds from conda-forge's packages alone, and the result runs on Debian 11 for anyone."""

import os
import re
import shutil

import pytest

import harness
from inspecting import SCENES, STEP_HEADER
from systems import LONGEST_SECONDS, System, statuses_in

CONDA = harness.BUILD / "conda"
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "env", "HOME=/shared/home",
             "PATH=/shared/my tools/bin:/usr/bin:/bin", "PYOPENCL_NO_CACHE=1", "PYOPENCL_CTX=0"]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    archive = harness.run(harness.ROOT / "dev", "archive", timeout=LONGEST_SECONDS).stdout.splitlines()[-1]
    folder = tmp_path_factory.mktemp("shared") / "my tools"
    folder.mkdir()
    harness.run("tar", "--extract", "--strip-components=1", "--file", harness.ROOT / archive, "--directory", folder)
    return folder


@pytest.fixture(scope="module")
def debian11(tree):
    shutil.copy(SCENES, tree.parent)
    shutil.copy(CONDA / "build/bin/reduction", tree.parent)
    (tree.parent / "step.h").write_text(STEP_HEADER)
    tree.parent.chmod(0o777)
    return System("debian11", tree.parent)


def test_the_conda_build_read_no_header_of_the_system(tree):
    headers = harness.run("ninja", "-C", CONDA / "build", "-t", "deps").stdout.split()
    assert any(name.endswith("/fmt/format.h") for name in headers)
    assert [name for name in headers if name.startswith("/usr/")] == []


def test_the_conda_build_has_a_module_for_its_python(tree, tmp_path):
    harness.run(tree / "bin/clcapture", "run", "-o", tmp_path / "c", harness.tool("vector_add"))
    (modules,) = tree.glob("lib/python3*/site-packages")
    printed = harness.run(CONDA / "env/bin/python", harness.ROOT / "samples/explore_capture.py", tmp_path / "c",
                          env={**harness.on("pocl"), "PYTHONPATH": str(modules)}).stdout
    assert "<Result exact>" in printed


def test_the_conda_builds_report_draws_and_its_spirv_helper_works(tree, tmp_path):
    kept = harness.ROOT / "tests/captures/v1"
    assert "OpEntryPoint" in harness.run(tree / "bin/clinspect", "source", kept / "spirv", "*").stdout
    harness.run(tree / "bin/clinspect", "report", kept / "buffers", "-o", tmp_path / "page.html")
    page = harness.run("chromium", "--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom",
                       *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={tmp_path}/profile",
                       "--virtual-time-budget=10000", tmp_path / "page.html").stdout
    assert '<g class="tick"' in page and '<span class="token-keyword">' in page


def test_nothing_needs_more_than_glibc_2_28(tree):
    programs = [file for file in tree.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"]
    assert tree / "lib/libclcapture.so" in programs
    for program in programs:
        needs = harness.run("readelf", "--dynamic", "--version-info", program).stdout
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs)), default=0) <= 28, program
        bundled = {file.name for file in (tree / "libexec/clcapture/lib").iterdir()}
        is_helper = program.name in {"clcapture-frontend", "clcapture-spirv", *bundled}
        for library in re.findall(r"\(NEEDED\).*\[(.*)\]", needs):
            assert re.match(r"lib(c|m|dl|rt|pthread)\.so|ld-", library) or (is_helper and library in bundled), program


def test_doctor_on_debian11(debian11):
    lines = debian11.run(*AS_NOBODY, "clcapture", "doctor").stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("--via") and "works" in line] == ["layer", "preload"]


@pytest.mark.parametrize("via, door", [("auto", "layer"), ("preload", "preload")])
@pytest.mark.parametrize("command", [["./reduction"], ["python3", "scenes.py", "chain", "headers=/shared"],
                                     ["python3", "scenes.py", "showcase"]], ids=["sample", "headers", "images"])
def test_capture_and_replay_on_debian11(debian11, command, via, door, request):
    folder = request.node.callspec.id
    debian11.run(*AS_NOBODY, "clcapture", "run", "-o", folder, "--via", via, *command)
    assert debian11.json(*AS_NOBODY, "clinspect", "summary", folder)["processes"][0]["door"] == door
    assert debian11.json(*AS_NOBODY, "clinspect", "launches", folder)["launches"][0]["args"][0]["name"] != "arg0"
    assert statuses_in(debian11.json(*AS_NOBODY, "clreplay", folder, "--repeat", "3")) == {"exact"}
    assert set(harness.statuses(debian11.shared / folder)) <= {"exact", "close"}
