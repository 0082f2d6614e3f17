"""Makes edits of a kernel from clang's syntax tree. How an edit was made says whether it is a fault."""

import dataclasses
import json
import re
import shlex
import subprocess

import harness

CLANG = [harness.CLANG, "-x", "cl", "-target", "spir64", "-w"]
TRANSPARENT = ("ImplicitCastExpr", "ParenExpr")


@dataclasses.dataclass(frozen=True)
class Edit:
    kind: str
    is_fault: bool
    begin: int
    end: int
    text: str


def span_of(node):
    """None for what a macro of the language wrote."""
    begin, end = node["range"]["begin"], node["range"]["end"]
    return (begin["offset"], end["offset"] + end["tokLen"]) if "offset" in begin and "offset" in end else None


def nodes_in(node):
    yield node
    for child in node.get("inner", []):
        yield from nodes_in(child)


def bare(node):
    return bare(node["inner"][0]) if node["kind"] in TRANSPARENT else node


def is_float(node):
    types = node.get("type", {})
    return bool(re.match(r"(__private |const )*float", types.get("desugaredQualType", types.get("qualType", ""))))


def is_operation(node, *operators):
    return node["kind"] == "BinaryOperator" and node["opcode"] in operators


class Kernel:
    """One kernel, preprocessed, with the functions that it calls and without its program's other kernels."""

    def __init__(self, name, source, options):
        words = re.findall(r'-D\s*(?:"[^"]*"|\S)+|-cl-std=\S+', options)
        flags = ["-cl-std=CL1.2", *shlex.split(" ".join(words))]
        text = subprocess.run([*CLANG, *flags, "-cl-no-stdinc", "-E", "-P", "-"],
                              input=source.encode("ascii", "ignore"), capture_output=True, check=True).stdout
        tree = json.loads(subprocess.run([*CLANG, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-"], input=text,
                                         capture_output=True).stdout)
        functions = [node for node in tree["inner"] if node["kind"] == "FunctionDecl" and span_of(node)
                     and any(part["kind"] == "CompoundStmt" for part in node.get("inner", []))]
        self.reached = [function for function in functions if function["name"] == name]
        for function in self.reached:
            called = {node["referencedDecl"].get("name") for node in nodes_in(function) if "referencedDecl" in node}
            self.reached += [other for other in functions if other["name"] in called and other not in self.reached]
        self.text = text.decode()
        for function in functions:
            if function not in self.reached and any(part["kind"] == "OpenCLKernelAttr" for part in function["inner"]):
                begin, end = span_of(function)
                self.text = self.text[:begin] + " " * (end - begin) + self.text[end:]

    def edited(self, edit):
        return self.text[:edit.begin] + edit.text + self.text[edit.end:]

    def edits(self):
        found = set()
        for node in (node for function in self.reached for node in nodes_in(function)):
            operands = node.get("inner", [])
            if len(operands) != 2 or not all("range" in each and span_of(each) for each in [node, *operands]):
                continue
            begin, end = span_of(node)
            if re.search(r"\+\+|--|atom", self.text[begin:end]):
                continue
            for is_fault, make in (True, self.faults), (False, self.roundings):
                found |= {Edit(kind, is_fault, begin, end, text) for kind, text in make(node, *operands)}
        return sorted(found, key=dataclasses.astuple)

    def of(self, node):
        return "(" + self.text[slice(*span_of(node))] + ")"

    def faults(self, node, left, right):
        a, b = self.of(left), self.of(right)
        if is_operation(node, "+", "-") and is_float(node) and left["type"] == right["type"]:
            yield "a dropped term", a
            yield "a sign", f"({a} {'+' if node['opcode'] == '-' else '-'} {b})"
        if node["kind"] == "CompoundAssignOperator" and node["opcode"] in ("+=", "-=") and is_float(node):
            yield "a sign", f"{a} {'+=' if node['opcode'] == '-=' else '-='} {b}"
        if is_operation(node, "<", "<=") and not is_float(left):
            yield "a bound off by one", f"({a} + 1 {node['opcode']} {b})"
        if node["kind"] == "ArraySubscriptExpr":
            yield "a swapped index", f"{a}[{b} ^ 1]"

    def roundings(self, node, left, right):
        if not is_float(node):
            return
        a, b = self.of(left), self.of(right)
        if is_operation(node, "/") and is_float(right):
            yield "a reciprocal", f"({a} * (1.0f / {b}))"
        inner = bare(left)
        if not (is_operation(inner, "+", "-", "*") and is_float(inner) and all(map(span_of, inner["inner"]))):
            return
        x, y = map(self.of, inner["inner"])
        pair = inner["opcode"], node.get("opcode")
        if is_operation(node, "+", "-") and pair[0] in "+-":
            yield "a reordered sum", f"(({x} {pair[1]} {b}) {pair[0]} {y})"
            yield "a reordered sum", f"({x} + ({pair[0]}{y} {pair[1]} {b}))"
        if pair in [("*", "*"), ("*", "/")] and is_float(inner["inner"][1]):
            yield "a reordered product", f"({x} * ({y} {pair[1]} {b}))"
        if pair in [("+", "*"), ("-", "*")]:
            yield "a product multiplied out", f"({x} * {b} {pair[0]} {y} * {b})"
        if pair in [("*", "+"), ("*", "-")] and node["type"]["qualType"] in ("float", "real", "mixed"):
            yield "a fused operation", f"fma((float){x}, (float){y}, {pair[1]}(float){b})"
            yield "a fused operation", f"(fma((float){x}, (float){y}, 0.0f) {pair[1]} {b})"
