"""--follow, the nan finding, and the line at which two results part."""

import json
import shlex

import numpy
import pytest

import following
import harness
from replay_support import clreplay
from reporting import browser_fixture, open_report

browser = browser_fixture()

TOUR = """typedef struct { float2 p; int n; } S;
float square(float x, float gain) { return x * x * gain; }
S make(float a) { S s = {(float2)(a, 2 * a), 3}; return s; }
kernel void k(global const float* in, global float* out) {
  local float tile[4][4];
  const int N = 4;
  int i = get_global_id(0), l = get_local_id(0);
  float own[N];
  tile[l / 4][l % 4] = square(in[i], 1.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int j = 0; j < ROUNDS; j++) {
    if (j % 2) continue;
    sum += tile[j % 4][1] * 0.5f;
  }
  S s = make(sum);
  float4 v = vload4(1, in);
  v.zw = s.p;
  global const float* p = in + i;
  own[l & 3] = *p++ > 3 ? v.x : -v.y;
  switch (l % 3) {
    case 0: v.w += 7;
      break;
    default: v.w -= 1;
  }
  __attribute__((opencl_unroll_hint(2)))
  for (int n = 0;;) if (++n > 1) break;
  out[i] = v.w + own[l & 3];
}
"""
NANS = """kernel void first(global const float* in, global float* out) {
  int i = get_global_id(0);
  float unused = 0 / in[i];
  out[i] = i < 40 ? NAN : in[i] - 50 + (isnan(unused) ? 0 : unused);
}
kernel void second(global const float* in, global float* out) {
  local float shared[16];
  int i = get_global_id(0), l = get_local_id(0);
  shared[l] = pow(in[i], 0.5f);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = i == 3 ? -INFINITY : 2 * shared[15 - l];
}
"""


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return following.capture(tmp_path_factory.mktemp("tour"), TOUR, options="-DROUNDS=1000")


def on_intel(capture, *flags, status=0):
    return harness.replay(capture, *flags, env=harness.on("intel"), status=status)


def values_of(result, variable):
    return [(each["line"], each["value"]) for each in result["values"] if each["variable"] == variable]


def edit(tmp_path, *pairs, source=TOUR):
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert old in source
        source = source.replace(old, new)
    (tmp_path / "an edit.cl").write_text(source)
    return "--source", tmp_path / "an edit.cl"


@pytest.mark.parametrize("driver", ["pocl", "intel"])
def test_values_are_what_the_host_works_out(tour, driver):
    (result,) = harness.replay(tour, "--follow", 21, env=harness.on(driver))["results"]
    total = 250 * 0.5 * (17 ** 2 + 25 ** 2)
    assert values_of(result, "tile[1][1]") == [(9, 21 ** 2)]
    assert values_of(result, "x") == [(2, 21)] and values_of(result, "square") == [(9, None)]
    assert values_of(result, "v")[:2] == [(17, [4, 5, 6, 7]), (18, [4, 5, total, 2 * total])]
    assert values_of(result, "p") == [(19, "&in[21]"), (20, "&in[22]")]
    assert values_of(result, "out[21]") == [(28, 2 * total - 1 + 4)]
    assert [value for _, value in values_of(result, "j")] == [0, 1, 2, 3, 999, 1000]
    assert [each["value"] for each in result["values"] if each["line"] == 13 and each["kind"] == "branch"] == [
        False, True, False, False, True]


def test_a_loop_past_the_room_of_the_probes_keeps_its_last_round(tour):
    text = clreplay(tour, "--follow", 0, "--options", "-DROUNDS=300000", env=harness.on("intel"), status=1).stdout
    assert "299,996 iterations left out" in text and "j = 300000; false" in text and len(text.splitlines()) < 70


@pytest.mark.parametrize("given, complaint", [("64", "global size of 64"), ("1,1", "(1, 1)"), ("5,,6", "like 63"),
                                              ("-1", "--follow"), ("1,2,3,4", "like 63")])
def test_a_wrong_work_item_is_refused(tour, given, complaint):
    assert complaint in clreplay(tour, f"--follow={given}", status=2).stderr


@pytest.mark.parametrize("pairs, line, work_item, value, expected", [
    (["x * x * gain", "x * x * gain + 1"], 2, 1, "2", "1"),
    # Work-item 0 reads what 1 and 9 stored; 81 and 121.5 are more ULP apart than 1 and 1.5.
    (["in[i], 1.0f", "in[i], 1.5f"], 9, 9, "1.5", "1"),
    (["j < ROUNDS", "j + 2 < ROUNDS"], 12, 0, "false", "true"),
    (["* 0.5f", "* 0.501f", "2 * a", "a + a", "sum", "total"], 14, 0, "0.501", "0.5"),
    (["      break;\n", "\n"], 23, 0, "20506", "20507"),
    (["v.zw = s.p;", "v.zw = s.p;\n  v *= 2;"], 19, 0, None, None)],
    ids=["through_local_memory", "argument", "branch", "beside_harmless_edits", "dropped_jump", "new_line"])
def test_an_edit_parts_at_its_line(tour, tmp_path, pairs, line, work_item, value, expected):
    (result,) = on_intel(tour, "--explain", *edit(tmp_path, *pairs), status=1)["results"]
    assert (result["line"], result["parting"]["work_item"]) == (line, [work_item])
    assert value is None or (result["parting"]["value"], result["parting"]["expected"]) == (value, expected)


