"""Verdicts on edits and other drivers: measured rounding, rules, a reference, coverage and projections."""

import base64
import json
import re
import zlib

import numpy
import pytest

import forgery
import harness
from judges import JUDGES, Trial, capture_script
from replay_support import clreplay, only_result

SCORES = """kernel void scores(global const float* q, global float* out, float depth) {
  const int i = get_global_id(0) / 64, j = get_global_id(0) & 63;
  float sum = 0;
#ifdef EDIT
  %s
#else
  for (int t = 0; t < 16; ++t) sum += q[i * 16 + t] * q[j * 16 + t];
#endif
  out[i * 64 + j] = (j < 24 ? sum : sum - 1e9f) / sqrt(depth);
}"""
ON_SCORES = """
q, out = upload(random.uniform(-1, 1, 1024).astype("float32")), upload(numpy.zeros(4096, "float32"))
kernel(queue, (4096,), (64,), q, out, numpy.float32(128))"""


def status_of(trial, *flags):
    return only_result(trial.original, "--source", trial.edit, *flags, status=None)["status"]


def test_scores_beside_a_mask_are_checked_by_every_judge(tmp_path):
    trial = Trial(tmp_path, SCORES % "for (int t = 0; t < 15; ++t) sum += q[i * 16 + t] * q[j * 16 + t];", ON_SCORES)
    assert [list(trial.objections(judge)) for judge in JUDGES] == [["out"]] * 4
    text = clreplay(trial.original, "--source", trial.edit, "--repeat", 6, status=1).stdout
    assert "faster" not in text and "[[rule]]" not in text


def test_a_reordered_sum_is_close_and_diff_names_the_command_that_says_so(tmp_path):
    trial = Trial(tmp_path, SCORES % "for (int t = 15; t >= 0; --t) sum += q[i * 16 + t] * q[j * 16 + t];", ON_SCORES)
    assert status_of(trial) == "close"
    assert status_of(trial, "--rtol", 64 * 2 ** -23) == "mismatch", "no sum cancels, so nothing was measured"
    diff = harness.inspect("diff", trial.original, trial.edited, status=1)
    assert diff["first_divergence"] is None and diff["culprits"] == []
    (undecided,) = diff["undecided"]
    env = {**harness.on("pocl"), "PATH": f"{harness.BUILD / 'bin'}:/usr/bin:/bin"}
    assert "1 close" in harness.run("sh", "-c", undecided["command"], env=env, cwd=tmp_path).stdout


@pytest.mark.parametrize("line, status", [
    ("sum += (long)(x[i + t] * (1 / x[t]) * 0x1p32f);", "close"),
    ("sum += (long)(x[i + t] / x[t] * (t == 3 ? -0x1p32f : 0x1p32f));", "mismatch"),
    ("sum += (long)(x[i + t] / x[t] * 0x1p32f); ticks[i] += t == 0;", "mismatch")])
def test_fixed_point_is_told_from_a_counter(tmp_path, line, status):
    source = """kernel void k(global const float* x, global ulong* forces, global ulong* ticks) {
                  const int i = get_global_id(0);
                  long sum = 0;
                  for (int t = 0; t < 8; ++t) {
                #ifdef EDIT
                    %s
                #else
                    sum += (long)(x[i + t] / x[t] * 0x1p32f);
                #endif
                  }
                  forces[i] = sum;
                  ticks[i] += 1L << 50;
                }""" % line
    trial = Trial(tmp_path, source, """
buffers = [upload(each) for each in (random.uniform(-1, 1, 1032).astype("float32"), bytes(8192), bytes(8192))]
kernel(queue, (1024,), (64,), *buffers)""")
    result = only_result(trial.original, "--source", trial.edit, status=None)
    assert result["status"] == status
    assert all(each["max_absolute_error"] < 2 ** 50 for each in result["differences"])
    assert status_of(trial, "--rtol", 0.001) == status


