"""Where there is no loader, or one with no other door, --via preload is chosen and works."""

import os
import re
import shutil

import pytest

from harness import (BUILD, DRIVERS_FOLDER, ICD_FILES, PYTHON, ROOT, app, capture, inspect, on, require, run, statuses,
                     tool)
from replay_support import launcher

OLD_LOADER = DRIVERS_FOLDER / "ocl-icd/lib/libOpenCL.so.1"
# A whole OpenCL of its own, whose objects have no dispatch table.
BARE_DRIVER = "/usr/lib/oclgrind/liboclgrind-rt.so"
LOADERS = app("loaders")


def providing(folder, library, name="libOpenCL.so.1"):
    folder.mkdir()
    shutil.copy(require(library), folder / name)
    return {**on("pocl"), "LD_LIBRARY_PATH": str(folder)}


def assert_captured(folder, launches, door="preload"):
    assert statuses(folder) == ["exact"] * launches
    summary = inspect("summary", folder)
    assert summary["complete"] and [process["door"] for process in summary["processes"]] == [door]


@pytest.mark.parametrize("library", [OLD_LOADER, BARE_DRIVER], ids=["old loader", "driver"])
def test_an_application_that_links_it(tmp_path, library):
    env = providing(tmp_path / "lib", library)
    capture(tmp_path / "c", tool("vector_add"), env=env)
    assert_captured(tmp_path / "c", 1)
    assert statuses(tmp_path / "c", env=env) == ["exact"]


@pytest.mark.parametrize("name", ["libOpenCL.so.1", "libOpenCL.so"])
@pytest.mark.parametrize("library", [OLD_LOADER, BARE_DRIVER], ids=["old loader", "driver"])
def test_an_application_that_opens_it(tmp_path, library, name):
    capture(tmp_path / "c", LOADERS, name, "close", name, env=providing(tmp_path / "lib", library, name))
    assert_captured(tmp_path / "c", 2)


def test_one_that_finds_it_on_its_own_run_path(tmp_path):
    providing(tmp_path / "beside", BARE_DRIVER, "libOpenCL.so")
    run("g++", "-std=c++20", "-DCL_TARGET_OPENCL_VERSION=120", "-w", ROOT / "tests/apps/loaders.cpp",
        "-Wl,-rpath,$ORIGIN/beside", "-o", tmp_path / "app")
    capture(tmp_path / "c", tmp_path / "app", "libOpenCL.so")
    assert_captured(tmp_path / "c", 1)


def test_one_that_links_a_driver_by_its_own_name(tmp_path):
    driver = require(ICD_FILES["intel"]).read_text().strip()
    run("g++", "-std=c++20", "-DCL_TARGET_OPENCL_VERSION=120", "-w", "-I", ROOT, ROOT / "samples/vector_add.cpp",
        driver, "-static-libstdc++", "-static-libgcc", f"-Wl,-rpath,{os.path.dirname(driver)}",
        "-Wl,--allow-shlib-undefined", "-o", tmp_path / "app")
    capture(tmp_path / "c", tmp_path / "app")
    assert_captured(tmp_path / "c", 1)


def test_a_library_by_a_private_path_gets_advice_that_works(tmp_path):
    assert "try --via preload" in capture(tmp_path / "c", LOADERS, require(BARE_DRIVER)).stderr
    capture(tmp_path / "c", LOADERS, BARE_DRIVER, require(OLD_LOADER), "libOpenCL.so.1", flags=["--via", "preload"])
    assert_captured(tmp_path / "c", 3)


def test_a_script_that_replaces_the_preloaded_libraries_is_told_so(tmp_path):
    said = capture(tmp_path / "c", "env", "LD_PRELOAD=", tool("vector_add"), flags=["--via", "preload"]).stderr
    assert "set LD_PRELOAD without keeping" in said and "try --via" not in said


def test_a_plug_in_that_brings_the_loader(tmp_path):
    capture(tmp_path / "c", *launcher("kernel void k(global int* a) { a[get_global_id(0)] *= 3; }", "k", "k"),
            flags=["--via", "preload"], env={**on("pocl"), "PYOPENCL_NO_CACHE": "1"})
    assert_captured(tmp_path / "c", 2)


def test_two_doors_on_one_way_record_each_call_once(tmp_path):
    capture(tmp_path / "c", app("ordeal"), "finish", 3, flags=["--via", "preload", "--trace-api"],
            env={**on("pocl"), "OPENCL_LAYERS": str(BUILD / "lib/libclcapture.so")})
    assert_captured(tmp_path / "c", 3)
    calls = {call["name"]: call["calls"] for call in inspect("summary", tmp_path / "c")["api_calls"]}
    assert calls["clEnqueueNDRangeKernel"] == 3


