"""Exported reproducers run with the capture gone, pass when the result is right and fail when it is not."""

import re
import shutil

import numpy
import pytest

import fidelity
import harness
from judges import export, run_reproducer
from replay_support import capture_kernels

USUAL = ["memory.overlapping*", "image.samplers", "svm.list_in_one*", "program.link*", "*search_path",
         "argument.typedefs*", "spirv.specialization*", "preprocessor.escaped_q*"]
ON_INTEL = ["spirv.*", "usm.*", "svm.system*", "image.2d_over*", "image.over_image", "image.1d_over_sub*",
            "honest.pipe", "honest.device*", "honest.program*",
            "preprocessor.escaped_[qs]*", "vendor.variable*"]

# The reasons for which a format may refuse a case that replays.
MAY_REFUSE = {
    "c": {"vendor.variable*": "program-scope"},
    "python": {"svm.list*": "no argument", "*address_in_memory": "no argument",
               "usm.list*": "no argument", "image.1d*": "1D image",
               "image.padded*": "1D image", "image.2d_over*": "over other",
               "image.over_image": "over other", "vendor.variable*": "no argument"},
    "oclgrind": {"image.*": "an image", "svm.*": "SVM", "usm.*": "USM", "spirv.*": "no source",
                 "binary.from_cache": "no source", "program.*": "linked", "*": "share memory",
                 "*offset*": "global offset", "*has_include*": "__has_include", "vendor.*": "SVM"},
}


def check_simulation(folder):
    command = re.search(r"^#   (oclgrind-kernel .*)$", (folder / "launch.sim").read_text(), re.MULTILINE)[1]
    done = harness.run("sh", "-c", command, cwd=folder)
    assert done.stdout == (folder / "expected.txt").read_text()


def check_arrays(folder, expectation):
    for name, data in expectation.arguments.items():
        stem = name.removesuffix(".bin")
        after = numpy.load(folder / f"{stem}.after.npy")
        before = numpy.load(folder / f"{stem}.before.npy")
        assert (before.shape, before.dtype) == (after.shape, after.dtype)
        stored = after.tobytes() + b"".join(numpy.load(tail).tobytes()
                                            for tail in folder.glob(f"{stem}.after.tail.npy"))
        assert stored == data, name


def check_exports(recording, case, driver, launch, expectation, flagged):
    replays = "exact" in expectation.statuses and not (flagged and "unverified" in expectation.statuses)
    for kind, reasons in MAY_REFUSE.items():
        folder = recording.capture.parent / f"{kind} {launch}"
        done = export(recording.capture, kind, folder, launch=launch, status=None)
        if done.returncode != 0:
            allowed = [why for pattern, why in reasons.items() if fidelity.matches(case, [pattern])]
            assert done.returncode == 2 and not folder.exists()
            assert not replays or any(why in done.stderr for why in allowed), done.stderr
        elif kind == "oclgrind":
            if replays and harness.HAS_OCLGRIND:
                check_simulation(folder)
        else:
            status = 0 if replays else 1 if "mismatch" in expectation.statuses else 3
            done = run_reproducer(kind, folder, driver=driver, status=None)
            # Whether another launch overlapped the snapshot is up to the scheduler.
            was_torn = "unverified" in expectation.statuses and "while the snapshot was being taken" in done.stdout
            assert done.returncode == (3 if was_torn else status), done.stdout + done.stderr
            assert "close" not in done.stdout.split()
    if replays:
        export(recording.capture, "npy", recording.capture.parent / f"npy {launch}", launch=launch)
        check_arrays(recording.capture.parent / f"npy {launch}", expectation)


@pytest.mark.parametrize("case", [
    pytest.param(case, marks=[] if fidelity.matches(case, USUAL) else harness.full_only)
    for case in fidelity.case_names()])
def test_case(tmp_path, case):
    if case == "honest.pointer_at_program_scope":
        pytest.skip("its reproducer crashes, as a launch that lacks its state may")
    driver = "intel" if fidelity.matches(case, ON_INTEL) else "pocl7" if "device_address" in case else "pocl"
    recording = fidelity.record_case(tmp_path, case, driver)
    expectations = recording.expectations()
    if (recording.expected / "any_order").exists():
        expectations = {launch: fidelity.Expectation(["exact"], "", {}) for launch in expectations}
    launches = harness.inspect("launches", recording.capture)["launches"]
    snapshotted = [launch["launch"] for launch in launches if launch["snapshot"]] or [0]
    for launch in {snapshotted[0], snapshotted[-1]}:
        check_exports(recording, case, driver, launch, expectations[launch], launches[launch]["caveats"])


# Its kernel goes wrong in a chosen way when the exported source is edited.
PARTICLES = r'''
import numpy, pyopencl as cl
source = """
typedef struct { float3 at; half unused[2]; int ids[2]; } Particle;
kernel void move(global Particle* particles, global float3* copies, float scale) {
  const size_t i = get_global_id(0);
  const bool last = i == get_global_size(0) - 1;
  particles[i].at = (float3)(i, 1, -2) * scale;
  particles[i].ids[1] = i;
  copies[i] = particles[i].at;
  /* edit */
}"""
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(size)) for size in (512, 256)]
program = cl.Program(queue.context, source).build()
program.move(queue, (16,), None, *buffers, numpy.float32(0.5)).wait()
'''


