"""Reads the manual: its links, and the commands of its `console` blocks with the output that they show."""

import re
import signal

import harness

# What differs between runs and machines: times, sizes on disk, shares, ratios, and the last digits of a float.
VARYING = re.compile("|".join([r"\b[\d.]+ [num]?s\b", r"\b[\d.]+ [KM]iB(?= in | on disk)", r"[-+±]?[\d.]+%",
                               r"[\d.]+ \([\d.]+ to [\d.]+\)", r"\b[\d.]+x(?= faster| slower)",
                               r"(?<=\.\d{3})\d+"]))
# The starts of the commands that find something, and so exit 1.
FINDING = {
    "README.md": ("clcapture run",),
    "docs/tutorial.md": ("clcapture run --sanitize -o", "clreplay buggy --launches"),
    "docs/kernel-bugs.md": ("clcapture run",),
    "docs/host-bugs.md": ("clcapture run",),
    "docs/nans.md": ("clinspect nonfinite",),
    "docs/wrong-values.md": ("clreplay capture --launches 0 --source",),
    "docs/compare-runs.md": ("clinspect diff",),
    "docs/crashes.md": ("clreplay",),
}


def pages(root):
    return [root / "README.md", root / "CHANGELOG.md", *sorted((root / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative one, as a file and an anchor."""
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def broken_links(root):
    return [f"{page.name}: {file.name}#{anchor}" for page in pages(root) for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))]


def commands(text):
    """Each command, with the output that is shown for it."""
    blocks = re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [tuple(part.split("\n", 1)) for block in blocks for part in re.split(r"(?m)^\$ ", block)[1:]]


def exit_status(page, command):
    if page == "docs/crashes.md" and command.startswith("clcapture run"):
        return 128 + signal.SIGSEGV
    return int(command.startswith(FINDING.get(page, ())))


def shows(shown, printed):
    """Whether the two agree, but for spaces and what varies. `...` stands for whole lines, or part of one."""
    def lines(text):
        return [" ".join(VARYING.sub("", line).split()) for line in text.splitlines() if line.strip()]

    def pattern(line):
        return r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"

    return bool(re.fullmatch("".join(map(pattern, lines(shown))), "".join(f"{line}\n" for line in lines(printed))))


WALKTHROUGHS = [str(page.relative_to(harness.ROOT)) for page in pages(harness.ROOT) if commands(page.read_text())]