def test_a_key_that_packs_a_float_above_an_index_is_no_fixed_point(tmp_path):
    source = """kernel void k(global const float* x, global ulong* keys) {
                  uint i = get_global_id(0), index = i;
                #ifdef EDIT
                  index = 15 - i;
                #endif
                  keys[i] = (ulong)as_uint(x[i]) << 32 | index;
                }"""
    trial = Trial(tmp_path, source, """
kernel(queue, (16,), None, x := upload(random.uniform(1, 2, 16).astype("float32")), keys := upload(bytes(128)))""")
    assert status_of(trial) == "mismatch"


@pytest.mark.parametrize("original, edit, status, reason", [
    ("for (int i = 0; i < 200; ++i) v = 3.9f * v * (1 - v);", "v = 0.5f;", 3, "a wrong result would pass"),
    ("if (v != 0.3f || v * 0.7f != v * 0.7f) *(volatile global int*)0x10 = 1;", "v *= 1.00002f;", 1,
     "rounding could not be measured: SIGSEGV")],
    ids=["chaotic", "crashes when moved"])
def test_a_kernel_that_cannot_be_measured_excuses_nothing(tmp_path, original, edit, status, reason):
    source = ("kernel void k(global float* x, global float* y) { float v = x[0];\n"
              f"#ifdef EDIT\n{edit}\n#else\n{original}\n#endif\n y[0] = v; }}")
    trial = Trial(tmp_path, source,
                  'kernel(queue, (1,), None, x := upload(numpy.float32([0.3])), y := upload(bytes(4)))')
    assert reason in only_result(trial.original, "--source", trial.edit, status=status)["reason"]


def test_an_exact_result_runs_once(tmp_path):
    source = 'kernel void k(global float* x) { x[0] *= 1.1f; printf("ran\\n"); }'
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (1,), None, x := upload(numpy.float32([0.3])))")
    assert clreplay(capture, "--no-bench").stderr.count("ran") == 1


def test_a_result_that_follows_the_drivers_work_group_gets_a_hint(tmp_path):
    source = "kernel void k(global int* x) { x[get_global_id(0)] = get_local_size(0); }"
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (4096,), None, x := upload(bytes(16384)))")
    result = only_result(capture, env=harness.on("oclgrind"), status=1)
    assert "the driver chose the work-group size" in result["reason"]


@pytest.fixture(scope="module")
def harmless(tmp_path_factory):
    source = """kernel void k(global int* list, global void* raw, global float* rough, global int* count) {
                  const int i = get_global_id(0);
                  list[i] = i; ((global float*)raw)[i] = i + 0.5f; rough[i] = i + 0.5f; count[i] = 1000;
                #ifdef EDIT
                  list[i] = 63 - i; ((global float*)raw)[i] *= 1 + FLT_EPSILON; rough[i] *= 1.001f;
                #endif
                #ifdef MISCOUNT
                  ++count[i];
                #endif
                }"""
    script = "buffers = [upload(bytes(256)) for _ in range(4)]; kernel(queue, (64,), (8,), *buffers)"
    return Trial(tmp_path_factory.mktemp("harmless"), source, script)


def rules_file(folder, text, **options):
    (folder / "my rules.toml").write_text(text, **options)
    return ["--rules", folder / "my rules.toml"]


def test_the_rules_that_a_mismatch_prints_settle_it_everywhere(harmless, tmp_path):
    printed = clreplay(harmless.original, "--no-bench", "--source", harmless.edit, status=1).stdout
    rules = printed[printed.index("[[rule]]"):printed.rindex("\n\n")]
    assert all(line in rules for line in ["unordered = true", 'as = "float"', "rtol = 0.005"])
    assert harness.inspect("diff", harmless.original, harmless.edited, status=1)["rules"].split() == rules.split()
    flags = rules_file(tmp_path, rules, encoding="utf-8-sig", newline="\r\n")
    assert [harmless.objections(judge, *flags) for judge in JUDGES] == [{}] * 4
    page = harness.run(harness.tool("clinspect"), "report", harmless.original, harmless.edited, *flags,
                       "-o", "-").stdout
    data = zlib.decompress(base64.b64decode(re.search('<script id="data"[^>]*>([^<]*)', page)[1]))
    assert json.loads(data)["diff"]["first_divergence"] is None