def test_a_statement_of_several_lines_parts_at_the_edited_one(tmp_path):
    source = following.HEAD + "  int i = get_global_id(0);\n  out[i] = in[i] * 2 +\n    in[i + 1] * (3 - in[2]) +\n" \
                              "    in[i + 2];\n}\n"
    capture = following.capture(tmp_path, source)
    for respelled in [], ["in[i", "in[ i"]:
        wrong = edit(tmp_path, "(3 - in[2])", "3", *respelled, source=source)
        assert on_intel(capture, "--explain", *wrong, status=1)["results"][0]["line"] == 4


def test_a_line_is_not_stated_where_several_may_be_at_fault(tour, tmp_path):
    rewritten = "float half_of = tile[j % 4][1] * 0.6f;\n    float same = half_of;\n    sum += same;"
    (result,) = on_intel(tour, "--explain", *edit(tmp_path, "sum += tile[j % 4][1] * 0.5f;", rewritten),
                         status=1)["results"]
    assert "line" not in result and not result["parting"]["certain"]


def test_a_flipped_branch_has_the_small_difference_behind_it(tmp_path):
    source = following.HEAD + """  int i = get_global_id(0);
  float third = in[i] * 0.1f + NUDGE;
  float scaled = third * 10;
  if (scaled >= i)
    out[i] = 100;
}
"""
    capture = following.capture(tmp_path, source, options="-DNUDGE=0")
    flags = "--explain", "--options=-DNUDGE=-in[i]*2e-8f", "--rtol", 0
    (result,) = harness.replay(capture, *flags, status=1)["results"]
    assert (result["line"], result["parting"]["value"], result["parting"]["upstream"]["line"]) == (5, "false", 3)


def test_a_statement_that_hides_a_miscompile_is_named(tmp_path):
    source = following.HEAD + "  int i = get_global_id(0);\n  float x = in[i];\n  x -= 3;\n  out[i] = x;\n}\n"
    capture = following.capture(tmp_path, source)
    (result,) = harness.replay(capture, "--explain", env=harness.miscompiling("x -= 3", "x += 3"), status=1)["results"]
    assert (result["cause"], result["hidden_by"]["line"]) == ("optimizer", 4)
    assert "points to the compiler" in result["evidence"] and "line" not in result


@pytest.mark.parametrize("chain", [[], ["--chain"]], ids=["launch", "chain"])
def test_a_mismatch_prints_the_command_for_its_work_item(tmp_path, chain):
    source = following.HEAD + "  int i = get_global_id(1) * 8 + get_global_id(0);\n  out[63 - i] = in[i];\n}\n"
    capture = following.capture(tmp_path, source, "8,8", "4,4")
    wrong = edit(tmp_path, "= in[i]", "= i == 43 ? 0 / in[0] : in[i]", source=source)
    text = clreplay(capture, "--no-bench", *chain, *wrong, status=1).stdout
    assert "1 number is NaN" in text and "error inf" not in text
    command = shlex.split(text.split("to follow it: ")[1].splitlines()[0])
    assert command[-1] == "3,5"
    assert "out[20] = nan" in harness.run(harness.tool(command[0]), *command[1:], status=1).stdout


@pytest.fixture(scope="module")
def nans(tmp_path_factory):
    return following.capture(tmp_path_factory.mktemp("nans"), NANS)


@pytest.mark.parametrize("chain", [[], ["--chain"]], ids=["launches", "chain"])
def test_only_a_nan_that_is_made_and_reaches_an_output_is_a_finding(nans, chain):
    (finding,) = on_intel(nans, "--sanitize", *chain)["findings"]
    assert (finding["kind"], finding["severity"], finding["kernel"], finding["line"]) == ("nan", "advice", "second", 9)
    assert finding["message"].startswith(f"pow({finding['work_item'][0] - 50}, 0.5) makes NaN, which reaches out[")


def test_nonfinite_prints_the_command_for_the_line(nans):
    text = harness.run(harness.tool("clinspect"), "nonfinite", nans, "--kernel", "second", status=1).stdout
    command = shlex.split(text.split("To find the line:")[1].splitlines()[0])
    assert ":9: nan: " in harness.run(harness.tool(command[0]), *command[1:], env=harness.on("intel")).stdout


def test_python_has_arrays(tour, tmp_path):
    script = f"""import clcapture, numpy
values = clcapture.open({str(tour)!r}).launches[0].replay(follow=21).values
numpy.savez({str(tmp_path / "values")!r}, **values)"""
    harness.run(harness.PYTHON, "-c", script, env={**harness.on("pocl"), "PYTHONPATH": str(harness.BUILD / "python")})
    values = numpy.load(tmp_path / "values.npz")
    assert values["v"].dtype == "f4" and values["v"].shape == (3, 4) and list(values["v"][0]) == [4, 5, 6, 7]
    assert list(values["square.x"]) == [21] and list(values["n"]) == [0, 1, 2] and values["n"].dtype == "i4"


def test_the_report_has_the_values_beside_the_source(browser, tour, tmp_path):
    (tmp_path / "replay.json").write_text(json.dumps(harness.replay(tour, "--follow", 21)))
    open_report(browser, tmp_path, tour, tmp_path / "replay.json")
    browser.click("#replays td", 1)
    rows = dict(zip(browser.texts(".followed .code"), browser.texts(".followed .remark")))
    assert rows["int i = get_global_id(0), l = get_local_id(0);"] == "i = 21; l = 5"
    assert "work-item 21: i = 21; l = 5" in browser.texts(".source .values")
