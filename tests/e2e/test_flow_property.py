"""Random control flow: --lines counts, and --follow shows, what the host's own run of the same program does."""

import collections
import random

import pytest

import following
import harness

ITEMS = 24
FOLLOWED = 7


class Program:
    """Each statement is written on lines of its own, and becomes a function of the state that returns any jump."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = [following.HEAD.strip(), "int x = get_global_id(0);"]
        self.runs, self.values, self.statements = collections.Counter(), [], set()
        self.body = self.block(3, [], 6)
        self.lines += ["out[get_global_id(0)] = x;", "}"]

    def write(self, text):
        self.lines.append(text)
        return len(self.lines)

    def block(self, depth, jumps, most=3):
        parts = [self.statement(depth, jumps) for _ in range(self.random.randint(max(most - 2, 1), most))]
        return lambda: next(filter(None, (part() for part in parts)), None)

    def statement(self, depth, jumps):
        kinds = [self.assignment] * 2 + [self.jump] + [self.choice, self.loop, self.loop, self.switch] * (depth > 0)
        return self.random.choice(kinds)(depth - 1, jumps)

    def counted(self, text, run):
        line = self.write(text)
        self.statements.add(line)

        def counting():
            self.runs[line] += 1
            return run(line)
        return counting

    def assignment(self, *_):
        factor, term = self.random.randint(2, 9), self.random.randint(1, 9)

        def run(line):
            self.x = (self.x * factor + term) % 97
            self.values.append((line, self.x))
        return self.counted(f"x = (x * {factor} + {term}) % 97;", run)

    def jump(self, _, jumps):
        word, divisor = self.random.choice(jumps * 3 + ["return"]), self.random.randint(3, 7)
        return self.counted(f"if (x % {divisor} == 0) {word};", lambda _: self.x % divisor == 0 and word)

    def choice(self, depth, jumps):
        arms = []
        head = self.counted("if (x & 2) {", lambda _: arms[0 if self.x & 2 else 1]())
        for closing in "} else {", "}":
            arms.append(self.block(depth, jumps))
            self.write(closing)
        return head

    def switch(self, depth, jumps):
        cases = []
        head = self.counted("switch (x % 3) {", lambda _: next(
            (jump != "break" and jump for jump in (case() for case in cases[self.x % 3:]) if jump), None))
        for label in "case 0:", "case 1:", "default:":
            self.write(label)
            cases.append(self.block(depth, [*jumps, "break"], 2))
        self.write("}")
        return head

    def loop(self, depth, _):
        rounds, name = self.random.randint(1, 4), f"i{len(self.lines)}"
        opening, closing = self.random.choice([
            (f"for (int {name} = 0; {name} < {rounds}; ++{name}) {{", "}"),
            (f"int {name} = 0; while ({name}++ < {rounds}) {{", "}"),
            (f"int {name} = 0; do {{", f"}} while (++{name} < {rounds});")])
        self.write("{ " + opening)
        body = self.block(depth, ["break", "continue"])
        self.write(closing + " }")
        return lambda: next((jump == "return" and jump for jump in (body() for _ in range(rounds))
                             if jump in ("break", "return")), None)

    def run(self, item):
        self.x, self.values = item, [(2, item)]
        self.body()
        return self.values


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=harness.full_only) for seed in range(3, 30))])
def test_random_control_flow(tmp_path, seed):
    program = Program(seed)
    values = [program.run(item) for item in range(ITEMS)][FOLLOWED]
    capture = following.capture(tmp_path, "\n".join(program.lines), ITEMS, 8)
    report = harness.replay(capture, "--lines", "--follow", FOLLOWED, "--no-bench", env=harness.on("intel"))
    assert {row["line"]: row["runs"] for row in report["lines"] if row["line"] in program.statements} == {
        line: program.runs[line] for line in program.statements}
    steps = report["results"][0]["values"]
    assert [(each["line"], each["value"]) for each in steps if each["variable"] == "x"] == values
