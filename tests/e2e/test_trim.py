"""clinspect trim, and a sequence as a standalone program."""

import shutil
import socket

import pyopencl
import pytest

import harness
import stepping
from replay_support import launcher
from stepping import ALL, CHAIN, only_chain, snapshotted

KEPT = harness.ROOT / "tests/captures"


def clinspect(*words, **options):
    return harness.run(harness.tool("clinspect"), *words, **options)


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    for mode in ALL, CHAIN:
        stepping.capture(folder / mode[1], mode)
    return folder


def test_a_trimmed_capture_keeps_numbers_times_and_verdicts(captures, tmp_path):
    original, trimmed = captures / "all", tmp_path / "a step"
    before = files_of(original)
    clinspect("trim", original, "--launches", "11-13,20-22", "-o", trimmed)
    assert files_of(original) == before
    assert harness.inspect("check", trimmed) == {"intact": True, "complete": True, "findings": []}
    kept, own = ([[each[key] for key in ("launch", "kernel", "args", "device_ns")]
                  for each in harness.inspect("launches", folder, "--launches", "11-13,20-22")["launches"]]
                 for folder in (trimmed, original))
    assert kept == own and len(kept) == 6
    assert snapshotted(trimmed) == [11, 12, 13, 20, 21, 22]
    assert harness.statuses(trimmed, "--chain") == ["exact"] * 2
    assert harness.inspect("summary", trimmed)["size_bytes"] < harness.inspect("summary", original)["size_bytes"] / 2
    assert "is trimmed, and has no launch 15" in clinspect("show", trimmed, 15, status=2).stderr
    clinspect("trim", trimmed, "--kernel", "wrap", "-o", tmp_path / "again")
    assert snapshotted(tmp_path / "again") == [12, 21]


def test_a_chain_is_kept_from_its_start(captures, tmp_path):
    done = clinspect("trim", captures / "chain", "--launches", "5-7", "-o", tmp_path / "c")
    assert "5 of its earlier launches are kept too" in done.stderr
    result = only_chain(tmp_path / "c")
    assert (result["status"], result["chain"]["last_launch"], result["chain"]["read_backs"]) == ("exact", 7, 2)
    clinspect("trim", captures / "chain", "-o", tmp_path / "whole")
    assert only_chain(tmp_path / "whole") == only_chain(captures / "chain")


@pytest.mark.parametrize("name", ["v1/headers", "v1/link", "v1/svm", "v1/image", "v1/refusals", "v1/processes",
                                  "v1/phases", "v1.1/has_include", "v1.1/file_macro", "v1.1/over_svm"])
def test_kept_captures_replay_alike_when_trimmed_and_anonymous(tmp_path, name):
    def verdicts(folder):
        results = harness.replay(folder, "--no-bench")["results"]
        return [(each["process"], each["launch"], each["status"]) for each in results]

    def phases(folder):
        return [each.get("phase") for each in harness.inspect("launches", folder)["launches"]]
    clinspect("trim", KEPT / name, "--anonymous", "-o", tmp_path / "c")
    assert verdicts(tmp_path / "c") == verdicts(KEPT / name) and phases(tmp_path / "c") == phases(KEPT / name)


def test_anonymous_leaves_out_names_and_paths(tmp_path):
    home = tmp_path / "secret_project"
    home.mkdir()
    (home / "step.h").write_text("#define ADVANCE(value, gain) (value + gain)\n")
    harness.capture(home / "c", harness.PYTHON, "-B", harness.ROOT / "tests/apps/scenes.py", "chain", f"headers={home}",
                    flags=[*ALL, "--callstacks"], env={**stepping.on(), "PYOPENCL_CTX": "0"}, cwd=home)
    for name, flags in ("open", []), ("anonymous", ["--anonymous"]):
        clinspect("trim", home / "c", "--launches", "3-4", *flags, "-o", tmp_path / name)
        content = b"".join(files_of(tmp_path / name).values())
        host = socket.gethostname().encode() + b"\0"
        assert [word in content for word in (b"secret_project", b"headers=", b"/usr/lib", host)] == [not flags] * 4
        assert harness.statuses(tmp_path / name) == ["exact"] * 2


