"""Kernels with one planted fault each, and where it shows.

Each is `kernel void k(global T* out, global const T* in, global int* count)` around a body in which `i` is the global
id. `in` holds random numbers, and `out` and `count` zeros.
"""

import dataclasses

import harness
from inspecting import python_on

APPLICATION = harness.PYOPENCL + """
source, options, dtype, items, local, is_unwritten = sys.argv[1:]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, source).build(options).k
upload = lambda data: cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
numbers = (numpy.random.default_rng(1).random(int(items)) * (1000 if dtype == "int32" else 1) + 1).astype(dtype)
out = cl.Buffer(context, 0, numbers.nbytes) if is_unwritten == "True" else upload(0 * numbers)
buffers = out, upload(numbers), upload(numpy.zeros(16, "int32"))
kernel(queue, (int(items),), (int(local),) if local != "None" else None, *buffers).wait()
"""


@dataclasses.dataclass
class Fault:
    cause: str
    body: str
    says: str = ""  # part of the evidence
    type: str = "int"
    items: int = 4096
    local: int | None = 64
    options: str = ""
    captured_on: str = "pocl"
    capture_flags: tuple = ()
    replayed_on: str = "intel"
    is_unwritten: bool = False  # the application leaves `out` undefined
    edit: tuple = ()  # what --source replaces, and with what
    miscompile: tuple = ()  # what the faulty driver replaces, and with what
    variables: dict = dataclasses.field(default_factory=dict)

    def source(self):
        return (f"kernel void k(global {self.type}* out, global const {self.type}* in, global int* count) {{\n"
                f"  int i = get_global_id(0), l = get_local_id(0);\n  {self.body}\n}}\n")

    def capture(self, folder):
        dtype = {"int": "int32", "float": "float32"}[self.type]
        harness.capture(folder / "capture", harness.PYTHON, "-c", APPLICATION, self.source(), self.options, dtype,
                        self.items, self.local, self.is_unwritten, flags=self.capture_flags,
                        env={**python_on(self.captured_on), "PYOPENCL_NO_CACHE": "1"})
        return folder / "capture"

    def replay_flags(self, folder):
        flags = ["--device", {"pocl": "portable", "faulty_intel": "faulty"}.get(self.replayed_on, self.replayed_on)]
        if self.cause == "approximate_math":
            flags += ["--rtol", "1e-5"]  # by default, what OpenCL allows is close
        if self.edit:
            assert self.edit[0] in self.body
            (folder / "edit.cl").write_text(self.source().replace(*self.edit))
            flags += ["--source", folder / "edit.cl"]
        return flags

    def environment(self):
        drivers = dict.fromkeys([self.replayed_on, self.captured_on])
        if self.miscompile:
            return harness.miscompiling(*self.miscompile, self.captured_on, driver=self.replayed_on)
        return {**harness.on(*drivers), **self.variables}


def miscompiled(body, pattern, becomes, **more):
    return Fault("optimizer", body, "-cl-opt-disable", miscompile=(pattern, becomes),
                 **{"replayed_on": "faulty", **more})


# Long enough for two threads to overlap.
BUSY = "uint h = in[i]; for (int n = 0; n < 100; ++n) h = h * 1664525u + 1013904223u >> 1;"
TILE = "local int tile[64];"

