"""Damaged and foreign captures: what is wrong is named, the rest stays usable, and nothing leads outside."""

import os
import resource
import shutil
import struct

import pytest

import forgery
import harness

KEPT = harness.ROOT / "tests/captures/v1"
CHUNK = 65536


@pytest.fixture(scope="module")
def two_programs(tmp_path_factory):
    """Process 0 adds vectors of one chunk each in one launch, and process 1 has a program of its own."""
    folder = tmp_path_factory.mktemp("damage") / "capture"
    harness.capture(folder, "sh", "-c", f'"$0" {CHUNK // 4} && "$1"', harness.tool("vector_add"),
                    harness.tool("reduction"))
    return folder


@pytest.fixture
def vectors(two_programs, tmp_path):
    return shutil.copytree(two_programs, tmp_path / "capture")


@pytest.fixture
def chain(tmp_path):
    """Three launches, each of which scales what the one before left."""
    return shutil.copytree(KEPT / "phases", tmp_path / "capture")


def file_of(capture, name):
    """Of the process that ran vector_add, or of the only one."""
    journals = list(capture.glob("processes/*/journal"))
    journal = next(each for each in journals if len(journals) == 1 or b"vector_add\0" in each.read_bytes())
    return journal.with_name(name)


def source_of(capture, word):
    return next(file for file in capture.glob("programs/*.cl") if word in file.read_text())


def change_byte(file, offset):
    data = bytearray(file.read_bytes())
    data[offset] ^= 0x10
    file.write_bytes(data)


def cap_resources():
    """The limit on processor time is what makes a refusal quick, however busy the machine is."""
    resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_FSIZE, (256 << 20, 256 << 20))


def capped(*words, status):
    done = harness.run(harness.tool("clinspect"), *words, status=status, preexec_fn=cap_resources)
    return done.stdout + done.stderr


def pairs(entries):
    return {(entry["process"], entry["launch"]) for entry in entries}


def affected(capture):
    """The (process, launch) pairs that check names."""
    findings = harness.inspect("check", capture, status=1)["findings"]
    return {(finding["process"], launch) for finding in findings
            for first, last in finding["launches"] for launch in range(first, last + 1)}


def exact(capture):
    """Those that still replay. Damage must never let clreplay pass."""
    results = harness.replay(capture, "--no-bench", status=3)["results"]
    return pairs(result for result in results if result["status"] == "exact")


def test_changed_input(chain):
    change_byte(file_of(chain, "chunks"), 0)
    assert affected(chain) == {(0, 0)}
    assert exact(chain) == {(0, 1), (0, 2)}


def test_changed_output_is_still_verified_by_its_hash(chain):
    change_byte(file_of(chain, "chunks"), -1)
    assert affected(chain) == {(0, 2)}
    assert harness.statuses(chain) == ["exact"] * 3


@pytest.mark.parametrize("place", [0, 4, 10], ids=["length", "checksum", "payload"])
def test_changed_launch_record(chain, place):
    journal = file_of(chain, "journal")
    launches = [offset for offset, payload in forgery.records(journal) if payload[0] == forgery.LAUNCH]
    change_byte(journal, launches[1] + place)
    assert affected(chain) == {(0, 1)}
    assert "affects launches 1\n" in capped("check", chain, status=1)
    assert "launch 1 is lost" in capped("show", chain, 1, status=2)
    assert exact(chain) == {(0, 0), (0, 2)}


@pytest.mark.parametrize("harm", [lambda file: change_byte(file, 30), os.remove], ids=["changed", "removed"])
def test_harmed_program(vectors, harm):
    launches = pairs(harness.inspect("launches", vectors)["launches"])
    harm(source_of(vectors, "vector_add"))
    assert affected(vectors) == {(0, 0)}
    assert exact(vectors) == launches - {(0, 0)} != set()


def test_files_cut_short(chain):
    os.truncate(file_of(chain, "chunks"), file_of(chain, "chunks").stat().st_size - 1)
    assert affected(chain) == {(0, 2)}
    os.truncate(file_of(chain, "journal"), 100)
    assert "the journal is damaged" in capped("check", chain, status=1)


@pytest.mark.parametrize("text, message", [
    ("", "unreadable"),
    ('{"format": {"major": 2, "minor": 0}}', "format version 2"),
    ("[" * 10_000_000, "nests deeper"),
    ("{" + ",".join(f'"{key}":0' for key in range(1_000_000)) + "}", "limit"),
], ids=["empty", "newer", "deep", "wide"])
def test_unreadable_manifest(chain, text, message):
    (chain / "capture.json").write_text(text)
    output = capped("check", chain, status=2)
    assert message in output and output.count("\n") == 1
    assert message in harness.run(harness.tool("clreplay"), chain, status=2).stderr


@pytest.mark.parametrize("size, message", [(2 << 30, "than the limit"), (1 << 30, "not enough memory")])
def test_oversized_program(vectors, size, message):
    os.truncate(source_of(vectors, "vector_add"), size)
    assert message in capped("check", vectors, status=1)


def test_oversized_record(chain):
    with file_of(chain, "journal").open("ab") as journal:
        journal.write(struct.pack("<II", 0xfffffff0, 0) + b"x")
    assert "over the limit" in capped("check", chain, status=1)


