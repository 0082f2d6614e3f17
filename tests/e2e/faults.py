"""Kernels with one fault each, and their mended forms. Run as a script, it launches those that it is given.

A case is the body of a kernel, behind its helpers if there is a line of "--". «faulty|mended» gives the two forms.
A comment "//! kind variable" stands on the line of each expected finding, and "//! other" on a race's second line.
Each kernel runs as 4 groups of 16. `in` holds 0 to 63 and is read-only, `out` holds zeros, `blank` was never written,
`sink` is write-only, and all have 64 elements. `shared` has 16, and `picture` and `canvas` are 8 by 8.
"""

import re
import sys

PARAMETERS = {"in": "global const int* in", "out": "global int* out", "blank": "global int* blank",
              "sink": "global int* sink", "table": "constant int* table", "shared": "local int* shared", "n": "int n",
              "picture": "read_only image2d_t picture", "canvas": "write_only image2d_t canvas",
              "unaddressed": "sampler_t unaddressed", "alias": "global int* alias"}
LOCAL = "barrier(CLK_LOCAL_MEM_FENCE);"

CASES = {
    # Bad accesses.
    "past_the_end": "out[g] = in[«g + 1|g»]; //! bad_access in",
    "before_the_start": "out[g] = in[«g - 1|max(g - 1, 0)»]; //! bad_access in",
    "in_a_macro": "#define AT(p, i) (*((p) + (i)))\n--\nout[g] = AT(in, «2 *|» g); //! bad_access in",
    "in_a_helper": """static int get(global const int* p, int i) {
          return p[i]; //! bad_access in
        }
        inline global const int* row(global const int* p, int r) { return r ? p + 16 * r : p; }
        --
        out[g] = get(row(in, g / 16), l «+ 1|»);""",
    "moving_pointer": """global const int* p = l & 1 ? in : in + 1;
        int sum = 0;
        for (int i = 0; i < «n|n - 1»; ++i) sum += *p++; //! bad_access in
        out[g] = sum;""",
    "constant_argument": "out[g] = table[«g + 1|g»]; //! bad_access table",
    "constant_variable": "constant int weights[] = {1, 2, 3};\n--\nout[g] = weights[g % «4|3»]; //! bad_access weights",
    "local_argument": f"shared[l] = g; {LOCAL}\nout[g] = shared[«l + 1|15 - l»]; //! bad_access shared",
    "local_row": f"""local int tile[4][4];
        tile[l / 4][l % 4] = g; {LOCAL}
        out[g] = tile[0][l % «5|4»]; //! bad_access tile""",
    "private_array": "int own[4] = {1, 2, 3, 4};\nout[g] = own[in[g] % «5|4»]; //! bad_access own",
    "private_pointer": """int total(int* p, int count) {
          int sum = 0;
          while (count--) sum += p[count]; //! bad_access own
          return sum;
        }
        --
        int own[3] = {g, l, 1};
        out[g] = total(own, «4|3»);""",
    "array_in_a_struct": """typedef struct { int taps[3]; int rest; } Filter;
        --
        global const Filter* filters = (global const Filter*)in;
        out[g] = filters[l].taps[g % «4|3»]; //! bad_access filters.taps""",
    "pointer_in_a_struct": """typedef struct { global const int* data; int stride; } View;
        int at(const View* view, int i) {
          return view->data[i * view->stride]; //! bad_access in
        }
        --
        View view = {in, 1};
        out[g] = at(&view, g «+ 1|»);""",
    "misaligned": "out[g] = ((global const int2*)(in + «1|2»))[l].y; //! bad_access in",
    "read_only": "«((global int*)in)[g] = g|out[g] = in[g]»; //! bad_access in",
    "write_only": "sink[g] «+=|=» g; //! bad_access sink",
    "vload": "out[g] = vload4(l, in «+ 1|»).w; //! bad_access in",
    "vstore": "if (g < 22 «|- 1») vstore3((int3)(g), g, out); //! bad_access out",
    "halves": "out[g] = vload_half2(g «+ 1|», (global const half*)in).x; //! bad_access in",
    "atomic_index": "atomic_inc(out + l «+ 49|+ 48»); //! bad_access out",
    "second_result": """float parts[2] = {0, 0};
        out[g] = fract(in[g] / 4.0f, parts + l % «3|2») + parts[0]; //! bad_access parts""",
    "copy_too_long": """event_t done = async_work_group_copy(shared, in + 48 «+ 1|», 16, 0); //! bad_access in
        wait_group_events(1, &done);
        out[g] = g;""",
    "pixel_read": "out[g] = read_imagei(picture, (int2)(l «|/ 2», 0)).x; //! bad_access picture",
    "pixel_write": "write_imagei(canvas, (int2)(«g == 7 ? 8 : |»g % 8, g / 8), (int4)g); //! bad_access canvas",
    "pixel_sampled": """int sampled(read_only image2d_t from, sampler_t how, float x) {
          return read_imagei(from, how, (float2)(x, 0.5f)).x; //! bad_access from
        }
        constant sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
        --
        out[g] = sampled(picture, «unaddressed|clamped», (l + 1) / 2.0f);""",
    # Races.
    "no_barrier": f"shared[l] = g; //! race shared\n«|{LOCAL}»\nout[g] = shared[15 - l]; //! other",
    "barrier_ending_a_loop": f"""int sum = 0;
        for (int i = 0; i < n; i += 16) {{
          shared[l] = in[i + l]; //! race shared
          {LOCAL}
          sum += shared[15 - l]; //! other
          «|{LOCAL}»
        }}
        out[g] = sum;""",
    "all_read_then_one_writes": f"""local int flag;
        if (l == 0) flag = 1;
        {LOCAL}
        out[g] = flag; //! race flag
        barrier(«CLK_GLOBAL_MEM_FENCE|CLK_LOCAL_MEM_FENCE»);
        if (l == 0) flag = 2; //! other""",
    "wrong_fence": """out[g] = g; //! race out
        barrier(«CLK_LOCAL_MEM_FENCE|CLK_GLOBAL_MEM_FENCE»);
        sink[g] = out[g ^ 1]; //! other""",
    "between_groups": """out[g] = g; //! race out
        barrier(CLK_GLOBAL_MEM_FENCE);
        sink[g] = out[g ^ «16|8»]; //! other""",
    "two_values": "out[0] = «g|n»; //! race out",
    "lost_update": "«out[l] += g|atomic_add(out + l, g)»; //! race out",
    "atomic_and_plain": "atomic_inc(out); //! race out\nsink[g] = «out[0]|atomic_or(out, 0) * 0»; //! other",
    "zeroed_then_counted": f"""local int count;
        if (l == 0) count = 0; //! race count
        «|{LOCAL}»
        atomic_inc(&count); //! other
        {LOCAL}
        out[g] = count;""",
    "zeroed_by_one_group": """if (g == 0) out[0] = 0; //! race out
        barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_inc(out + «0|g / 16»); //! other""",
    "counted_then_read": f"""shared[l] = 0; {LOCAL}
        atomic_inc(shared); //! race shared
        barrier(«CLK_GLOBAL_MEM_FENCE|CLK_LOCAL_MEM_FENCE»);
        if (l == 0) out[g] = shared[0]; //! other""",
    "bytes_of_a_word": "((global uchar*)out)[g «/ 2|»] = g; //! race out",
    "lanes_of_a_vector": """global int4* quads = (global int4*)out;
        if (g == 0) quads[0].xz = (int2)(1, 2); //! race out
        if (g == 1) sink[0] = quads[0].«z|y»; //! other""",
    "struct_store": """struct pair { short a; int b; };
        --
        struct pair own = {1, «g|2»};
        if (l == 0) ((global struct pair*)out)[«0|g / 16»] = own; //! race out""",
    "aliased_arguments": "out[g] = alias[«(g + 1) % 64|g»] + 1; //! race out",
    "copy_before_barrier": f"""shared[l] = g; //! race shared
        «|{LOCAL}»
        event_t done = async_work_group_copy(out + g - l, shared, 16, 0); //! other
        wait_group_events(1, &done);""",
    # Divergence.
    "barrier_in_a_branch": f"out[g] = 1;\nif («l < 8|g < 32») {LOCAL} //! divergence",
    "barrier_that_the_first_skips": f"out[g] = 1;\nif («l > 3|n > 3») {LOCAL} //! divergence",
    "early_return": f"if (g >= «60|48») return;\n{LOCAL} //! divergence\nout[g] = 1;",
    "uneven_loop": f"for (int i = l; i < «40|48»; i += 16) {{\n{LOCAL} //! divergence\nout[g] += i;\n}}",
    "barrier_by_two_calls": f"""void meet(void) {{
          {LOCAL} //! divergence
        }}
        --
        if («l|n» & 1) {{ meet(); out[g] = 1; }} else {{ out[g] = 2; meet(); }}""",
    "barrier_in_another_round": f"""for (int i = 0; i < 2; ++i)
          if (i == («l|n» & 1)) {LOCAL} //! divergence
        out[g] = 1;""",
    "copy_by_some": """if («l < 8|n») {
          event_t done = async_work_group_copy(shared, in, 16, 0); wait_group_events(1, &done); //! divergence
        }
        out[g] = 1;""",
    "copy_never_awaited": """event_t done = async_work_group_copy(shared, in, 16, 0); //! divergence shared
        «|wait_group_events(1, &done);»
        out[g] = 1;""",
    "copy_of_each_own": """event_t done = async_work_group_copy(shared, in + «l|0», 16, 0); //! divergence
        wait_group_events(1, &done);
        out[g] = 1;""",
    # Uninitialised values.
    "sum": "int sum«| = 0»;\nfor (int i = 0; i < n; ++i) sum += in[i]; //! uninitialized sum\nout[g] = sum;",
    "one_path": "int x;\nif (l) x = 1;«| else x = 2;»\nout[g] = x; //! uninitialized x",
    "element": """int own[4];
        for (int i = 0; i < «3|4»; ++i) own[i] = i;
        int copy = own[l % 4]; //! uninitialized own
        if (copy > 1) out[g] = 1;""",
    "lane": "float4 v;\nv.xyz = (float3)(g);«| v.w = 1;»\nout[g] = dot(v, (float4)(1)); //! uninitialized v",
    "field": """typedef struct { int a, b; } Pair;
        int second(Pair given) {
          return given.b + 1; //! uninitialized given.b
        }
        --
        Pair one, two;
        one.a = g;«| one.b = l;»
        two = one;
        out[g] = second(two);""",
    "through_calls": """int twice(int x) { return 2 * x; }
        void maybe(int* to, int when) { if (when) *to = 1; }
        --
        int x;
        maybe(&x, «l|n»);
        out[g] = twice(x); //! uninitialized x""",
    "half_a_tile": f"""if (l < «8|16») shared[l] = l;
        {LOCAL}
        out[g] = 1 + shared[15 - l]; //! uninitialized shared""",
    "local_counter": f"""local int count;
        «|if (l == 0) count = 0;»
        {LOCAL}
        atomic_inc(&count); //! uninitialized count
        out[g] = 1;""",
    "unwritten_buffer": "blank[g] «+=|=» g; //! uninitialized blank",
    # Overflow.
    "product": "out[g] = «in[g]|(uint)in[g]» * 0x4000000; //! overflow",
    "negation": "out[g] = -(in[g] + «INT_MIN|INT_MIN + 1»); //! overflow",
    "long_sum": "«long|ulong» x = LONG_MAX - 5;\nx += l; //! overflow\nout[g] = x >> 60;",
    "vector_sum": "int2 v = (int2)(1, INT_MAX «|- 63») + in[g]; //! overflow\nout[g] = v.y;",
    "remainder": "out[g] = n % (uint)(in[g] «|+ 1»); //! overflow",
    "vector_quotient": """int2 by = (int2)(1, in[g]);
        int2 q = n / by; //! overflow
        out[g] = q.«y|x»;""",
}

