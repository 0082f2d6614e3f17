"""clreplay, diff and the reproducers cut a launch's memory alike, and give it one verdict."""

import shutil

import numpy
import pytest

import forgery
import harness
from judge_vectors import CLOSE, DECLARATIONS, RULES, UNDECIDED, VECTORS
from judges import JUDGES, Trial, capture_script, export, run_reproducer
from replay_support import capture_kernels, only_result


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    """Each vector is an argument, which the kernel fills with its expected or its actual bytes."""
    folder = tmp_path_factory.mktemp("vectors")
    (folder / "pool").write_bytes(b"".join(each.expected.tobytes() + each.actual.tobytes()
                                           for each in VECTORS.values()))
    source = DECLARATIONS + """
        // No probe goes into a function that is declared so, which leaves the verdicts of a kernel without source.
        typedef global const uchar* Filling(global void*, global const uchar*, int);
        Filling fill;
        global const uchar* fill(global void* to, global const uchar* pool, int size) {
        #ifdef EDIT
          for (int i = 0; i < size; ++i) ((global uchar*)to)[i] = pool[size + i];
        #else
          for (int i = 0; i < size; ++i) ((global uchar*)to)[i] = pool[i];
        #endif
          return pool + 2 * size;
        }
        kernel void k(global const uchar* pool%s) {%s}""" % (
        "".join(f", global {each.type}* {name}" for name, each in VECTORS.items()),
        "".join(f"pool = fill({name}, pool, {each.expected.nbytes});" for name, each in VECTORS.items()))
    script = """
buffers = [upload(open(sys.argv[2], "rb").read()), *(upload(bytes(int(size))) for size in sys.argv[3:])]
kernel(queue, (1,), None, *buffers).wait()"""
    return Trial(folder, source, script, folder / "pool", *(each.expected.nbytes for each in VECTORS.values()))


@pytest.mark.parametrize("judge", JUDGES)
def test_the_shared_vectors(vectors, judge):
    (vectors.folder / "rules.toml").write_text(RULES)
    found = vectors.objections(judge, "--rules", vectors.folder / "rules.toml")
    assert set(found) == {name for name, each in VECTORS.items() if each.verdict != CLOSE}
    assert vectors.undecided == {name for name, each in VECTORS.items()
                                 if each.verdict == UNDECIDED and judge != "clreplay"}


# One allocation: 4 bytes, 3 points, `point`, 2 more points, `counts`, `values`.
SHARED = """
typedef struct { float x, y, z; } Point;
kernel void k(global Point* point, global int* counts, global float* values) {
  point[-1].y = values[1] = (values[0] + 1) / 3;
  counts[1] = 0x3f800000;
#ifdef EDIT
  point[-1].y = values[1] *= 1 + FLT_EPSILON;
  %s
#endif
}"""
ON_SVM = """
room = cl.fsvm_empty(queue.context, 64, numpy.int32, alignment=8)
room[:] = 0
kernel(queue, (1,), None, cl.SVM(room[10:]), cl.SVM(room[19:]), cl.SVM(room[32:])).wait()"""


@pytest.mark.parametrize("fault, names", [
    ("", [[]] * 4),
    ("++counts[1]; ((global int*)point)[-10] = 1; point[-3].x = 1;",
     [["counts", "allocation", "the memory before point"], ["counts", "bytes before point", "memory before point"],
      *[["counts", "other0", "other1"]] * 2])], ids=["rounding", "faults"])
def test_pointers_into_one_allocation_each_give_their_type(tmp_path, fault, names):
    trial = Trial(tmp_path, SHARED % fault, ON_SVM)
    found = [list(trial.objections(judge)) for judge in JUDGES]
    assert [["allocation" if name.startswith("allocation ") else name for name in each] for each in found] == names
    export(tmp_path / "original", "npy", tmp_path / "npy")
    assert numpy.load(tmp_path / "npy/other1.after.npy")["y"].tolist() == [0, 0, numpy.float32(1) / numpy.float32(3)]


def test_pointers_of_one_type_are_judged_apart_and_shown_whole(tmp_path):
    source = """kernel void k(global int* low, global int* middle, global int* high) {
                  high[0] = 1;
                #ifdef EDIT
                  high[0] = 2;
                #endif
                }"""
    trial = Trial(tmp_path, source, ON_SVM)
    assert [list(trial.objections(judge)) for judge in JUDGES] == [["high"]] * 4
    assert [each["first_changed"] for each in harness.inspect("show", tmp_path / "original", 0)["args"]] == [22, 13, 0]


def test_a_difference_in_memory_of_unknown_type_says_so(tmp_path):
    source = """#if !defined(__x86_64__) && !defined(__aarch64__)
                #error only for the driver's eyes
                #endif
                kernel void k(global float* x) {
                  x[0] = 1;
                #ifdef EDIT
                  x[0] += FLT_EPSILON;
                #endif
                }"""
    trial = Trial(tmp_path, source, "kernel(queue, (1,), None, x := upload(bytes(4))).wait()")
    for judge in JUDGES:
        said = trial.objections(judge)["arg0"]
        assert "compared as bytes" in said and "driver's eyes" in said


def test_a_kernel_that_only_prints_passes_nowhere(tmp_path):
    capture = capture_kernels(tmp_path, 'kernel void k() { printf("hello"); }', "k", items=1)
    result = only_result(capture, status=3)
    assert result["status"] == "unverified"
    for kind in "c", "python":
        export(capture, kind, tmp_path / kind)
        assert f"UNVERIFIED: {result['reason']}" in run_reproducer(kind, tmp_path / kind, status=3).stdout


def test_the_captured_alignment_is_kept(tmp_path):
    """No driver here grants an alignment so large that it could not be luck, so the record is rewritten."""
    source = """kernel void k(global int* x, global int* y, global int* z) {
                  x[0] = 1;
                #ifdef EDIT
                  x[0] += (size_t)(x - 10) % (1 << 20);
                #endif
                }"""
    trial = Trial(tmp_path, source, ON_SVM)
    capture = shutil.copytree(tmp_path / "original", tmp_path / "aligned")

    def align(kind, fields):
        if kind == "Memory":
            assert fields["alignment"] == 8
            fields["alignment"] = 1 << 20
    forgery.edit_tables(*capture.glob("processes/*/journal"), align)
    assert only_result(capture, "--source", trial.folder / "edited.cl")["status"] == "exact"
    for kind in "c", "python":
        export(capture, kind, tmp_path / kind)
        shutil.copy(tmp_path / "edited.cl", tmp_path / kind / "kernel.cl")
        assert "PASSED" in run_reproducer(kind, tmp_path / kind).stdout


def test_an_aligned_allocation_of_the_largest_size_still_fits(tmp_path):
    script = """
room = cl.csvm_empty(queue.context, queue.device.max_mem_alloc_size, numpy.uint8, alignment=64)
kernel(queue, (1,), None, cl.SVM(room)).wait()"""
    capture_script(tmp_path / "c", "kernel void k(global int* x) { x[0] = 1; }", script, POCL_MEMORY_LIMIT="1")
    assert harness.statuses(tmp_path / "c", env={**harness.on("pocl"), "POCL_MEMORY_LIMIT": "1"}) == ["exact"]