@pytest.mark.skipif(pyopencl.VERSION >= (2024,), reason="this PyOpenCL leaves caching to PoCL")
def test_a_cached_binary_keeps_its_source(tmp_path):
    env = {**harness.on("pocl"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    once = " ".join(map(str, stepping.command("simulate", "steps=1")))
    harness.capture(tmp_path / "c", "sh", "-c", f"{once} && {once}", env=env)
    clinspect("trim", tmp_path / "c", "--process", 1, "--launches", 2, "-o", tmp_path / "t")
    assert "binary" in {each["kind"] for each in harness.inspect("summary", tmp_path / "t")["programs"]}
    assert harness.statuses(tmp_path / "t", env=harness.on("intel")) == ["exact"]


def test_state_that_was_trimmed_away_is_not_taken_for_a_fault(tmp_path):
    source = "global int calls; kernel void tally(global int* p) { p[0] = ++calls; }"
    env = stepping.on("intel")
    harness.capture(tmp_path / "c", *launcher(source, "tally", "tally", options="-cl-std=CL2.0", items=1), env=env)
    assert harness.statuses(tmp_path / "c", "--chain", env=env) == ["exact"]
    clinspect("trim", tmp_path / "c", "--launches", 1, "-o", tmp_path / "t")
    assert harness.statuses(tmp_path / "t", env=env, status=3) == ["unverified"]


def test_nothing_is_overwritten_or_left_half_done(captures, tmp_path):
    original = shutil.copytree(captures / "all", tmp_path / "c")
    for output, complaint in (original, "part of the"), (captures / "chain", "is in use"), (tmp_path, "is in use"):
        assert complaint in clinspect("trim", original, "-o", output, status=2).stderr
    assert "no launch matches" in clinspect("trim", original, "--launches", 99, "-o", tmp_path / "t", status=2).stderr
    next(original.glob("processes/*/chunks")).write_bytes(b"")
    assert "damaged" in clinspect("trim", original, "-o", tmp_path / "t", status=2).stderr
    assert not (tmp_path / "t").exists()


def build_sequence(capture, launches, folder):
    clinspect("export", capture, "--format", "c", "--launches", launches, "-o", folder)
    harness.run("sh", "-c", "cc -Wall -Werror *.c -lOpenCL -lm", cwd=folder)
    return folder / "a.out"


@pytest.mark.parametrize("mode", ["all", "chain"])
def test_a_sequence_is_one_program_that_an_edit_carries_through(captures, tmp_path, mode):
    program = build_sequence(captures / mode, "32-37", tmp_path / "two steps")
    for driver in "pocl", "intel":
        assert harness.run(program, env=harness.on(driver)).stdout.endswith("PASSED\n")
    (source,) = program.parent.glob("*.cl")
    source.write_text(source.read_text().replace("+ forcing[i]", "+ forcing[i] + (i == 100)"))
    lines = harness.run(program, status=1).stdout.splitlines()
    assert lines[-1] == "FAILED" and any("read back after launch 37" in line and "exact" not in line for line in lines)


def test_a_sequence_keeps_pointers(tmp_path):
    assert harness.run(build_sequence(KEPT / "v1/svm", "0-", tmp_path / "p")).stdout.endswith("PASSED\n")


def test_a_sequence_that_cannot_be_written_is_refused(captures, tmp_path):
    stepping.capture(tmp_path / "boxes", CHAIN, "boxes")
    stepping.capture(tmp_path / "one", ["--count", "1"])
    for capture, launches, form, complaint in [
            (captures / "all", "1,3", "c", "not one sequence"),
            (captures / "all", "1-3", "python", "takes one launch"),
            (tmp_path / "one", "0-1", "c", "launch 1 has no snapshot"),
            (tmp_path / "boxes", "0-2", "c", "a rectangle")]:
        done = clinspect("export", capture, "--format", form, "--launches", launches, "-o", tmp_path / "p", status=2)
        assert complaint in done.stderr and not (tmp_path / "p").exists()
