"""Turns captures into inputs for reader_fuzzer.cpp, which describes their pieces.

usage: seeds.py CORPUS_FOLDER CAPTURE...
"""

import pathlib
import struct
import sys

RECORD, JOURNAL_BYTES, CHUNKS, PROGRAM, NEXT_PROCESS, MANIFEST = range(6)
HASH_MARK = b"the hash of the program number "


def piece(part, data=b""):
    return struct.pack("<BH", part, min(len(data), 0xffff)) + data[:0xffff]


def payloads(journal):
    position = 8
    while size := int.from_bytes(journal[position:position + 4], "little"):
        yield journal[position + 8:position + 8 + size]
        position += 8 + size


def with_marks(payload, programs):
    """The fuzzer names every program <hash>.cl. The name keeps its length, as a FlatBuffer needs."""
    for number, program in enumerate(programs):
        name = program.name.encode()
        old = struct.pack("<I", len(name)) + name + b"\0"
        new = struct.pack("<I", 35) + HASH_MARK + bytes([number]) + b".cl\0"
        if program.suffix == ".h":  # its padding has room for the longer extension
            old += b"\0"
        payload = payload.replace(old, new.ljust(len(old), b"\0"))
    return payload


def seed(capture):
    programs = sorted(capture.glob("programs/*"))
    processes = [b"".join(piece(RECORD, with_marks(payload, programs))
                          for payload in payloads((process / "journal").read_bytes()))
                 + piece(CHUNKS, (process / "chunks").read_bytes())
                 for process in sorted(capture.glob("processes/*"))]
    return (piece(MANIFEST, (capture / "capture.json").read_bytes())
            + b"".join(piece(PROGRAM, program.read_bytes()) for program in programs)
            + piece(NEXT_PROCESS).join(processes))


if __name__ == "__main__":
    corpus, *captures = map(pathlib.Path, sys.argv[1:])
    corpus.mkdir(parents=True, exist_ok=True)
    for capture in captures:
        (corpus / capture.name).write_bytes(seed(capture))
