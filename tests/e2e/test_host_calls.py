"""Faults and waste in the host's calls are named at their lines, and their mended forms are clean."""

import json
import pathlib
import re

import pytest

import harness
from harness import without_waste
from reporting import browser_fixture, open_report

browser = browser_fixture()
CASES = harness.ROOT / "tests/apps/host_calls"
DRIVERS = ["pocl", "intel"]


def expected_in(name):
    """By line: the kind, and words of the message."""
    return {below: found.groups("") for below, line in enumerate((CASES / name).read_text().split("\n"), 2)
            if (found := re.search(r"// expect (\w+)(?:: (.*))?", line))}


def places_of(findings):
    return sorted({(pathlib.Path(each["file"]).name, each["line"], each["kind"]) for each in findings})


def expected_places(name, without=()):
    source = (CASES / name).read_text().split("\n")

    def case_at(line):
        return next(text for text in reversed(source[:line]) if text.startswith("void ")).split()[1].split("(")[0]
    return [(name, line, kind) for line, (kind, _) in expected_in(name).items() if case_at(line) not in without]


def run_cases(folder, form, *cases, driver="pocl", flags=("--sanitize", "--snapshot", "all"), status=0):
    return harness.capture(folder, harness.app("host_calls"), form, *cases, flags=flags, env=harness.on(driver),
                           status=status).stderr


def host_findings(folder, *flags, driver="pocl", status=None):
    return harness.replay(folder, "--sanitize", *flags, keeps_waste=True, env=harness.on(driver),
                          status=status)["findings"]


def record(folder, form, *cases, driver, snapshot="all"):
    """As clcapture run --sanitize, without the check at its end."""
    layer = {"OPENCL_LAYERS": str(harness.BUILD / "lib/libclcapture.so"), "CLCAPTURE_OUTPUT": str(folder),
             "CLCAPTURE_SANITIZE": "1", "CLCAPTURE_SNAPSHOT": snapshot}
    harness.run(harness.app("host_calls"), form, *cases, env={**harness.on(driver), **layer})
    return folder


@pytest.mark.parametrize("form", ["faulty", "mended"])
@pytest.mark.parametrize("driver, snapshot",
                         [("intel", "all"), ("pocl", "all"), ("intel", "chain"), ("gpu_like", "all")])
def test_faults_of_order_and_memory(tmp_path, driver, snapshot, form):
    has_usm = driver != "pocl"
    record(tmp_path / "c", form, "order", "memory", *["intel"] * has_usm, driver=driver, snapshot=snapshot)
    findings = without_waste(host_findings(tmp_path / "c", driver=driver))
    expected = expected_places("memory.cpp") + expected_places("order.cpp", without=[] if has_usm else ["usm"])
    assert places_of(findings) == (expected if form == "faulty" else [])
    assert {each["severity"] for each in findings} <= {"fault"}


@pytest.fixture(scope="module")
def unordered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unordered") / "c"
    return folder, run_cases(folder, "faulty", "order.two_queues", driver="intel", flags=["--sanitize"], status=1)


def test_a_finding_names_both_commands_and_the_cure(unordered):
    line = min(expected_in("order.cpp"))
    said = unordered[1]
    assert (f"order.cpp:{line}: unordered: launch 1 (total) reads 'terms', which launch 0 (store) writes, and nothing "
            "orders the two\n") in said
    assert re.search(rf"launch 0 \(store\) on queue #\d+: clEnqueueNDRangeKernel in "
                     rf".*two_queues \(order.cpp:{line - 2}\)", said)
    assert "put the event of launch 0 (store) in the wait list of launch 1 (total), or call clFinish on queue #" in said
    assert said.endswith("2 launches and 2 host commands checked for faults: 1 fault found\n")


def test_without_probes_a_conflict_is_advice_with_the_command_that_decides(unordered):
    (finding,) = without_waste(harness.inspect("summary", unordered[0])["findings"])
    assert (finding["kind"], finding["severity"], finding["launch"], finding["other_launch"]) == ("unordered", "advice",
                                                                                                  1, 0)
    command = finding["advice"].split("to find out: ")[1]
    assert ": unordered: " in harness.run("sh", "-c", f"{harness.BUILD}/bin/{command}", env=harness.on("intel"),
                                          status=1).stdout


