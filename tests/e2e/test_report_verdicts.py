"""What the report shows of clreplay's JSON."""

import json
import shlex

import harness
from inspecting import Chains, capture_scene, refusal
from replay_support import clreplay
from reporting import browser_fixture, open_report

browser = browser_fixture()


def open_with_replay(browser, tmp_path, capture, *flags, status):
    (tmp_path / "replay.json").write_text(clreplay(capture, "--json", *flags, status=status).stdout)
    open_report(browser, tmp_path, capture, tmp_path / "replay.json")


def run_the_advice(browser, status):
    command = shlex.split(browser.texts(".findings code")[0])
    return harness.run(harness.tool(command[0]), *command[1:], status=status).stdout


def test_verdicts_stand_side_by_side(browser, tmp_path):
    capture_scene(tmp_path / "c", "many", launches=4, kernels=2)
    faulty = harness.miscompiling(r"(k1.*)\*= by", "$1+= by", "pocl")
    for name, env, flags in ("good", None, ["--repeat", 3]), ("bad", faulty, ["--device", "faulty", "--explain"]):
        document = clreplay(tmp_path / "c", "--json", *flags, env=env, status=None).stdout
        (tmp_path / f"{name}.json").write_text(document, encoding="utf-8-sig", newline="\r\n")
    open_report(browser, tmp_path, tmp_path / "c", tmp_path / "good.json", tmp_path / "bad.json")
    assert browser.texts(".findings h3") == ["mismatch on faulty: k1, launch 1 and 1 more"]
    assert browser.texts("#replays td:first-child") == ["k1", "k0"]
    assert browser.texts("#replays .status") == ["2 exact", "2 mismatch", "2 exact", "2 exact"]
    assert "cause: optimizer" in browser.texts("#replays td")[2]
    assert browser.texts("#replays th")[2].startswith("faulty")
    browser.click("#replays td", 4)
    assert browser.texts("#launch h2") == ["Launch 0: k0"] and browser.texts(".verdict b") == ["exact"] * 2
    browser.click("#replays td", 2)
    assert browser.texts(".verdict b") == ["exact", "mismatch"]


def test_results_of_another_capture_and_other_files_are_refused(tmp_path):
    other = tmp_path / "other"
    for folder in tmp_path / "c", other:
        capture_scene(folder, "many")
    results = tmp_path / "results.json"
    results.write_text(clreplay(tmp_path / "c", "--json", "--no-bench").stdout)
    output = "-o", tmp_path / "report.html"
    assert "is of another run" in refusal("report", tmp_path / "c", other, results, *output)
    without_id = {key: value for key, value in json.loads(results.read_text()).items() if key != "capture_id"}
    results.write_text(json.dumps(without_id).replace('"k0"', '"k9"'))
    assert "has no launch 0 of k9" in refusal("report", other, results, *output)
    assert "goes after the capture" in refusal("report", results, tmp_path / "c", *output)
    assert "is an input" in refusal("report", tmp_path / "c", results, "-o", results)
    for text in "", "[1]", '{"devices": [], "results": [{"launch": "x"}]}':
        results.write_text(text)
        assert "neither a capture nor" in refusal("report", other, results, *output)
    assert not output[1].exists()


def test_a_failed_chain_leads_to_its_first_wrong_launch(browser, tmp_path):
    capture = Chains(tmp_path)("c")
    open_with_replay(browser, tmp_path, capture, "--chain", "--options=-DFAULT=7", status=1)
    assert browser.texts(".findings h3")[0].endswith("with --options -DFAULT=7: the chain of launches 0-11")
    assert browser.texts(".findings p button") == ["Show launch 7"]
    assert any("[100]: expected 112, got 112.5" in text for text in browser.texts(".findings p"))
    assert browser.texts("#launch h2") == ["Launch 7: advance"] and browser.texts(".verdict b") == ["mismatch"]
    assert "first in launch 7" in run_the_advice(browser, status=1)
    open_with_replay(browser, tmp_path, capture, "--chain", "--repeat", 3, status=0)
    assert browser.texts(".findings") == [] and len(browser.texts("#replays .time")) == 1


def test_an_edit_is_named_with_what_its_verdict_rests_on(browser, tmp_path):
    open_with_replay(browser, tmp_path, Chains(tmp_path)("c"), "--launches", 3, "--options=-DFAULT=3", status=1)
    assert "with --options -DFAULT=3" in browser.texts("#replays th")[1]
    assert "advance was compared on 1 of 12 launches" in " ".join(browser.texts("#replays p"))
    assert "mismatch" in run_the_advice(browser, status=1)


def test_a_slowdown_past_the_gate_is_a_finding(browser, tmp_path):
    capture_scene(tmp_path / "c", "many")
    (tmp_path / "slow.cl").write_text("""kernel void k0(global float* values, int n, float by) {
      for (volatile int i = 0; i < 100000; ++i);
      values[get_global_id(0)] *= by;
    }""")
    open_with_replay(browser, tmp_path, tmp_path / "c", "--source", tmp_path / "slow.cl", "--max-slowdown", 10,
                     status=1)
    assert browser.texts(".findings h3")[0].startswith("too slow on ")
    assert browser.texts("#replays .time.bad")[0].endswith("slower; too slow")
    assert "--max-slowdown" in run_the_advice(browser, status=1)


def test_the_advice_keeps_the_tolerance_that_failed(browser, tmp_path):
    capture_scene(tmp_path / "c", "many")
    (tmp_path / "rounded.cl").write_text("""kernel void k0(global float* values, int n, float by) {
      values[get_global_id(0)] *= nextafter(by, 0.0f);
    }""")
    (tmp_path / "my rules.toml").write_text("[[rule]]\nulp = 0\n")
    edit = "--no-bench", "--source", tmp_path / "rounded.cl"
    clreplay(tmp_path / "c", *edit, status=0)
    for strict in ["--ulp", 0], ["--rules", tmp_path / "my rules.toml"]:
        open_with_replay(browser, tmp_path, tmp_path / "c", *edit, *strict, status=1)
        assert "mismatch" in run_the_advice(browser, status=1)


def test_each_work_size_has_its_own_time(browser, tmp_path):
    capture_scene(tmp_path / "c", "showcase")
    open_with_replay(browser, tmp_path, tmp_path / "c", "--kernel", "weigh", "--repeat", 3, status=0)
    assert sorted(text.split(" at ")[1] for text in browser.texts("#replays .time")) == ["16 / 8", "8 / 8"]