@pytest.fixture(scope="module")
def particles(tmp_path_factory):
    capture = tmp_path_factory.mktemp("particles") / "capture"
    env = {**harness.on("pocl"), "PYOPENCL_NO_CACHE": "1"}
    harness.capture(capture, harness.PYTHON, "-c", PARTICLES, env=env)
    return capture


@pytest.mark.parametrize("edit, status, message", [
    ("particles[i].at.y += 0x1p-24f; ((global int*)&copies[i])[3] = 7;", 0,
     "particles: close\ncopies: close"),
    ("if (last) copies[i].z = -1.01f;", 1,
     r"copies: 1 of 48 values WRONG; first at \[15\].s2: expected -1"),
    ("if (last) ++particles[i].ids[1];", 1, r"first at \[15\].ids\[\]: expected 15, got 16"),
    ("if (last) particles[i].at.x = NAN;", 1, "expected 7.5, got nan"),
])
@pytest.mark.parametrize("kind", ["c", "python"])
def test_a_reproducer_checks_by_type(particles, tmp_path, kind, edit, status, message):
    export(particles, kind, tmp_path)
    kernel = tmp_path / "kernel.cl"
    kernel.write_text(kernel.read_text().replace("/* edit */", edit))
    assert re.search(message, run_reproducer(kind, tmp_path, status=status).stdout)


def test_arrays_have_the_kernels_types(particles, tmp_path):
    export(particles, "npy", tmp_path)
    positions = [[index / 2, 0.5, -1] for index in range(16)]
    after = numpy.load(tmp_path / "arg0.after.npy")
    assert after["at"].tolist() == positions
    assert after["ids"].tolist() == [[0, index] for index in range(16)]
    assert after["unused"].dtype == numpy.float16
    assert not numpy.load(tmp_path / "arg0.before.npy")["at"].any()
    assert numpy.load(tmp_path / "arg1.after.npy").tolist() == positions
    assert numpy.load(tmp_path / "arg2.npy") == numpy.float32(0.5)


@pytest.mark.parametrize("kind", ["c", "python"])
def test_a_sample_runs_on_another_driver_with_the_capture_gone(tmp_path, kind):
    harness.capture(tmp_path / "capture", harness.tool("matrix_multiply"))
    folder = tmp_path / "bug report"
    export(tmp_path / "capture", kind, folder)
    shutil.rmtree(tmp_path / "capture")
    assert "PASSED" in run_reproducer(kind, folder, "INTEL", driver="intel").stdout
    assert "usage" in run_reproducer(kind, folder, "no such device", status=2).stderr
    if kind == "c":
        harness.run("cmake", "-S", folder, "-B", tmp_path / "build")
        harness.run("cmake", "--build", tmp_path / "build")
        assert "PASSED" in harness.run(tmp_path / "build/reproduce").stdout


@pytest.mark.parametrize("kind", ["c", "python"])
def test_a_device_is_named_as_for_clreplay(particles, tmp_path, kind):
    export(particles, kind, tmp_path)
    run_reproducer(kind, tmp_path)
    command = [harness.PYTHON, tmp_path / "reproduce.py"] if kind == "python" else [tmp_path / "a.out"]
    env = harness.on("oclgrind", "pocl")
    for words, platform in [(["--device", "CPU"], "Portable"), (["--device=pocl"], "Portable"), (["ocl"], "Oclgrind")]:
        assert platform in harness.run(*command, *words, env=env, status=None).stdout.splitlines()[0]
    assert "usage" in harness.run(*command, "--device", "gpu", env=env, status=2).stderr


def test_field_names_need_not_be_ascii(tmp_path):
    source = "typedef struct { int größe, 値; } S;\nkernel void k(global S* s) { s->値 = 70; }"
    export(capture_kernels(tmp_path, source, "k", items=2), "npy", tmp_path / "arrays")
    after = numpy.load(tmp_path / "arrays/arg0.after.npy")
    assert after.dtype.names == ("größe", "値") and after.tolist() == [(0, 70)]


@harness.needs_oclgrind
def test_the_simulator_finds_an_out_of_bounds_write(tmp_path):
    harness.capture(tmp_path / "capture", harness.tool("out_of_bounds"), status=None)
    export(tmp_path / "capture", "oclgrind", tmp_path / "sim")
    assert "Invalid write" in harness.run("oclgrind-kernel", "launch.sim", cwd=tmp_path / "sim").stderr


def test_nothing_is_overwritten(particles, tmp_path):
    (tmp_path / "main.c").write_text("mine")
    assert "in use" in export(particles, "c", tmp_path, status=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_launch_without_a_snapshot_names_the_flag(tmp_path):
    harness.capture(tmp_path / "capture", harness.tool("vector_add"), flags=["--snapshot", "none"])
    assert "--snapshot" in export(tmp_path / "capture", "c", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()
