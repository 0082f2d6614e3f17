"""Runs the tools, and applications under them, on a chosen driver and loader."""

import json
import os
import pathlib
import shutil
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("CLCAPTURE_BUILD", ROOT / "build"))
DRIVERS_FOLDER = pathlib.Path(os.environ.get("CLCAPTURE_DRIVERS", ROOT / ".drivers"))
FULL = os.environ.get("CLCAPTURE_FULL_TESTS") == "1"
PYTHON = "/usr/bin/python3"
# How a script begins. Replay drops PyOpenCL's own -I, and with it PoCL would compile each source twice, in a second.
PYOPENCL = "import sys, numpy, pyopencl as cl; cl._DEFAULT_INCLUDE_OPTIONS = []"
LLVM = next((version for version in (15, 19) if shutil.which(f"llvm-spirv-{version}")), 15)
CLANG, LLVM_SPIRV = f"clang-{LLVM}", f"llvm-spirv-{LLVM}"

ICD_FILES = {
    "pocl": pathlib.Path("/etc/OpenCL/vendors/pocl.icd"),
    "rusticl": pathlib.Path("/etc/OpenCL/vendors/rusticl.icd"),
    "oclgrind": DRIVERS_FOLDER / "oclgrind.icd",
    "pocl7": DRIVERS_FOLDER / "pocl-cpu/etc/OpenCL/vendors/pocl.icd",
    "intel": DRIVERS_FOLDER / "intel-opencl-rt/etc/OpenCL/vendors/intel-ocl-cpu.icd",
}
DRIVERS = list(ICD_FILES)
# The driver of tests/gpu_like, and what it is laid over.
GPU_LIKE = {"gpu_like": "pocl7", "gpu_like_intel": "intel"}
ICD_FILES.update(dict.fromkeys(GPU_LIKE, BUILD / "tests/gpu_like.icd"))
# That of tests/faulty, likewise.
FAULTY = {"faulty": "pocl", "faulty_intel": "intel"}
ICD_FILES.update(dict.fromkeys(FAULTY, BUILD / "tests/faulty.icd"))
NVIDIA_LOADER = DRIVERS_FOLDER / "cuda-opencl/targets/x86_64-linux/lib"
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_plm": "isolated",
       "OMPI_MCA_oob_tcp_if_include": "lo"}

full_only = pytest.mark.skipif(not FULL, reason="slow: runs under ./dev test --full")
HAS_OCLGRIND = bool(shutil.which("oclgrind") or os.environ.get("CI"))
needs_oclgrind = pytest.mark.skipif(not HAS_OCLGRIND, reason="Oclgrind is not installed")


def require(path):
    """Skips on a user's machine, and fails in CI, where nothing may be missing."""
    if not pathlib.Path(path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing: run ./dev drivers")
    return path


def on(*drivers, door="layer"):
    """The variables that leave only these drivers visible. The "icd" door brings NVIDIA's loader."""
    vendors = BUILD / "tests/vendors" / "+".join(drivers)
    vendors.mkdir(parents=True, exist_ok=True)
    for driver in drivers:
        try:
            (vendors / f"{driver}.icd").symlink_to(require(ICD_FILES[driver]))
        except FileExistsError:
            pass
    variables = {"OCL_ICD_VENDORS": f"{vendors}/", "LP_CL": "1", "RUSTICL_ENABLE": "llvmpipe"}
    for variable, wrappers in ("GPU_LIKE_OVER", GPU_LIKE), ("FAULTY_OVER", FAULTY):
        for driver in wrappers.keys() & drivers:
            variables[variable] = require(ICD_FILES[wrappers[driver]]).read_text().strip()
    if door == "icd":
        variables["LD_LIBRARY_PATH"] = str(require(NVIDIA_LOADER))
    if door == "preload":
        variables["CLCAPTURE_VIA"] = door
    return variables


def miscompiling(pattern, becomes, *others, driver="faulty"):
    """The variables for a device named "faulty", whose optimiser replaces a regular expression in each source."""
    return {**on(driver, *others), "FAULTY_PATTERN": pattern, "FAULTY_BECOMES": becomes}


def tool(name):
    """A tool or a sample."""
    return BUILD / "bin" / name


def app(name):
    """A program of tests/apps."""
    return BUILD / "tests" / name


def mpirun(count):
    """It needs the variables of MPI."""
    return [require("/usr/bin/mpirun"), "--oversubscribe", "-np", count]


def environment(env=None):
    return {**os.environ, **(on("pocl") if env is None else env)}


def run(*command, env=None, status=0, timeout=300, **options):
    """Runs on PoCL unless `env` says otherwise, and checks the exit status unless `status` is None."""
    done = subprocess.run([str(word) for word in command], env=environment(env), capture_output=True,
                          text=True, errors="replace", timeout=timeout, **options)
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def capture(folder, *command, flags=("--snapshot", "all"), **options):
    return run(tool("clcapture"), "run", "-o", folder, *flags, "--", *command, **options)


def without_waste(findings):
    return [each for each in findings if "cost_ns" not in each]


def replay(folder, *flags, keeps_waste=False, **options):
    """The JSON document of clreplay. What counts as waste depends on the run's timing."""
    report = json.loads(run(tool("clreplay"), folder, "--json", *flags, **options).stdout)
    if "findings" in report and not keeps_waste:
        report["findings"] = without_waste(report["findings"])
    return report


def statuses(folder, *flags, **options):
    return [result["status"] for result in replay(folder, "--no-bench", *flags, **options)["results"]]


def inspect(command, *arguments, **options):
    """The JSON document of a clinspect command."""
    return json.loads(run(tool("clinspect"), command, *arguments, "--json", **options).stdout)