def test_later_rules_win_and_what_is_ignored_is_counted(harmless, tmp_path):
    flags = rules_file(tmp_path, '[[rule]]\nignore = true\n[[rule]]\nKernel = "k*"\nargument = 3\nignore = false')
    result = only_result(harmless.original, "--source", harmless.edit, *flags)
    assert (result["status"], result["ignored"]) == ("close", ["list", "raw", "rough"])
    assert "3 arguments ignored" in clreplay(harmless.original, "--no-bench", *flags).stdout
    assert harness.inspect("diff", harmless.original, harmless.edited, *flags, status=1)["ignored"] == 3
    everything = rules_file(tmp_path, "[[rule]]\nignore = true")
    assert harness.statuses(harmless.original, *everything, status=3) == ["unverified"]
    harness.run(harness.tool("clinspect"), "diff", harmless.original, harmless.original, *everything,
                "--strict", status=2)


def test_a_tolerance_for_a_whole_kernel_leaves_integers_strict(harmless, tmp_path):
    flags = rules_file(tmp_path, "[[rule]]\nrtol = 0.5\nnorm = 0.5")
    assert only_result(harmless.original, "--options", "-DMISCOUNT", *flags, status=1)["status"] == "mismatch"


@pytest.mark.parametrize("text, complaint", [
    ("[[rule]\n", ":1: this is not TOML"), ("rtol = 1", "[[rule]]"), ("[rule]\nrtol = 1", "[[rule]]"),
    ("[[rule]]\n\nrtoll = 1", ":3: a rule has no key 'rtoll'"), ('[[rule]]\nrtol = "small"', "a number"),
    ("[[rule]]\natol = -1", "0 or more"), ("[[rule]]\nulp = 1.5", "whole number"), ("[[rule]]\nignore = 1", "true or"),
    ('[[rule]]\nas = "real"', "a type"), ("[[rule]]\nkernel = 3", "quotes"), ("[[rule]]\nnorm = nan", "a number")])
def test_a_bad_rules_file_gets_one_line(harmless, tmp_path, text, complaint):
    flags = rules_file(tmp_path, text)
    for command in [harness.tool("clreplay")], [harness.tool("clinspect"), "diff", harmless.edited]:
        done = harness.run(*command, harmless.original, *flags, status=2)
        assert done.stdout == "" and done.stderr.count("\n") == 1 and complaint in done.stderr


def test_a_type_that_does_not_fit_and_a_rule_that_matches_nothing(tmp_path):
    capture = capture_script(tmp_path / "c", "kernel void k(global int* x) { x[0] = 1; }",
                             "kernel(queue, (1,), None, x := upload(bytes(12)))")
    done = clreplay(capture, *rules_file(tmp_path, '[[rule]]\nas = "float2"'), status=2)
    assert done.stderr.count("\n") == 1 and "fit argument 'x' of kernel k, whose 12 bytes" in done.stderr
    flags = rules_file(tmp_path, '[[rule]]\nargument = "x"\n[[rule]]\nargument = "y"')
    for command in [harness.tool("clreplay"), "--no-bench"], [harness.tool("clinspect"), "diff", capture]:
        (warning,) = harness.run(*command, capture, *flags).stderr.splitlines()
        assert "rules.toml:3: this rule matches no" in warning


def test_a_reference_passes_the_fix_for_a_race_and_fails_the_original(tmp_path):
    source = """kernel void k(global int* x) {
                  local int shared[64];
                  const int i = get_local_id(0);
                  shared[i] = 0;
                  barrier(CLK_LOCAL_MEM_FENCE);
                  shared[i] = i + 1;
                #ifdef EDIT
                  barrier(CLK_LOCAL_MEM_FENCE);
                #endif
                #ifndef NOTHING
                  x[get_global_id(0)] = shared[(i + 1) % 64];
                #endif
                }"""
    capture = capture_script(tmp_path / "c", source, "kernel(queue, (256,), (64,), x := upload(bytes(1024)))",
                             driver="oclgrind")
    env = harness.on("intel", "oclgrind")
    fix = ["--device", "intel", "--options", "-DEDIT"]
    assert harness.statuses(capture, *fix, env=env, status=3) == ["unverified"]
    assert harness.statuses(capture, *fix, "--reference", "oclgrind", "--dump", tmp_path, env=env) == ["exact"]
    assert numpy.fromfile(tmp_path / "0/arg0.bin", "int32").tolist() == [(i + 1) % 64 + 1 for i in range(256)]
    assert harness.statuses(capture, *fix[:2], "--reference", "oclgrind", env=env, status=1) == ["mismatch"]
    assert harness.statuses(capture, *fix[:3], "-DNOTHING", "--reference", "oclgrind", env=env,
                            status=3) == ["unverified"]
    assert "--tune" in clreplay(capture, "--reference", 0, "--tune-local", status=2).stderr


