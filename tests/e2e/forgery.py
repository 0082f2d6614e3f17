"""Rewrites journals from docs/reference/format.md and the schema alone, with none of the project's code."""

import ctypes
import json
import pathlib
import struct
import subprocess
import tempfile

import harness

MAGIC = b"CLCJRNL1"
TABLE, LAUNCH, TRANSFER, TIMINGS = 1, 2, 4, 5

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
xxh3.restype = ctypes.c_uint64


def checksum(data, seed=0):
    return xxh3(data, len(data), seed) & 0xffffffff


def number(value):
    """As LEB128."""
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def records(journal):
    """Each record's offset and payload."""
    data = journal.read_bytes()
    offset = len(MAGIC)
    while size := int.from_bytes(data[offset:offset + 4], "little"):
        yield offset, data[offset + 8:offset + 8 + size]
        offset += 8 + size


def write_journal(journal, payloads):
    data = bytearray(MAGIC)
    for payload in payloads:
        data += struct.pack("<II", len(payload), checksum(payload, len(data))) + payload
    journal.write_bytes(data)


def edit_tables(journal, edit):
    """Calls edit(type, fields) for each table record, and keeps what it changes."""
    payloads = [payload for _, payload in records(journal)]
    flatc = ["flatc", "--strict-json", "--raw-binary", "--defaults-json", harness.ROOT / "format/schema/journal.fbs"]
    with tempfile.TemporaryDirectory() as work:
        tables = {index: pathlib.Path(work, f"{index}.bin")
                  for index, payload in enumerate(payloads) if payload[0] == TABLE}
        for index, file in tables.items():
            file.write_bytes(payloads[index][1:])
        subprocess.run([*flatc, "--json", "--", *tables.values()], cwd=work, check=True)
        texts = [file.with_suffix(".json") for file in tables.values()]
        for text in texts:
            record = json.loads(text.read_text())
            edit(record["body_type"], record["body"])
            text.write_text(json.dumps(record))
        subprocess.run([*flatc, "--binary", *texts], cwd=work, check=True)
        for index, file in tables.items():
            payloads[index] = bytes([TABLE]) + file.read_bytes()
    write_journal(journal, payloads)


def set_times(capture, nanoseconds):
    """Gives the first launches these device times, so that no test depends on a clock."""
    (journal,) = capture.glob("processes/*/journal")
    entries = b"".join(number(2 * launch) + bytes([0, 2, 0, 0]) + number(2 * time)
                       for launch, time in enumerate(nanoseconds))
    write_journal(journal, [payload for _, payload in records(journal)] + [bytes([TIMINGS, 6]) + entries])