def test_other_look_ups_give_what_they_gave(tmp_path):
    (tmp_path / "probe.c").write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int marker;
        void probe(void) {
          printf("%d %d %d %d", dlsym(RTLD_DEFAULT, "marker") == &marker, dlsym(RTLD_NEXT, "marker") == 0,
                 dlsym(RTLD_DEFAULT, "clGetPlatformIDs") == 0 && dlerror() != 0,
                 dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clFinish") != 0 && dlerror() == 0);
        }""")
    run("gcc", "-shared", "-fPIC", "probe.c", "-o", "probe.so", cwd=tmp_path)
    command = [PYTHON, "-c", "import ctypes; ctypes.CDLL('./probe.so').probe()"]
    assert run(*command, cwd=tmp_path).stdout == "1 1 1 1"
    assert capture("c", *command, flags=["--via", "preload"], cwd=tmp_path).stdout == "1 1 1 1"


def test_from_an_installation_with_a_space_in_its_path(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "my tools")
    run(tmp_path / "my tools/bin/clcapture", "run", "-o", tmp_path / "c", "sh", "-c", f'"{tool("vector_add")}"',
        env=providing(tmp_path / "lib", OLD_LOADER))
    assert_captured(tmp_path / "c", 1)


@pytest.mark.parametrize("library", [OLD_LOADER, BARE_DRIVER], ids=["old loader", "driver"])
def test_doctor_says_which_door_works(tmp_path, library):
    lines = run(tool("clcapture"), "doctor", env=providing(tmp_path / "lib", library)).stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("--via") and "works" in line] == ["preload"]
    assert lines[-1].split() == ["default", "--via", "preload"]


def build_engine(folder, *sources, name="libengine.so", flags=()):
    """A library whose run() prints its device's name and launches one kernel."""
    run("gcc", "-shared", "-fPIC", ROOT / "tests/apps/engine.c", *sources, *flags, "-o", folder / name)
    return folder / name


@pytest.mark.parametrize("library, door", [(None, "layer"), (OLD_LOADER, "preload"), (BARE_DRIVER, "preload")])
@pytest.mark.parametrize("is_whole", [False, True])
def test_an_engine_with_stubs_of_its_own(tmp_path, library, door, is_whole):
    listed = ROOT / ("common/opencl/core_functions.hpp" if is_whole else "tests/apps/engine.c")
    words = ", ".join(f"w{i}" for i in range(14))
    parameters = words.replace("w", "long w")
    (tmp_path / "stubs.c").write_text("#include <dlfcn.h>\n" + "".join(
        f'long {name}({parameters}) {{ return ((long (*)({parameters}))'
        f'dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "{name}"))({words}); }}\n'
        for name in set(re.findall(r"\bcl[A-Z]\w+", listed.read_text()))))
    (tmp_path / "main.c").write_text("int run(void);\nint main() { return run(); }")
    run("gcc", tmp_path / "main.c", build_engine(tmp_path, tmp_path / "stubs.c"), "-o", tmp_path / "app")
    capture(tmp_path / "c", tmp_path / "app", env=providing(tmp_path / "lib", library) if library else None)
    assert_captured(tmp_path / "c", 1, "preload" if is_whole else door)


def test_each_plug_in_keeps_the_library_that_it_brings(tmp_path):
    providing(tmp_path / "beside", BARE_DRIVER, "libOpenCL.so")
    build_engine(tmp_path, name="own.so", flags=[BARE_DRIVER, "-Wl,-rpath,$ORIGIN/beside"])
    build_engine(tmp_path, name="system.so", flags=["-lOpenCL"])
    command = [PYTHON, "-c", "import ctypes; [ctypes.CDLL(name).run() for name in ['./own.so', './system.so'] * 2]"]
    devices = run(*command, cwd=tmp_path).stdout
    assert len(set(devices.splitlines())) == 2
    assert capture("c", *command, flags=["--via", "preload"], cwd=tmp_path).stdout == devices
    assert_captured(tmp_path / "c", 4)


def test_an_application_with_the_address_sanitizer(tmp_path):
    (tmp_path / "main.c").write_text("int run(void);\nint main() { return run(); }")
    run("gcc", "-fsanitize=address", tmp_path / "main.c", ROOT / "tests/apps/engine.c", "-lOpenCL",
        "-o", tmp_path / "app")
    capture(tmp_path / "c", tmp_path / "app", flags=["--via", "preload"],
            env={**on("pocl"), "ASAN_OPTIONS": "detect_leaks=0"})
    assert_captured(tmp_path / "c", 1)
