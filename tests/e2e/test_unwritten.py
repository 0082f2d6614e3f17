"""What is made to be shared holds none of the heap that new memory came from, and still verifies."""

import base64
import json
import re
import shutil
import zlib

import numpy
import pytest

import forgery
import harness
from judges import capture_script, export, run_reproducer
from replay_support import clreplay, launcher

# The launches of tests/apps/leftovers.cpp.
HALF, AFTER_HALF, ZEROS, STRIDED, MOVED, IMAGE, SVM, SAME, AFTER_SAME, RAMP, AFTER_RAMP, KEY, AFTER_KEY = range(13)
COPIED, AFTER_COPIED, AFTER_LATE = 14, 15, 17
LEAKY = [HALF, AFTER_HALF, ZEROS, STRIDED, MOVED, IMAGE, SVM, COPIED]
SECRET = re.compile(rb"SECR|ET[a-z]!")
COUNT = 4096


def clinspect(*words, **options):
    return harness.run(harness.tool("clinspect"), *words, **options)


def files_in(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def leaks(folder):
    return [file.name for file in files_in(folder) if SECRET.search(file.read_bytes())]


def quotes_secret(text):
    words = [b"SECR", *(b"ET%c!" % letter for letter in range(97, 123))]
    return any(str(int.from_bytes(word, "little")) in text.replace(",", "") for word in words)


def report_data(*captures):
    page = clinspect("report", *captures, "-o", "-").stdout
    return zlib.decompress(base64.b64decode(re.search(r'id="data" type="text/plain">(.*?)<', page)[1])).decode()


def as_of_an_earlier_version(capture):
    """Such a capture does not say what new memory held."""
    (journal,) = capture.glob("processes/*/journal")

    def forget(kind, fields):
        if kind == "Leftovers":
            fields.update(launches_before=10**6, content=fields["content"] or None)
    forgery.edit_tables(journal, forget)


@pytest.fixture(scope="module", name="captures")
def captures_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leftovers")
    for name, flags in {"all": ["--snapshot", "all"], "chain": ["--snapshot", "chain"],
                        "later": ["--launches",
                                  f"{AFTER_HALF},{MOVED},{AFTER_SAME},{AFTER_COPIED},{AFTER_LATE}-"]}.items():
        harness.capture(folder / name, harness.app("leftovers"), flags=flags)
    return folder


def test_the_capture_itself_keeps_the_bytes(captures, tmp_path):
    clreplay(captures / "all", "--no-bench", "--dump", tmp_path)
    assert all(leaks(tmp_path / str(launch)) for launch in LEAKY if launch != ZEROS)
    assert quotes_secret(clinspect("show", captures / "all", ZEROS).stdout)


@pytest.mark.parametrize("name, launch", [*(("all", each) for each in LEAKY),
                                          *(("later", each) for each in (AFTER_HALF, MOVED, AFTER_COPIED, AFTER_LATE))])
def test_arrays_hold_no_heap(captures, tmp_path, name, launch):
    said = export(captures / name, "npy", tmp_path, launch=launch).stderr
    assert leaks(tmp_path) == [] and "cannot tell" not in said
    assert "are zeroed" in said and "are zeroed" in (tmp_path / "README.txt").read_text()


@pytest.mark.parametrize("name", ["all", "later"])
def test_what_was_written_stays(captures, tmp_path, name):
    ramp, none = numpy.arange(COUNT // 2), numpy.zeros(COUNT // 2)
    half = [*ramp + 1, *none]
    for launch, given in [(AFTER_HALF, half), (AFTER_LATE, half), (MOVED, [77] * 1024 + [0] * 1024),
                          (AFTER_SAME, [7] * COUNT)]:
        export(captures / name, "npy", tmp_path / str(launch), launch=launch)
        assert list(numpy.load(tmp_path / str(launch) / "arg0.before.npy")) == given


def test_a_copy_of_memory_that_no_snapshot_holds_is_named(tmp_path):
    harness.capture(tmp_path / "c", harness.app("leftovers"), flags=["--launches", AFTER_COPIED])
    assert "cannot tell whether all of in" in export(tmp_path / "c", "npy", tmp_path / "x", launch=AFTER_COPIED).stderr
    assert "cannot tell" in clinspect("report", tmp_path / "c", "-o", tmp_path / "r.html").stderr


def test_a_capture_of_an_earlier_version_tells_what_it_can(captures, tmp_path):
    for name in "all", "later":
        as_of_an_earlier_version(shutil.copytree(captures / name, tmp_path / name))
    for launch in AFTER_HALF, MOVED:
        export(tmp_path / "all", "npy", tmp_path / "out" / str(launch), launch=launch)
    assert leaks(tmp_path / "out") == []
    said = export(tmp_path / "later", "npy", tmp_path / "untold", launch=AFTER_HALF).stderr
    assert "cannot tell whether all of in was written" in said and leaks(tmp_path / "untold") != []


@pytest.mark.parametrize("kind", ["c", "python"])
def test_a_kernel_that_writes_what_was_there_still_passes(captures, tmp_path, kind):
    export(captures / "all", kind, tmp_path, launch=KEY)
    assert not any((tmp_path / "data/arg0.before.bin").read_bytes())
    assert "PASSED" in run_reproducer(kind, tmp_path).stdout


def test_what_is_written_beside_blanks_is_still_checked(captures, tmp_path):
    export(captures / "all", "c", tmp_path, launch=STRIDED)
    assert leaks(tmp_path) == [] and "PASSED" in run_reproducer("c", tmp_path).stdout
    result = tmp_path / "data/arg0.after.bin"
    result.write_bytes(b"\2" + result.read_bytes()[1:])
    assert "FAILED" in run_reproducer("c", tmp_path, status=1).stdout


def test_a_simulation_holds_no_heap(captures, tmp_path):
    export(captures / "all", "oclgrind", tmp_path, launch=AFTER_HALF)
    assert not any(quotes_secret(file.read_text()) for file in files_in(tmp_path))


@pytest.mark.parametrize("name", ["all", "chain"])
def test_a_sequence_holds_no_heap_and_passes(captures, tmp_path, name):
    launches = "0-" if name == "chain" else f"0-{STRIDED}"
    said = clinspect("export", captures / name, "--format", "c", "--launches", launches, "-o", tmp_path).stderr
    assert leaks(tmp_path) == [] and "are zeroed" in said
    assert "PASSED" in run_reproducer("c", tmp_path).stdout


def test_an_anonymous_trim_holds_no_heap_and_verifies(captures, tmp_path):
    assert "are zeroed" in clinspect("trim", captures / "all", "--anonymous", "-o", tmp_path / "t").stderr
    assert harness.inspect("check", tmp_path / "t")["intact"]
    results = harness.replay(tmp_path / "t", "--no-bench", "--dump", tmp_path / "dump", status=3)["results"]
    assert leaks(tmp_path / "dump") == []
    # Its input is blanked, wrongly, so there is no verdict rather than a false alarm.
    (doubted,) = [each for each in results if each["status"] != "exact"]
    assert (doubted["launch"], doubted["status"]) == (AFTER_KEY, "unverified") and "--poison" in doubted["reason"]


def test_an_anonymous_chain_holds_no_heap_and_verifies(captures, tmp_path):
    clinspect("trim", captures / "chain", "--anonymous", "-o", tmp_path / "t")
    assert harness.statuses(tmp_path / "t", "--dump", tmp_path / "dump") == ["exact"]
    assert len(files_in(tmp_path / "dump")) > AFTER_RAMP and leaks(tmp_path / "dump") == []


@pytest.mark.parametrize("name", ["all", "chain"])
def test_a_saved_replay_or_a_plain_trim_remembers_what_to_blank(captures, tmp_path, name):
    clreplay(captures / name, "--no-bench", "--save", tmp_path / "saved")
    clinspect("trim", tmp_path / "saved", "--launches", AFTER_HALF, "-o", tmp_path / "trimmed")
    for copy in "saved", "trimmed":
        assert quotes_secret(clinspect("show", tmp_path / copy, AFTER_HALF, "--from", COUNT - 8).stdout)
        export(tmp_path / copy, "npy", tmp_path / "out" / copy, launch=AFTER_HALF)
    export(tmp_path / "saved", "npy", tmp_path / "out/moved", launch=MOVED)
    assert leaks(tmp_path / "out") == []


def test_a_report_holds_no_heap(captures):
    data = report_data(captures / "all")
    assert not quotes_secret(data) and "are zeroed" in data
    (zeros,) = [entry for key, entry in json.loads(data)["captures"][0]["snapshots"]["launches"] if key == f"0/{ZEROS}"]
    assert zeros["memory"][0]["change"].startswith("changed 4,096 of 4,096")


def test_a_report_of_two_runs_quotes_no_heap(captures, tmp_path):
    edit = tmp_path / "edit.cl"
    source, store = clinspect("source", captures / "all", "put").stdout, "out[get_global_id(0) * stride] ="
    edit.write_text(source.replace(store, "if (get_global_id(0) != 8) " + store))
    harness.capture(tmp_path / "b", harness.app("leftovers"), flags=["--snapshot", "all", "--replace", f"put={edit}"])
    assert quotes_secret(clinspect("diff", captures / "all", tmp_path / "b", status=None).stdout)
    data = report_data(captures / "all", tmp_path / "b")
    assert "unwritten in B" in data and not quotes_secret(json.dumps(json.loads(data)["captures"]))
    assert not quotes_secret(json.loads(data)["diff"]["first_divergence"]["text"].split(";")[1])


@harness.full_only
def test_a_reduction_holds_no_heap(captures, tmp_path):
    done = clreplay(captures / "all", "--launches", AFTER_HALF, "--device", "faulty", "--reduce", tmp_path,
                    "--time-limit", 1, env=harness.miscompiling(r"\+ more", "- more", "pocl"), status=1)
    assert "are zeroed" in done.stderr and files_in(tmp_path / "data") and leaks(tmp_path) == []


def test_struct_padding_and_floats_as_bytes(tmp_path):
    source = """typedef struct { char tag; double value; } Item;
    kernel void k(global Item* items, global uchar* bytes) {
      int i = get_global_id(0); items[i].tag = 1; items[i].value = i + 0.5;
      ((global float*)bytes)[i] = 1 + i / 1024.f; }"""
    # With this, glibc fills new memory with 0x3f, the top byte of each of these floats.
    capture_script(tmp_path / "c", source, """
items, floats = cl.Buffer(context, 0, 16 * 512), cl.Buffer(context, 0, 4 * 512)
kernel(queue, (512,), (16,), items, floats); kernel(queue, (512,), (16,), items, floats)""", MALLOC_PERTURB_="192")
    export(tmp_path / "c", "c", tmp_path / "out", launch=1)
    items = numpy.fromfile(tmp_path / "out/data/arg0.before.bin", [("tag", "u8"), ("value", "f8")])
    assert set(items["tag"]) == {1} and list(items["value"]) == list(numpy.arange(512) + 0.5)
    assert list(numpy.fromfile(tmp_path / "out/data/arg1.before.bin", "f4")) == list(1 + numpy.arange(512) / 1024)


def test_an_anonymous_trim_has_no_path_of_a_change(tmp_path):
    home = tmp_path / "alice's private project"
    (home / "include").mkdir(parents=True)
    source = """kernel void scale(global int* p) { p[get_global_id(0)] *= 2; }
    kernel void other(global int* p) { p[0] = 1; }"""
    (home / "factor.h").write_text("#define FACTOR 3\n")
    (home / "fast.cl").write_text('#include "factor.h"\n#warning of a path\n' + source.replace("2", "FACTOR * X"))
    flags = ["--snapshot", "all", "--replace", "scale=fast.cl", "--options", "scale=-I include -DX=1",
             "--options", f'other=-I include "-fno-such-option={home}/log"']
    harness.capture(tmp_path / "c", *launcher(source, "scale", "other"), flags=flags, cwd=home, status=None)
    assert b"private project" in (tmp_path / "c/capture.json").read_bytes()
    clinspect("trim", tmp_path / "c", "--anonymous", "-o", tmp_path / "t")
    for word in b"private", b"alice", str(tmp_path.parent).encode():
        assert [file for file in files_in(tmp_path / "t") if word in file.read_bytes()] == []
    said = clinspect("check", tmp_path / "t").stderr
    assert "--replace scale=fast.cl: in effect" in said and "--options scale=-DX=1: in effect" in said
    assert "matches no kernel" not in said and "not applied to other" in said
