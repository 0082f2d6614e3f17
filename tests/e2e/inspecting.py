"""Captures that clinspect's tests share."""

import harness

SCENES = harness.ROOT / "tests/apps/scenes.py"
STEP_HEADER = "// One step.\n#define ADVANCE(value, gain) ((value) + (gain))\n"


def python_on(driver="pocl", **more):
    """The variables that let Debian's Python use a driver, with no cached binaries."""
    variables = {**harness.on(driver), "PYOPENCL_NO_CACHE": "1", **more}
    if driver == "intel":
        variables["LD_LIBRARY_PATH"] = str(harness.DRIVERS_FOLDER / "intel-opencl-rt/lib")
    return variables


def capture_scene(folder, scene, env=None, flags=("--snapshot", "all"), **settings):
    words = [f"{name}={value}" for name, value in settings.items()]
    return harness.capture(folder, harness.PYTHON, SCENES, scene, *words, flags=flags, env=env or python_on())


class Chains:
    """Captures of the `chain` scene, each made once."""

    def __init__(self, folder):
        self.folder = folder
        self.headers = folder / "headers"
        self.headers.mkdir()

    def __call__(self, name, header=STEP_HEADER, **settings):
        capture = self.folder / name
        if not capture.exists():
            (self.headers / "step.h").write_text(header)
            capture_scene(capture, settings.pop("scene", "chain"), headers=self.headers, **settings)
        return capture


def capture_distances(folder, *flags):
    env = python_on(PYTHONPATH=str(harness.require(harness.DRIVERS_FOLDER / "python")))
    sample = harness.ROOT / "samples/pairwise_distances.py"
    return harness.capture(folder, harness.PYTHON, sample, flags=flags, env=env)


def clinspect(*words, **options):
    return harness.run(harness.tool("clinspect"), *words, **options)


def refusal(*words):
    """The one line with which clinspect refuses."""
    done = clinspect(*words, status=2)
    assert done.stdout == "" and done.stderr.count("\n") == 1, done.stderr
    return done.stderr
