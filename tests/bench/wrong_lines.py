"""Plants faults in real kernels, and counts those whose line --explain names."""

import collections
import itertools
import random
import sys

import harness
from measure import print_table
from planted_faults import in_turns, real_subjects

WAYS = ["as an edit", "beside a harmless edit", "on one of two devices"]
# On the first line, so that the others keep their numbers. Both devices then compile the same statements.
SWITCH = "#ifdef cl_intel_subgroups\n#define ON 1\n#else\n#define ON 0\n#endif\n" \
         "constant int is_planted[] = {ON};\n"


def lines_of(text, edit, lead=0):
    return range(lead + text.count("\n", 0, edit.begin) + 1, lead + text.count("\n", 0, edit.end) + 2)


def spliced(text, *edits):
    """Each keeps its count of lines."""
    for begin, end, new in sorted(edits, reverse=True):
        text = text[:begin] + new.replace("\n", " ") + "\n" * text.count("\n", begin, end) + text[end:]
    return text


def trial(subject, fault, harmless, way):
    """The source, further flags, and the lines that are right to name."""
    text = subject.kernel.text
    planted = fault.begin, fault.end, fault.text
    if way == WAYS[2]:
        right = text[fault.begin:fault.end]
        chosen = f"(is_planted[0] ? ({fault.text}) : ({right}))"
        return SWITCH + spliced(text, (*planted[:2], chosen)), ["--reference", "pocl"], \
            lines_of(text, fault, SWITCH.count("\n"))
    others = [(each.begin, each.end, each.text) for each in harmless
              if way == WAYS[1] and not set(lines_of(text, each)) & set(lines_of(text, fault))]
    return spliced(text, planted, *others[:1]), [], lines_of(text, fault)


def faults_in(subject):
    edits = subject.kernel.edits()
    random.Random(subject.kernel.text).shuffle(edits)
    harmless = [each for each in edits if not each.is_fault]
    return [(subject, each, harmless[index:] + harmless[:index])
            for index, each in enumerate(edits) if each.is_fault]


def count_lines(subjects, wanted, skipped=0):
    counts = collections.defaultdict(collections.Counter)
    kernels = set()
    plants = zip(in_turns([faults_in(subject) for subject in subjects]), itertools.cycle(WAYS))
    for (subject, fault, harmless), way in itertools.islice(plants, skipped, None):
        way = WAYS[0] if way == WAYS[1] and not harmless else way
        source, flags, lines = trial(subject, fault, harmless, way)
        (result,) = subject.replay(source, "--explain", "--device", "intel", "--timeout", 10, *flags,
                                   **harness.on("intel", "pocl"))["results"]
        if result["status"] != "mismatch" or "differences" not in result:
            continue
        outcome = "no line" if "line" not in result else "right" if result["line"] in lines else "wrong"
        counts[way].update(["planted", outcome])
        kernels.add(subject.name)
        if outcome != "right":
            print(f"{outcome} in {subject.name}, launch {subject.launch}, {way}: {fault.kind} at line {lines[0]}, "
                  f"{fault.text}; {result.get('parting', result['evidence'])}", file=sys.stderr, flush=True)
        if sum(count["planted"] for count in counts.values()) == wanted:
            break
    counts["all"] = sum(counts.values(), collections.Counter())
    columns = ["planted", "right", "no line", "wrong"]
    print_table(f"Faults that change the result of {len(kernels)} kernels, on Intel's CPU driver", ["fault", *columns],
                [[way, *(str(count[key]) for key in columns)] for way, count in counts.items()])


def wrong_lines(_):
    count_lines(real_subjects(), 120)
