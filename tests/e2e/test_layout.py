"""The sources keep to the layout of docs/reference/architecture.md."""

import re

import pytest

import harness

# A folder may include itself and the rows below it. Folders in one row do not include each other.
LAYOUT = {
    "": ["python", "icd_layer replay inspect", "host", "results", "launch probe", "frontend", "format", "common"],
    "icd_layer": ["doors launcher preload signature", "hooks", "changes", "launches", "chain host_calls",
                  "snapshot", "objects", "tracing", "core", "options"],
    "replay": ["cli allowances", "api", "reduce tune", "explain bench verify", "save sanitize", "follow lines",
               "plan worker", "trail", "engine"],
    "inspect": ["report", "summary launches show source diff nonfinite export trim check", "model"],
    "probe": ["helper", "sanitizer noise values counts", "rewriter", "runtime"],
    "host": ["review", "faults waste", "model timeline"],
    "format": ["write read", "schema"],
    "common": ["terminal opencl values", "base"],
}
SOURCES = {str(file.relative_to(harness.ROOT)): file.read_text()
           for folder in " ".join(LAYOUT[""]).split() for file in (harness.ROOT / folder).rglob("*.[ch]pp")}


def row_of(parent, folder):
    rows = [index for index, row in enumerate(LAYOUT[parent]) if folder in row.split()]
    assert rows, f"{parent}/{folder} has no place in the layout"
    return rows[0]


def may_include(source, header):
    if header.startswith("embedded/"):
        return True
    (own_top, *own), (top, *rest) = source.split("/"), header.split("/")
    if own_top != top:
        return row_of("", own_top) < row_of("", top)
    # What stands in a tool's own folder is its command line.
    if top not in LAYOUT or len(own) == 1 or len(rest) == 1:
        return top not in LAYOUT or top in ("inspect", "probe")
    if "replay/worker" in header and own[0] != "worker":
        return False
    return own[0] == rest[0] or row_of(top, own[0]) < row_of(top, rest[0])


def files_with(pattern, *folders):
    return [name for name, text in SOURCES.items() if name.startswith(folders or "") and re.search(pattern, text)]


def test_no_include_points_up():
    includes = [(name, header) for name, text in SOURCES.items()
                for header in re.findall(r'^\s*#\s*include\s*"(.*?)"', text, re.MULTILINE)]
    assert len(includes) > len(SOURCES) > 100
    assert [pair for pair in includes if not may_include(*pair)] == []
    assert files_with(r"#\s*include\s*<(" + "|".join(" ".join(LAYOUT[""]).split()) + ")/") == []


@pytest.mark.parametrize("source, header", [
    ("format/read/a.cpp", "launch/b.hpp"), ("inspect/diff/a.cpp", "replay/engine/b.hpp"),
    ("replay/engine/a.cpp", "replay/cli/b.hpp"), ("replay/cli/a.cpp", "replay/worker/b.hpp"),
    ("format/write/a.cpp", "format/read/b.hpp"), ("icd_layer/core/a.cpp", "icd_layer/hooks/b.hpp")])
def test_the_rule_refuses(source, header):
    assert not may_include(source, header)


def test_the_engine_prints_nothing_and_takes_no_flags():
    folders = set(" ".join(LAYOUT["replay"]).split()) - {"cli", "allowances", "worker"}
    libraries = ["launch/", *(f"replay/{folder}/" for folder in folders)]
    assert files_with(r"fmt::print|printf\(|std::c(out|err)|common/terminal|<CLI/", *libraries) == []


def test_only_decide_writes_a_status():
    assert files_with(r"(return|[^=!<>]=) Status::k", "replay/", "python/", "inspect/") == [
        "replay/engine/evidence.cpp"]


def test_only_the_table_of_quirks_knows_drivers_by_name():
    assert files_with(r'"(Oclgrind|Portable Computing Language|rusticl|PoCL \d.*|Intel.*OpenCL.*|NVIDIA.*)"') == [
        "common/opencl/quirks.cpp"]


def test_only_the_worker_loads_opencl():
    def loads_it(program):
        return b"clGetExtensionFunctionAddressForPlatform\0" in program.read_bytes()
    assert loads_it(harness.BUILD / "libexec/clcapture/clreplay-worker")
    assert not loads_it(harness.tool("clreplay"))