def test_an_edit_says_what_it_rests_on_and_distinct_snapshots_cover_the_rest(tmp_path):
    source = """kernel void k(global int* x, int mode) {
                #ifdef EDIT
                  if (mode == 1) return;
                #endif
                  x[0] += 1 + mode;
                }"""
    script = """x = upload(bytes(4))
for mode in [0] * 6 + [1, 0, 2] + [0] * 51: kernel(queue, (1,), None, x, numpy.int32(mode))"""
    usual = capture_script(tmp_path / "usual", source, script, flags=())
    report = harness.replay(usual, "--no-bench", "--options", "-DEDIT")
    assert [each["launch"] for each in report["results"]] == [0, 1, 2, 3, 16, 49]
    assert report["coverage"] == [{"kernel": "k", "launches": 60, "argument_sets": 3, "snapshots": 6,
                                   "launches_judged": 6,
                                   "argument_sets_judged": 1, "advice": "capture with --snapshot distinct"}]
    assert "6 of 60" in clreplay(usual, "--no-bench", "--options", "-DEDIT").stdout

    distinct = capture_script(tmp_path / "distinct", source, script, flags=["--snapshot", "distinct"])
    report = harness.replay(distinct, "--no-bench", "--options", "-DEDIT", status=1)
    assert {each["launch"]: each["status"] for each in report["results"]} == {0: "exact", 6: "mismatch", 8: "exact"}
    assert report["coverage"][0]["argument_sets_judged"] == 3
    for shard in "0/2", "1/2":
        clreplay(distinct, "--no-bench", "--options", "-DEDIT", "--shard", shard, "--results", tmp_path / "shards")
    merged = json.loads(clreplay("--json", "--merge", tmp_path / "shards", status=1).stdout)
    assert merged["coverage"] == report["coverage"]


def test_distinct_snapshots_stop_at_their_cap(tmp_path):
    capture = capture_script(tmp_path / "c", "kernel void k(global int* x, int n) { x[0] = n; }",
                             "x = upload(bytes(4))\nfor n in range(300): kernel(queue, (1,), None, x, numpy.int32(n))",
                             flags=["--snapshot", "distinct"])
    (gap,) = harness.replay(capture, "--no-bench")["not_snapshotted"]
    assert gap["launches"] == 300 - 256 and "256" in gap["reason"]


@pytest.mark.parametrize("launches, timed, typical", [("0-9", 5, True), ("0-1", 0, False)])
def test_a_projection_weighs_launches_by_their_captured_time(tmp_path, launches, timed, typical):
    capture = capture_script(tmp_path / "c", "kernel void k(global int* x) { ++x[0]; }",
                             "x = upload(bytes(4))\nfor _ in range(10): kernel(queue, (1,), None, x)",
                             flags=["--launches", launches])
    forgery.set_times(capture, [1000, 900, 900, 900, 900, 50_000, 50_000, 50_000, 50_000, 50_000])
    env = harness.on("intel")
    report = harness.replay(capture, "--repeat", 3, env=env)
    (benchmark,) = report["benchmarks"]
    assert (benchmark["launch"], benchmark["typical"]) == (timed, typical)
    assert benchmark["weight"] == pytest.approx(254_600 / (50_000 if typical else 1000))
    assert report["devices"][0]["projected_ns"] == pytest.approx(benchmark["median_ns"] * benchmark["weight"], abs=1)
    assert ("no typical snapshot" in clreplay(capture, "--repeat", 3, env=env).stdout) != typical