# What looks like a fault, and is none.
CORRECT = {
    "copied_garbage": f"""typedef struct {{ char tag; int value; int spare; }} Item;
        --
        Item item;
        item.tag = 1; item.value = g;
        if (g < 5) ((global Item*)out)[g] = item;
        int unset, copy = unset;
        if (l < 8) shared[l] = l;
        {LOCAL}
        int seen = shared[l] * 3;
        sink[g] = l < 8 ? seen : blank[g];""",
    "masked_garbage": """float4 v; v.xy = (float2)(g, l);
        float4 twice = v * 2;
        uint packed; packed = (packed & ~0xffffu) | l; packed = (packed & ~0xffff0000u) | g << 16;
        out[g] = twice.x + twice.y + select(v, (float4)1, (int4)(0, 0, -1, -1)).w + packed;""",
    "one_value_by_all": "local int limit;\nlimit = n;\nout[0] = 7;\nsink[g] = limit;",
    "float_added_atomically": """volatile global int* total = out;
        int seen;
        do seen = *total; while (atomic_cmpxchg(total, seen, as_int(as_float(seen) + 1.0f)) != seen);""",
    "last_group_adds_up": """if (l == 0) {
          out[1 + g / 16] = g;
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          if (atomic_inc(out) == 3) sink[0] = out[1] + out[2] + out[3] + out[4];
        }""",
    "barrier_that_none_reaches": f"if (l < 8) {{\nif (n > 100) {LOCAL}\nout[g] = 1;\n}}",
    "rounds_told_through_local": f"""local int rounds;
        if (l == 0) rounds = 3;
        {LOCAL}
        while (rounds > 0) {{
          {LOCAL}
          if (l == 15) --rounds;
          out[g] += 1;
          {LOCAL}
        }}""",
    "pointers_that_stray": """global const int* end = in + n, *shifted = in - 8;
        int (*rows)[2], cells[2][2] = {{1, 2}, {3, g}};
        rows = cells;
        out[g] = end[-1] + shifted[8 + g] + rows[1][1] + *(global const int*)((size_t)in + 4 * g) + "abc"[l % 3];""",
    "odd_syntax": """typedef float4 __attribute__((aligned(4))) loose;
        struct open { int count; int items[1]; };
        enum mode { A, B };
        __attribute__((overloadable, const)) int pick(int x) { return x; }
        __attribute__((overloadable, const)) int pick(float x);
        __attribute__((overloadable, const)) int pick(float x) { return 2; }
        --
        #pragma OPENCL FP_CONTRACT OFF
        union { uint whole; struct { uchar low, high; }; } word = {.whole = in[g]};
        float4 spread = (float4)in[g], again = (float4)(in[l]), list = {1, 2, 3, in[0]};
        enum mode mode = l & 1 ? A : B;
        int sum = pick(in[g]) + pick(1.0f) + max(word.low, word.high) + sizeof in[g + 100];
        #pragma unroll 2
        for (int i = 0, own[2]; i < 2; own[i++] = 0) sum += ((global const struct open*)in)->items[i + 1];
        switch (mode) { case A: sum += (spread + again + list).wzyx.lo.y; break; default: goto end; }
        sum += ((global const loose*)(in + 1))[0].x > FLT_MIN, sum += isinf(INFINITY) + list[l & 3];
        end: out[g] = sum;""",
}