def test_a_launch_without_a_snapshot_gets_the_command_that_takes_one(tmp_path):
    said = run_cases(tmp_path / "c", "faulty", "order.two_queues", driver="intel",
                     flags=["--sanitize", "--snapshot", "none"])
    assert "unordered: (advice) launch 1 (total) may write 'terms'" in said and "none found, and 1 possible" in said
    command = re.search("to find out: (.*)", said).group(1)
    env = {**harness.on("intel"), "PATH": f"{harness.BUILD}/bin:/usr/bin:/bin"}
    assert ": unordered: " in harness.run("sh", "-c", command, env=env, status=1).stderr


def test_rules_selections_and_edits_set_a_finding_aside(unordered, tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\nkernel = "total"\nallow = "unordered"\n')
    found = host_findings(unordered[0], "--rules", tmp_path / "rules.toml", driver="intel", status=0)
    assert [each["severity"] for each in without_waste(found)] == ["allowed"]
    assert len(host_findings(unordered[0], "--launches", 0, driver="intel", status=1)) == 1
    assert host_findings(unordered[0], "--options=-w", driver="intel", status=0) == []
    assert harness.statuses(unordered[0], env=harness.on("intel")) == ["exact"] * 2


def test_python_and_the_report_show_it(unordered, browser, tmp_path):
    script = "import clcapture, json, sys; print(json.dumps(clcapture.open(sys.argv[1]).replay(sanitize=True).details))"
    env = {**harness.on("intel"), "PYTHONPATH": str(harness.BUILD / "python")}
    (tmp_path / "found.json").write_text(harness.run(harness.PYTHON, "-c", script, unordered[0], env=env).stdout)
    assert json.loads((tmp_path / "found.json").read_text())["findings"][0]["call"] == "clEnqueueNDRangeKernel"
    open_report(browser, tmp_path, unordered[0], tmp_path / "found.json")
    (title,) = [each for each in browser.texts(".findings h3") if "unordered" in each]
    assert ": unordered: launch 1 (total) reads 'terms'" in title


@pytest.mark.parametrize("snapshot", ["auto", "chain"])
def test_a_pointer_in_memory_that_nobody_declared(tmp_path, snapshot):
    case = "alone.undeclared_pointer_in_memory"
    (finding,) = without_waste(host_findings(record(tmp_path / "f", "faulty", case, driver="intel", snapshot=snapshot),
                                             driver="intel"))
    assert (finding["kind"], finding["kernel"], finding["other_call"]) == ("released_argument", "follow", "clSVMAlloc")
    assert finding["file"].endswith("memory.cpp")
    assert "an SVM allocation of 4.00 KiB that was never declared" in finding["message"]
    assert without_waste(host_findings(record(tmp_path / "m", "mended", case, driver="intel", snapshot=snapshot),
                                       driver="intel", status=0)) == []


def test_an_application_without_launches_is_checked_too(tmp_path):
    said = run_cases(tmp_path / "a", "faulty", "alone.never_awaited")
    assert "host_memory: (advice) nothing ever waits for the read" in said
    assert "host_memory" not in run_cases(tmp_path / "b", "mended", "alone.never_awaited")
    assert ": host_memory: " in run_cases(tmp_path / "c", "faulty", "memory.source_changes", status=1)
    assert [each["kind"] for each in host_findings(tmp_path / "c", status=1)] == ["host_memory"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_any_capture_has_the_failed_calls_with_their_reasons(tmp_path, driver):
    said = run_cases(tmp_path / "c", "faulty", "failure", driver=driver, flags=["--snapshot", "none"])
    summary = harness.inspect("summary", tmp_path / "c")
    findings = without_waste(summary["findings"])
    assert places_of(findings) == expected_places("failures.cpp")
    for finding in findings:
        assert expected_in("failures.cpp")[finding["line"]][1] in finding["message"] in said
        assert finding["severity"] == "fault" and " gave CL_" in finding["message"]
    assert {(each["call"], each["error"], each["calls"]) for each in summary["failed_calls"] if not each["fault"]} == {
        ("clGetDeviceInfo", "CL_INVALID_VALUE", 3000), ("clCreateKernel", "CL_INVALID_KERNEL_NAME", 1),
        ("clCreateBuffer", "CL_INVALID_BUFFER_SIZE", 1)}
    assert "not a fault: clCreateBuffer gave CL_INVALID_BUFFER_SIZE: its size is 0" in said


def test_a_call_that_is_retried_is_no_fault(tmp_path, browser):
    run_cases(tmp_path / "c", "mended", "failure", flags=["--sanitize", "--snapshot", "none"])
    assert sum(each["retried"] for each in harness.inspect("summary", tmp_path / "c")["failed_calls"]) == 6
    open_report(browser, tmp_path, tmp_path / "c")
    assert any("local size 48 does not divide 1000" in each for each in browser.texts("td"))
    run_cases(tmp_path / "d", "faulty", "failure", flags=["--sanitize", "--snapshot", "none"], status=1)


@pytest.mark.parametrize("case, kind, count", [("rebuilds", "rebuild", 3), ("waits", "needless_wait", 3999),
                                               ("uploads", "repeated_upload", 199),
                                               ("allocations", "reallocation", 59)])
def test_waste_is_advice_with_its_cost(tmp_path, case, kind, count):
    def advice(name):
        return [each for each in harness.inspect("summary", tmp_path / name)["findings"] if each["kind"] == kind]

    for form in "faulty", "mended":
        record(tmp_path / form, form, f"waste.{case}", driver="intel", snapshot="auto")
    (found,) = advice("faulty")
    assert (found["severity"], found["count"], expected_in("waste.cpp")[found["line"]][0]) == ("advice", count, kind)
    assert found["share"] == pytest.approx(found["cost_ns"] / harness.inspect("summary",
                                                                              tmp_path / "faulty")["wall_ns"])
    assert advice("mended") == []
    if kind != "repeated_upload":
        run_cases(tmp_path / "plain", "faulty", f"waste.{case}", driver="intel", flags=[])
        assert [each["count"] for each in advice("plain")] == [count]


def test_waste_under_one_percent_is_left_out(tmp_path):
    script = harness.PYOPENCL + """
import time
queue = cl.CommandQueue(context := cl.Context(cl.get_platforms()[0].get_devices()[:1]))
for step in range(5):
    cl.enqueue_fill_buffer(queue, cl.Buffer(context, 0, 64), numpy.int32(0), 0, 64)
    queue.finish()
time.sleep(1)"""
    harness.capture(tmp_path / "c", harness.PYTHON, "-c", script)
    assert harness.inspect("summary", tmp_path / "c")["findings"] == []


def test_a_python_application_has_its_own_functions_and_lines(tmp_path):
    (tmp_path / "grüße.py").write_text(harness.PYOPENCL + """
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queues, field = [cl.CommandQueue(context) for _ in range(2)], cl.Buffer(context, 0, 64)
def clear(): cl.enqueue_fill_buffer(queues[0], field, numpy.int32(0), 0, 64)
def fetch(): cl.enqueue_copy(queues[1], numpy.empty(16, "i4"), field)
def idle(): cl.Program(context, "kernel void k() {}").build().k(queues[0], (1,), None)
clear()
fetch()
idle()
queues[0].finish()""")
    harness.capture(tmp_path / "c", harness.PYTHON, tmp_path / "grüße.py", flags=["--sanitize", "--snapshot", "none"],
                    status=1)
    summary = harness.inspect("summary", tmp_path / "c")
    (finding,) = without_waste(summary["findings"])
    assert (finding["file"], finding["line"], finding["other_line"]) == (str(tmp_path / "grüße.py"), 5, 4)
    assert finding["caller"] == "fetch (grüße.py:5) < <module> (grüße.py:8)"
    assert summary["call_paths"][0]["path"][:2] == ["<module> (grüße.py:9)", "idle (grüße.py:6)"]
    assert "  idle (grüße.py:6) < <module>" in harness.run(harness.tool("clinspect"), tmp_path / "c").stdout
