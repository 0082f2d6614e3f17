"""Captures OpenMM, darktable and a SYCL program, which ./dev test --full installs."""

import re
import struct

import numpy

import harness

APPS = harness.ROOT / "tests/apps"
OPENMM = harness.DRIVERS_FOLDER / "openmm"
SYCL = harness.DRIVERS_FOLDER / "dpcpp_linux-64"
SLOWEST_SECONDS = 1800


def capture_openmm(folder, *flags, driver="pocl", arguments=()):
    return harness.capture(folder, harness.require(OPENMM / "bin/python"), "-B", APPS / "water_box.py", *arguments,
                           flags=flags, env=harness.on(driver), timeout=SLOWEST_SECONDS)


def spread_without_atomics(capture, file):
    """Writes an edit of OpenMM's gridSpreadCharge that is right for a single work-item."""
    source = harness.run(harness.tool("clinspect"), "source", capture, "gridSpreadCharge").stdout
    edit, count = re.subn(r"ATOMIC_ADD\(&pmeGrid\[index\], (.*)\);", r"pmeGrid[index] += \1;", source)
    assert count > 0
    file.write_text(edit)
    return file


def sycl_command(folder):
    """Builds the program in that folder, unless it is there."""
    program = folder / "diffusion"
    if not program.exists():
        harness.run("micromamba", "run", "--prefix", harness.require(SYCL), "icpx", "-fsycl", "-x", "c++",
                    APPS / "sycl_diffusion.cpp.in", "-o", program, timeout=SLOWEST_SECONDS)
    return ["env", f"LD_LIBRARY_PATH={SYCL / 'lib'}", program]


def capture_sycl(folder, *flags, arguments=()):
    return harness.capture(folder, *sycl_command(folder.parent), *arguments, flags=flags, env=harness.on("intel"))


def darktable_history():
    """Each module's name, version and parameters."""
    modules = [("sharpen", 1, struct.pack("<3f", 2, 0.5, 0.5)), ("bilat", 3, struct.pack("<i4f", 0, 20, 10, 0.5, 0.5)),
               ("nlmeans", 2, struct.pack("<4f", 2, 50, 0.5, 1)), ("bloom", 1, struct.pack("<3f", 20, 60, 25))]
    steps = "".join(f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:enabled="1" '
                    f'darktable:modversion="{version}" darktable:params="{parameters.hex()}" darktable:multi_name="" '
                    'darktable:multi_priority="0"/>' for number, (name, version, parameters) in enumerate(modules))
    return ('<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4" '
            'darktable:raw_params="0" darktable:auto_presets_applied="1" darktable:iop_order_version="2" '
            f'darktable:history_end="{len(modules)}"><darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>'
            "</rdf:Description></rdf:RDF></x:xmpmeta>")


def capture_darktable(folder, *flags):
    """On Intel's driver. The first capture in a parent folder builds from source, and later ones use its binaries."""
    import cv2
    home = folder.parent / "darktable"
    home.mkdir(exist_ok=True)
    y, x = numpy.mgrid[:96, :128]
    picture = numpy.dstack([2 * x, 2.6 * y, 128 + 120 * numpy.sin(x * y / 200)])
    cv2.imwrite(str(home / "in.png"), picture + numpy.random.default_rng(1).normal(0, 8, picture.shape))
    (home / "history.xmp").write_text(darktable_history())
    env = harness.on("intel")
    # darktable leaves a CPU alone unless a setting named after it says otherwise.
    device = re.sub("[^a-z0-9]", "", harness.replay("--list-devices", env=env)["devices"][0]["name"].lower())
    runtime = harness.DRIVERS_FOLDER / "intel-opencl-rt/lib"
    with_its_runtime = 'LD_PRELOAD=$LD_PRELOAD:$0/libstdc++.so.6:$0/libgcc_s.so.1 exec "$@"'
    return harness.capture(
        folder, "sh", "-c", with_its_runtime, runtime, "darktable-cli", "in.png",
        "history.xmp", f"{folder.name}.pfm", "--core", "--configdir", "conf", "--cachedir", "cache", "--library",
        ":memory:", "--conf", "opencl=TRUE", "--conf", f"cldevice_v4_{device}=0 1000 0 16 16 128 0 0 0.010000 0.000",
        flags=flags, env=env, cwd=home, timeout=SLOWEST_SECONDS)