def text_of(case):
    return {**CASES, **CORRECT}[case.removesuffix("_mended")]


def source_of(case):
    """A case's name may end in _mended."""
    text = re.sub("«(.*?)\\|(.*?)»", r"\2" if case.endswith("_mended") else r"\1", text_of(case))
    helpers, _, body = text.rpartition("--\n")
    pragma = re.match(r"(\s*#pragma OPENCL.*\n)?", body)[0]
    body = body.removeprefix(pragma)
    parameters = ", ".join(PARAMETERS[name] for name in arguments_of(case))
    return (f"{helpers}kernel void k_{case}({parameters}) {{\n{pragma}"
            f"const int g = get_global_id(0), l = get_local_id(0);\n{body}\n}}\n")


def arguments_of(case):
    return [name for name in PARAMETERS if re.search(rf"\b{name}\b", text_of(case))]


def expected_in(case):
    """The kind, the variable, the line and a race's other line, of each finding."""
    if case.endswith("_mended"):
        return []
    marks = [(line.partition("//! ")[2].split(), number)
             for number, line in enumerate(source_of(case).split("\n"), 1) if "//! " in line]
    other = next((number for words, number in marks if words == ["other"]), None)
    return [(words[0], (words + [None])[1], number, (other or number) if words[0] == "race" else None)
            for words, number in marks if words != ["other"]]