def test_chunk_that_decompresses_to_a_gibibyte(vectors):
    # A zstd frame of 8,192 run-length blocks, each of 128 KiB.
    blocks = [((128 << 10) << 3 | 1 << 1 | (index == 8191)).to_bytes(4, "little") for index in range(8192)]
    bomb = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", 1 << 30) + b"".join(blocks)
    file_of(vectors, "chunks").write_bytes(bomb)

    def point_at_bomb(kind, fields):
        if kind == "Content":
            fields["chunks"][0].update(offset=0, stored_size=len(bomb), checksum=forgery.checksum(bomb))

    forgery.edit_tables(file_of(vectors, "journal"), point_at_bomb)
    assert "the chunks file is damaged" in capped("check", vectors, status=1)
    assert "damaged" in capped("export", vectors, "--format", "npy", "--process", 0, "--launch", 0, "-o",
                               vectors.parent / "npy", status=2)


def test_buffers_that_repeat_one_chunk_past_the_memory_there_is(vectors):
    regions = []

    def enlarge(kind, fields):
        if kind in ("Inputs", "Outputs"):  # so that the launch changes nothing
            regions.append(fields["regions"])
            fields["regions"] = regions[0]
        if kind in ("Memory", "Content"):
            fields["size"] = 1 << 30
        if kind == "Content":
            fields["chunks"] *= (1 << 30) // CHUNK

    forgery.edit_tables(file_of(vectors, "journal"), enlarge)
    assert "intact" in capped("check", vectors, status=0)
    assert "268,435,456 x float" in capped("show", vectors, 0, "--process", 0, status=0)
    assert "not enough memory" in capped("export", vectors, "--format", "npy", "--process", 0, "--launch", 0,
                                         "-o", vectors.parent / "npy", status=2)


@pytest.mark.parametrize("pattern, status", [
    ("capture.json", 2), ("processes", 2), ("programs", 2), ("programs/*.cl", 1), ("processes/*", 1),
    ("processes/*/journal", 1), ("processes/*/chunks", 1)])
@pytest.mark.parametrize("stand_in", ["link", "pipe"])
def test_links_and_pipes_are_not_opened(chain, pattern, status, stand_in):
    """The link leads to the very thing it replaces, so only following it could make the capture whole."""
    inside = next(chain.glob(pattern))
    outside = inside.rename(chain.parent / "outside")
    inside.symlink_to(outside) if stand_in == "link" else os.mkfifo(inside)
    capped("check", chain, status=status)
    done = harness.run(harness.tool("clreplay"), chain, "--no-bench", "--json", status=None)
    assert done.returncode in (2, 3) and '"status": "exact"' not in done.stdout


def test_a_program_file_cannot_be_outside(chain):
    source = source_of(chain, "scale")
    source.rename(chain.parent / source.name)

    def climb(kind, fields):
        if kind == "Build":
            fields["files"][0]["file"] = f"../../{source.name}"

    forgery.edit_tables(file_of(chain, "journal"), climb)
    assert "not the name of a program file" in capped("source", chain, "scale", status=2)
    assert affected(chain) == {(0, 0), (0, 1), (0, 2)}


@pytest.mark.parametrize("form", ["c", "python", "oclgrind", "npy"])
@pytest.mark.parametrize("is_absolute", [False, True], ids=["relative", "absolute"])
def test_exports_stay_in_their_folder(tmp_path, form, is_absolute):
    capture = shutil.copytree(KEPT / "headers", tmp_path / "capture")
    name = str(tmp_path / "escaped") if is_absolute else "../../escaped"

    def rename(kind, fields):
        for named in fields.get("files", []) + fields.get("parameters", []):
            named["name"] = name

    forgery.edit_tables(file_of(capture, "journal"), rename)
    out = tmp_path / "a/b/out"
    out.parent.mkdir(parents=True)
    before = set(tmp_path.rglob("*"))
    harness.run(harness.tool("clinspect"), "export", capture, "--format", form, "--launch", 0, "-o", out,
                cwd=out.parent)
    written = set(tmp_path.rglob("*")) - before
    assert len(written) > 1 and all(path.is_relative_to(out) for path in written)


def test_stray_files_are_neither_processes_nor_damage(vectors):
    source = source_of(vectors, "vector_add")
    for stray in (source.with_name(source.name + "~"), source.with_suffix(".bak"), vectors / "programs/Thumbs.db",
                  vectors / "processes/Thumbs.db", file_of(vectors, "journal~")):
        stray.write_text("left by another program")
    (vectors / "processes/@eaDir").mkdir()
    assert harness.inspect("check", vectors) == {"intact": True, "complete": True, "findings": []}
    assert len(harness.inspect("summary", vectors)["processes"]) == 2


def test_an_images_pixels_must_have_the_size_of_its_format(tmp_path):
    def halve_pixels(kind, fields):
        if kind == "Memory" and fields["kind"] == "Image":
            fields.update(pixel_size=fields["pixel_size"] // 2, width=fields["width"] * 2)

    capture = shutil.copytree(KEPT / "image", tmp_path / "capture")
    forgery.edit_tables(file_of(capture, "journal"), halve_pixels)
    assert "an image's pixels" in harness.run(harness.tool("clinspect"), "check", capture, status=1).stdout
