"""What a tool writes is private, and whole or absent, however the tool ends."""

import resource
import signal
import stat
import subprocess
import time

import pytest

import harness
from judges import capture_script

SOURCE = """kernel void k(global volatile uint* p) {
  p[get_global_id(0)] += 1;
#ifdef HANG
  for (;;) p[0] += 2;
#endif
}"""
SCRIPT = "kernel(queue, (64,), (16,), upload(random.integers(0, 2**32, 1 << 22, 'uint32')))"
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]
WRITERS = {
    "trim": ["clinspect", "trim", "-o"],
    "c": ["clinspect", "export", "--format", "c", "-o"],
    "npy": ["clinspect", "export", "--format", "npy", "-o"],
    "report": ["clinspect", "report", "-o"],
    "save": ["clreplay", "--no-bench", "--save"],
    "dump": ["clreplay", "--no-bench", "--dump"],
}


@pytest.fixture(scope="module", name="capture")
def capture_fixture(tmp_path_factory):
    return capture_script(tmp_path_factory.mktemp("outputs") / "capture", SOURCE, SCRIPT)


def command(writer, capture, output):
    tool, *words = WRITERS[writer]
    return [harness.tool(tool), *words, output, capture]


def within(folder):
    return {**harness.on("pocl"), "TMPDIR": str(folder)}


def size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def start(words, folder):
    def hear_signals():
        for number in SIGNALS[:-1]:
            signal.signal(number, signal.SIG_DFL)
    return subprocess.Popen(words, env=harness.environment(within(folder)), preexec_fn=hear_signals)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def assert_ends_clean(process, number, folder):
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == -number
    if number == signal.SIGKILL:
        wait_for(lambda: not any(folder.iterdir()))
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_has_the_mode_of_a_capture(capture, tmp_path, writer):
    output = tmp_path / "out"
    if writer == "report":
        output.touch(0o644)
    harness.run(*command(writer, capture, output), umask=0)
    modes = [{(each.is_dir(), stat.S_IMODE(each.stat().st_mode)) for each in [top, *top.rglob("*")]}
             for top in (output, capture)]
    assert modes[0] <= modes[1] == {(True, 0o700), (False, 0o600)}
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_size_limit_is_an_error_and_leaves_no_file(capture, tmp_path, writer):
    limit = 1 << 20 if writer in ("save", "dump") else 1 << 16
    done = harness.run(*command(writer, capture, tmp_path / "out"), env=within(tmp_path), status=2,
                       preexec_fn=size_limit(limit))
    assert "cannot write" in done.stderr
    assert [each for each in tmp_path.rglob("*") if writer != "dump" or each.is_file()] == []


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_an_interrupted_trim_leaves_nothing(capture, tmp_path_factory, number):
    # It is stopped first, to be sure that the signal finds it at work.
    for _ in range(20):
        folder = tmp_path_factory.mktemp("trim")
        with start(command("trim", capture, folder / "out"), folder) as process:
            wait_for(lambda: process.poll() is not None or any(folder.glob(".new-*/processes")))
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.05)
            if not (folder / "out").exists():
                return assert_ends_clean(process, number, folder)
            process.kill()
    pytest.fail("it was never seen at work under another name")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_an_interrupted_replay_leaves_no_scratch_files(capture, tmp_path, number):
    words = [harness.tool("clreplay"), capture, "--no-bench", "--reference", "0", "--options", "-DHANG",
             "--timeout", "20"]
    with start(words, tmp_path) as process:
        wait_for(lambda: any(tmp_path.glob("clcapture-*")))
        time.sleep(0.2)
        assert_ends_clean(process, number, tmp_path)


def test_an_empty_folder_is_filled_and_not_replaced(capture, tmp_path):
    before = tmp_path.stat().st_ino
    harness.run(*command("trim", capture, "."), cwd=tmp_path)
    assert tmp_path.stat().st_ino == before and harness.inspect("check", tmp_path)["complete"]


@pytest.mark.parametrize("limit, flags", [(1 << 12, []), (1 << 20, []), (resource.RLIM_INFINITY, ["--max-size", "1M"])])
def test_a_capture_that_ran_out_of_room_does_not_read_intact(tmp_path, limit, flags):
    script = """import numpy, pyopencl as cl, resource, sys
context = cl.create_some_context(interactive=False)
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
queue, kernel = cl.CommandQueue(context), cl.Program(context, sys.argv[1]).build().k
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.random.bytes(1 << 22))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), resource.RLIM_INFINITY))
kernel(queue, (64,), (16,), data).wait()"""
    harness.capture(tmp_path / "c", harness.PYTHON, "-c", script, SOURCE, max(limit, 1 << 20) if limit > 0 else limit,
                    flags=flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1)))
    assert harness.run(harness.tool("clinspect"), "check", tmp_path / "c").stdout.startswith("incomplete")
    assert not harness.inspect("check", tmp_path / "c")["complete"]