def launch(cases):
    import numpy
    import pyopencl as cl
    cl._DEFAULT_INCLUDE_OPTIONS = []
    context = cl.create_some_context(False)
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags
    # Each is part of a larger one, so that an overrun harms nothing here.
    whole = []

    def buffer(access, values=None):
        whole.append(cl.Buffer(context, access, 3 * 1024))
        part = whole[-1].get_sub_region(1024, 256)
        if values is not None:
            cl.enqueue_copy(queue, part, values.astype("i4"))
        return part

    def image(access):
        pixels = numpy.arange(256, dtype="i4")
        return cl.Image(context, access | flags.COPY_HOST_PTR, cl.ImageFormat(cl.channel_order.RGBA,
                        cl.channel_type.SIGNED_INT32), (8, 8), hostbuf=pixels)

    for case in cases:
        out = buffer(flags.READ_WRITE, numpy.zeros(64))
        values = {"in": buffer(flags.READ_ONLY, numpy.arange(64)), "out": out, "alias": out, "n": numpy.int32(64),
                  "blank": buffer(flags.READ_WRITE), "sink": buffer(flags.WRITE_ONLY, numpy.zeros(64)),
                  "shared": cl.LocalMemory(64),
                  "table": buffer(flags.READ_ONLY, numpy.arange(64)), "picture": image(flags.READ_ONLY),
                  "canvas": image(flags.WRITE_ONLY),
                  "unaddressed": cl.Sampler(context, False, cl.addressing_mode.NONE, cl.filter_mode.NEAREST)}
        program = cl._cl._Program(context, source_of(case))
        program._build(b"-w", None)
        kernel = cl.Kernel(program, f"k_{case}")
        kernel(queue, (64,), (16,), *(values[name] for name in arguments_of(case))).wait()


if __name__ == "__main__":
    launch(sys.argv[1:])
