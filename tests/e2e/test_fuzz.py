"""A short, seeded run of the reader's fuzzer. ./dev fuzz runs it for longer."""

import harness

RUNS = 2000


def test_mutated_captures_are_read_or_refused(tmp_path):
    harness.run("cmake", "--build", harness.BUILD, "--target", "fuzzer", timeout=900)
    captures = [manifest.parent for manifest in harness.ROOT.glob("tests/captures/*/*/capture.json")]
    harness.run(harness.PYTHON, harness.ROOT / "tests/fuzz/seeds.py", tmp_path / "corpus", *captures)
    done = harness.run(harness.app("reader_fuzzer"), "corpus", "-seed=1", f"-runs={RUNS}",
                       "-print_coverage=1", cwd=tmp_path, timeout=900)
    assert f"Done {RUNS} runs" in done.stderr
    # These lie behind the records' checksums and the programs' hashes.
    covered = "\n".join(line for line in done.stderr.splitlines() if line.startswith("COVERED_FUNC"))
    for function in ("check_outputs", "ContentReader::read_chunk", "lay_out_files"):
        assert function in covered