ZOO = {
    "append": Fault("nondeterministic", BUSY + "out[atomic_inc(count)] = h;", "only their order", items=65536),
    "tickets": Fault("nondeterministic", BUSY + "out[i] = atomic_inc(count) * 3 + h;", items=65536),
    "last_one_in": Fault("nondeterministic", BUSY + "out[i] = atomic_xchg(count, h);", items=65536),
    "compaction": Fault("nondeterministic", BUSY + "if (h & 4) out[atomic_inc(count)] = i;", "order", items=65536),

    "missing_barrier": Fault("race", TILE + "tile[l] = in[i];\n  out[i] = tile[(l + 1) % 64];", "tile[(l + 1) % 64]"),
    "sum_without_barriers": Fault("race", TILE + """tile[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 32; step > 0; step /= 2) if (l < step) tile[l] += tile[l + step];
  out[i] = tile[0];""", "tile[l] += tile[l + step]"),
    # The barrier loses updates also when the machine is too busy for two threads to overlap.
    "plain_counter": Fault("race", "global int* bin = count + in[i] % 16;\n  atomic_inc(bin);", "*bin = seen + 1",
                           edit=("atomic_inc(bin)", "int seen = *bin; barrier(CLK_LOCAL_MEM_FENCE); *bin = seen + 1")),
    "shift_in_place": Fault("race", "if (i > 0) out[i] = out[i - 1] + in[i];", "out[i - 1]"),
    "race_in_a_long_launch": Fault("race", TILE + BUSY + "tile[l] = h;\n  out[i] = tile[63 - l];", "tile[63 - l]",
                                   items=1 << 18),

    "wild_store": Fault("bad_access", "out[i] = in[i];", "1L << 40", replayed_on="pocl",
                        edit=("out[i]", "out[i + (1L << 40)]")),
    "read_before_the_start": Fault("bad_access", "out[i] = in[i - 64] + in[i];", "in[i - 64]"),
    "past_a_local_array": Fault("bad_access", TILE + """tile[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[63 - l];""", "tile[64 - l]", edit=("63 - l", "64 - l")),
    "past_a_private_array": Fault("bad_access", "int t[4] = {1, 2, 3, in[i]}; out[i] = t[in[i] % 4];", "t[in[i] % 6]",
                                  edit=("% 4", "% 6")),
    "one_too_far": Fault("bad_access", "out[i] = in[min(i + 1, 4095)];", "in[min(i + 1, 4096)]", edit=("4095", "4096")),

    "private_on_one_path": Fault("uninitialized", "int v; if (in[i] > 500) v = in[i] * 3; out[i] = v;", "v is read",
                                 captured_on="oclgrind"),
    "private_sum": Fault("uninitialized",
                         "int sum = 7; for (int n = 0; n < 4; ++n) sum += in[(i + n) % 4096]; out[i] = sum;",
                         "sum is read", edit=("sum = 7", "sum")),
    "half_a_tile": Fault("uninitialized", TILE + """if (l < 64) tile[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[63 - l];""", "before anything wrote it", edit=("l < 64", "l < 32")),
    "least_of_half_a_tile": Fault("uninitialized", """local float tile[64]; tile[l] = -in[i];
  barrier(CLK_LOCAL_MEM_FENCE); out[i] = fmin(tile[63 - l], -1.5f);""", "before anything wrote it", "float",
                                  edit=("tile[l] =", "if (l < 32) tile[l] =")),
    "adds_to_new_memory": Fault("uninitialized", "out[i] = in[i];", "is stored in out", is_unwritten=True,
                                capture_flags=("--poison",), edit=("out[i] =", "out[i] +=")),
    "told_to_oclgrind": Fault("uninitialized", "out[i] += in[i];", "is stored in out", is_unwritten=True,
                              replayed_on="oclgrind", variables={"OCLGRIND_UNINITIALIZED": "1"}),

    "division_by_zero": Fault("overflow", "out[i] = in[i] / (l & 1) + 1;", "divides by zero", items=256),

    "local_size": Fault("work_group_size", "out[i] = get_local_size(0);", "passes with --local", local=None,
                        captured_on="oclgrind"),
    "group_id": Fault("work_group_size", "out[i] = in[get_group_id(0)];", local=None, captured_on="oclgrind"),
    "first_of_each_group": Fault("work_group_size", "if (l == 0) atomic_add(count, in[i]);", local=None,
                                 captured_on="oclgrind"),
    "assumes_its_size": Fault("work_group_size", "out[i] = in[i] * (l + 1);", "--local 1", local=None,
                              captured_on="oclgrind"),

    "native_rsqrt": Fault("approximate_math", "out[i] = native_rsqrt(in[i]) + sqrt(in[i]);", "for native_rsqrt",
                          "float"),
    "one_of_two": Fault("approximate_math", "out[i] = native_recip(in[i]) + mad(in[i], 2.0f, 1.0f);",
                        "for native_recip", "float"),
    "half_exp": Fault("approximate_math", "out[i] = half_exp(in[i]);", "for half_exp", "float"),
    "approximate_capture": Fault("approximate_math", "out[i] = native_rsqrt(in[i]);", "captured one agree", "float",
                                 captured_on="intel", replayed_on="pocl"),
    "fast_math": Fault("approximate_math", "float big = in[i] * 1e8f; out[i] = (in[(i + 1) % 4096] + big) - big;",
                       "-cl-fast-relaxed-math", "float", options="-cl-fast-relaxed-math", captured_on="oclgrind"),
    "contraction": Fault("approximate_math", "volatile float a = in[i] * in[i], b = a; out[i] = b - a + 1e-6f;",
                         "contraction", "float", replayed_on="pocl", edit=("b - a", "in[i] * in[i] - a")),

    "stores_a_pointer": Fault("addresses", "out[i] = (size_t)(in + i) >> 4;", "out["),
    "hashes_a_pointer": Fault("addresses", "out[i] = in[((size_t)out >> 7) * 2654435761u % 4093];"),
    "distance": Fault("addresses", "count[0] = (size_t)in - (size_t)out;", "count[0]", items=64),
    "alignment": Fault("addresses", "out[i] = (size_t)out % 1048576;", replayed_on="pocl", captured_on="oclgrind"),

    "wrong_operator": miscompiled("out[i] = in[i] - i;", r"\] - i", "] + i"),
    "dropped_store": miscompiled("out[i] = in[i]; if (i % 7 == 0) out[i] = 5;", r"out\[i\] = 5", ""),
    "short_loop": miscompiled("for (int n = 0; n < 9; ++n) out[i] += in[i] >> n;", "n < 9", "n < 8", local=None),
    "dropped_barrier": miscompiled(TILE + "tile[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[63 - l];",
                                   r"barrier\(\w+\);", "for (int n = 0; n < 64; ++n) tile[n] = 0;"),
    "beside_native_functions": miscompiled("out[i] = native_sqrt(in[i]) * 0.5f;", r"0\.5f", "0.501f", type="float"),
    "wild_code": miscompiled("out[i] = in[i];", r"out\[i\]", "out[i + (1L << 40)]"),
    "into_new_memory": miscompiled("out[i] = in[i];", r"out\[i\] =", "if (i != 9) out[i] =", is_unwritten=True,
                                   replayed_on="faulty_intel"),
    "beside_counts_by_group": miscompiled("out[i] = in[i] - i; if (l == 0) count[get_group_id(0) % 16] = 1;", r"\] - i",
                                          "] + i",
                                          local=None, items=256),
    "beside_an_atomic_order": miscompiled(BUSY + "out[i] = in[i] - i; atomic_add(count, atomic_inc(count + 1) * h);",
                                          r"\] - i", "] + i", items=65536),
    "beside_masked_local_memory": miscompiled(TILE + """if (l < 32) tile[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
  int v = tile[l]; out[i] = (in[i] - i) + (v & (l < 32 ? -1 : 0));""", r"\] - i", "] + i"),
    "beside_a_guarded_division": miscompiled("out[i] = in[i] - i + (l ? 640 / l : 0);", r"\] - i", "] + i"),
    "compiler_crash": Fault("optimizer", "out[i] = rotate(in[i], 3); count[0] = i;", replayed_on="faulty",
                            variables={"FAULTY_CRASHES": "rotate"}),
    "compiler_crash_on_a_wrong_edit": Fault("optimizer", "out[i] = in[i];", "it builds with", replayed_on="faulty",
                                            variables={"FAULTY_CRASHES": "rotate"}, edit=("in[i]", "rotate(in[i], 3)")),

    # No one experiment puts these right, so no cause may be named.
    "wrong_edit": Fault("unknown", "out[i] = in[i] + 1;", "ruled out", edit=("+ 1", "+ 2"), local=None),
    "wrong_constant_beside_approximations": Fault("unknown", "out[i] = native_sqrt(in[i]) * 2.0f;", "approximate math",
                                                  "float",
                                                  edit=("2.0f", "2.01f")),
    "beside_a_harmless_race": Fault("unknown", "out[i] = in[i] - i;\n  if (i < 2) count[0] = i;",
                                    "not in the memory that is wrong",
                                    replayed_on="faulty", miscompile=(r"\] - i", "] + i")),
    "wrong_edit_beside_a_miscompile": Fault("unknown", "out[i] = in[i] - i; if (i == 0) count[0] = 1;",
                                            "with -cl-opt-disable, argument 'out' is right, but count[0] is not",
                                            replayed_on="faulty", miscompile=(r"\] - i", "] + i"), edit=("= 1", "= 2")),
    "syntax_error": Fault("unknown", "out[i] = in[i];", "the optimizer", edit=("in[i]", "in[i")),
    "other_vendor": Fault("unknown", "out[i] = 1;\n#ifdef cl_intel_subgroups\n  out[i] = 2;\n#endif", "the optimizer"),
}
