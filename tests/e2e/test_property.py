"""Random programs replay to their host model, also with the layer built under sanitizers."""

import os

import pytest

import fidelity
import harness

QUICK_SEEDS = {"pocl": range(12), "intel": range(12, 16), "pocl7": range(16, 18), "gpu_like": range(18, 21)}
MORE_SEEDS = range(100, 160)
SANITIZED_SEEDS = range(12)

# The drivers are not instrumented and never free everything, so only what the layer itself does is judged.
SANITIZER_OPTIONS = {"TSAN_OPTIONS": "halt_on_error=1 ignore_noninstrumented_modules=1",
                     "ASAN_OPTIONS": "detect_leaks=0"}


def variables(driver, door="layer"):
    env = harness.on(driver, door=door)
    if driver in ("pocl7", "gpu_like"):
        # Also without capture, PoCL 7.1 uses freed memory if a sub-buffer is released while commands are queued.
        env["KEEP_SUB_BUFFERS"] = "1"
    return env


def check_random_program(folder, driver, seed, door="layer"):
    fidelity.verify(fidelity.record(folder, [harness.app("random_program"), seed], variables(driver, door)), driver)


def check_chain(folder, driver):
    """The program holds each of its reads, the last of all its memory among them, against its host model."""
    report = harness.replay(folder, "--chain", "--no-bench", env=harness.on(driver), status=None)
    # It drops some buffers unread.
    assert all("went unchecked" in line for line in report["unchecked"])
    (result,) = report["results"]
    assert result["status"] == "exact" and result["chain"]["read_backs"] >= 3
    assert result["chain"]["last_launch"] + 1 == harness.inspect("summary", folder)["launches"]
    return result["chain"]


EVERY_SEED = pytest.mark.parametrize("driver, seed", [
    *[(driver, seed) for driver, seeds in QUICK_SEEDS.items() for seed in seeds],
    *[pytest.param(driver, seed, marks=harness.full_only) for driver in QUICK_SEEDS for seed in MORE_SEEDS]])


@EVERY_SEED
def test_random_program(tmp_path, driver, seed):
    check_random_program(tmp_path, driver, seed)


@EVERY_SEED
@pytest.mark.parametrize("mode", ["chain", "all"])
def test_random_program_as_a_chain(tmp_path, driver, seed, mode):
    harness.capture(tmp_path / "c", harness.app("random_program"), seed, flags=["--snapshot", mode], cwd=tmp_path,
                    env=variables(driver))
    assert check_chain(tmp_path / "c", driver)["inferred_bytes"] == 0 or mode == "all"


@pytest.mark.parametrize("seed", [21, *[pytest.param(seed, marks=harness.full_only) for seed in MORE_SEEDS]])
def test_random_program_through_the_icd_door(tmp_path, seed):
    check_random_program(tmp_path, "gpu_like", seed, door="icd")


@pytest.fixture(scope="module", params=["thread", "address"])
def sanitized_build(request):
    folder = harness.BUILD / f"sanitize-{request.param}"
    harness.run("cmake", "--preset", "default", "-B", folder, f"-DCLCAPTURE_SANITIZE={request.param}",
                "-DCMAKE_CXX_FLAGS_RELEASE=-g1", cwd=harness.ROOT)
    harness.run("cmake", "--build", folder, "--parallel", os.cpu_count(), "--target", "clcapture_layer",
                "random_program", timeout=1800)
    return folder


@harness.full_only
@pytest.mark.parametrize("seed", SANITIZED_SEEDS)
def test_random_program_under_a_sanitizer(sanitized_build, tmp_path, seed):
    layer = {"OPENCL_LAYERS": str(sanitized_build / "lib/libclcapture.so"), "CLCAPTURE_SNAPSHOT": "all",
             "CLCAPTURE_KERNEL": "stir", "CLCAPTURE_OUTPUT": str(tmp_path / "capture")}
    done = harness.run(sanitized_build / "tests/random_program", seed, cwd=tmp_path,
                       env={**harness.on("pocl"), **layer, **SANITIZER_OPTIONS})
    fidelity.verify(fidelity.Recording(tmp_path / "capture", tmp_path / "expected", done.stderr), "pocl")


@harness.full_only
@pytest.mark.parametrize("seed", SANITIZED_SEEDS)
def test_random_chain_under_a_sanitizer(sanitized_build, tmp_path, seed):
    layer = {"OPENCL_LAYERS": str(sanitized_build / "lib/libclcapture.so"), "CLCAPTURE_SNAPSHOT": "chain",
             "CLCAPTURE_OUTPUT": str(tmp_path / "capture")}
    harness.run(sanitized_build / "tests/random_program", seed, cwd=tmp_path,
                env={**harness.on("pocl"), **layer, **SANITIZER_OPTIONS})
    check_chain(tmp_path / "capture", "pocl")
