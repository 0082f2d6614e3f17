"""--lines: counts as worked out by hand, what limits a kernel, and advice for a GPU."""

import json

import pytest

import following
import harness
from replay_support import clreplay
from reporting import browser_fixture, open_report

browser = browser_fixture()

ITEMS = 4096
WORK = """float twice(float x) { return x + x; }
kernel void k(global const float* in, global float* out) {
  local float tile[64];
  int i = get_global_id(0), l = get_local_id(0);
  tile[l] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i >= 4000) return;
  float sum = 0;
  for (int j = 0; j < 50; ++j) {
    if (j >= 40) break;
    sum += twice(tile[j]);
    // The costly one.
    sum += j < 30 ? pow(1.5f + j, 0.3f) : 0;
  }
  switch (i % 4) {
    case 0: sum += vload4(0, in).x;
    case 1: sum -= 1; break;
    default: out[i] += 1;
  }
  out[i] += sum;
}
"""
# Each line that has advice names it in a comment.
ADVISED = following.HEAD + """  local float tile[32][32], padded[32][33];
  local int count;
  int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 64 + get_global_id(0);
  if (x + y == 0) count = 0;
  float own = in[i] + in[y];
  own += in[get_global_id(0) * 64 + get_global_id(1)];  // uncoalesced
  tile[x][y] = own;  // bank_conflict
  padded[x][y] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  own = tile[0][y] + padded[x][0] + tile[x % 2][1] * 0;  // bank_conflict
  if (x % 2)  // divergent
    own = sqrt(own);
  else
    own = own * own;
  if (x < 8) own += 1;
  if (y % 2) own -= 1; else own += 2;
  for (int j = 0; j < x; ++j) own += j;  // divergent
  for (int j = x; j < 256; j += 32) own += in[j];
  atomic_inc(&count);  // contended
  atomic_add((global int*)out + i, (int)(own > 5));
}
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return following.capture(tmp_path_factory.mktemp("work"), WORK, ITEMS, 64)


def counted(capture, *flags, driver="intel"):
    return harness.replay(capture, "--lines", "--no-bench", *flags, env=harness.on(driver))


@pytest.mark.parametrize("driver, flags", [("intel", []), ("intel", ["--chain"]),
                                           pytest.param("pocl", [], marks=harness.full_only)])
def test_counts_are_those_worked_out_by_hand(work, driver, flags):
    report = counted(work, *flags, driver=driver)
    lines = {row["line"]: row for row in report["lines"]}
    assert {line: row["runs"] for line, row in lines.items()} == {
        1: 4000 * 40, 3: ITEMS, 4: ITEMS, 5: ITEMS, 6: ITEMS, 7: ITEMS, 8: 4000, 9: 4000 * 41, 10: 4000 * 41,
        11: 4000 * 40, 13: 4000 * 40, 15: 4000, 16: 1000, 17: 2000, 18: 2000, 20: 4000}
    assert {line: row["global_bytes"] for line, row in lines.items() if row["global_bytes"]} == {
        5: 4 * ITEMS, 16: 16 * 1000, 18: 8 * 2000, 20: 8 * 4000}
    assert (lines[5]["local_bytes"], lines[11]["local_bytes"]) == (4 * ITEMS, 4 * 4000 * 40)
    assert (lines[13]["functions"], lines[13]["flops"]) == ({"pow": 4000 * 30}, 4000 * (40 + 2 * 30))
    assert report["lines"][0]["line"] == 13 and sum(row["share"] for row in report["lines"]) == pytest.approx(1)
    (profile,) = report["profiles"]
    (loop,) = profile["loops"]
    assert (loop["line"], loop["entries"], loop["rounds"]) == (9, 4000, 4000 * 41)
    assert loop["flops"] == 4000 * (40 * 3 + 2 * 30)
    assert profile["limit"] == "arithmetic" and "pow alone" in profile["conclusion"]


def test_the_samples_have_the_counts_worked_out_by_hand(tmp_path):
    def lines_of(sample, size, *flags):
        harness.capture(tmp_path / sample, harness.tool(sample), size)
        return {row["line"]: (row["runs"], row["global_bytes"], row["local_bytes"])
                for row in counted(tmp_path / sample, *flags)["lines"]}
    # Of 64 x 64 work-items, those of 40 rows load a; each takes 10 tiles of 4.
    product = lines_of("matrix_multiply", 40)
    assert product[18] == (4096 * 10, 40 * 64 * 10 * 4, 4096 * 10 * 4)
    assert (product[23], product[27]) == ((4096 * 40, 0, 4096 * 40 * 8), (4096, 40 * 40 * 4, 0))
    # In a chain: 64 groups, and then one, of 64 work-items that make 63 sums in 6 rounds.
    sums = lines_of("reduction", 4096, "--chain", "--kernel", "reduce_sum")
    assert (sums[9], sums[12]) == ((65 * 64, 65 * 64 * 8, 65 * 64 * 8), (65 * 64 * 6, 0, 65 * 63 * 24))


def test_an_edit_shows_both_versions(work, tmp_path):
    (tmp_path / "edit.cl").write_text(WORK.replace("twice(tile[j])", "2 * tile[j]"))
    lines = counted(work, "--source", tmp_path / "edit.cl")["lines"]
    assert [row["version"] for row in lines if row["line"] == 1] == ["original"]
    assert [(row["version"], row["flops"]) for row in lines if row["line"] == 11] == [
        ("original", 160_000), ("changed", 320_000)]


def test_a_benchmark_has_the_bytes_that_are_moved(work):
    (benchmark,) = harness.replay(work, "--repeat", 1, env=harness.on("intel"))["benchmarks"]
    assert benchmark["bytes"] == 4 * ITEMS + 16 * 1000 + 8 * 2000 + 8 * 4000


def test_advice_is_at_its_lines_and_nowhere_else(tmp_path):
    report = counted(following.capture(tmp_path, ADVISED, "64,64", "32,32"))
    wanted = {number: [text.split("// ")[1]] for number, text in enumerate(ADVISED.splitlines(), 1) if "// " in text}
    assert {row["line"]: row["advice"] for row in report["lines"] if row["advice"]} == wanted
    assert {each["line"]: [each["kind"]] for each in report["findings"]} == wanted
    assert {each["severity"] for each in report["findings"]} == {"advice"}
    assert (report["profiles"][0]["warp_width"], report["profiles"][0]["warp_width_from_device"]) == (32, False)


@pytest.mark.parametrize("limit, whole, group, body", [
    ("memory", 1 << 22, 256, "out[i] = in[i] + 1;"),
    ("atomics", 1 << 16, 256, "for (int j = 0; j < 9; ++j) atomic_add((global int*)out, i);"),
    ("work_items", 1, 1, "float x = 0; for (int j = 0; j < 200000; ++j) x += sin(x + j); out[i] = x;"),
    ("launch", 16, 16, "out[i] = 1;")])
def test_what_limits_a_kernel(tmp_path, limit, whole, group, body):
    source = following.HEAD + f"int i = get_global_id(0);\n{body}\n}}\n"
    assert counted(following.capture(tmp_path, source, whole, group))["profiles"][0]["limit"] == limit


def test_the_text_and_the_report_show_the_source_with_its_costs(browser, work, tmp_path):
    text = clreplay(work, "--lines", "--no-bench", env=harness.on("intel")).stdout
    assert "The most expensive line is 13" in text and "|     // The costly one." in text and "estimates" in text
    (tmp_path / "replay.json").write_text(json.dumps(counted(work)))
    open_report(browser, tmp_path, work, tmp_path / "replay.json")
    browser.click(".costs tbody tr")
    shares = [float(text.rstrip("%") or 0) for text in browser.texts(".source .heat")]
    assert shares.index(max(shares)) + 1 == 13 and browser.shows(".line.chosen")
    assert "pow(1.5f" in browser.texts(".chosen .code")[0]
    assert len(browser.texts(".roofline circle")) == 1
