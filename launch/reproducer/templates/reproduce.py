import hashlib
import os
import pathlib
import sys
import warnings
from typing import Any, NamedTuple, NoReturn, Optional, Sequence

import numpy as np
import pyopencl as cl

# The launch goes here.


# Thin wrappers around PyOpenCL.

EXIT_RIGHT, EXIT_WRONG, EXIT_TROUBLE, EXIT_UNVERIFIED = range(4)
EXACT, CLOSE, UNDECIDED, WRONG = range(4)


class Memory(NamedTuple):
    handle: Any = None
    region: tuple[int, ...] = ()  # of an image
    svm: Any = None
    captured_address: int = 0


class Field(NamedTuple):
    """`repeats` numbers in each element, `stride` bytes apart."""

    name: str
    kind: str
    size: int
    offset: int
    repeats: int
    stride: int
    # A number is right within atol + rtol * |expected|, or within `ulp` steps.
    rtol: float
    atol: float
    ulp: float
    # A larger error may be rounding, up to this share of the array's typical magnitude or the number's own.
    rounding: float
    measured: int  # in place of all that: it may differ only as allow_rounding says


context: Any = None
queue: Any = None
all_svm: list[Memory] = []
samplers: list[Any] = []  # a kernel does not keep its arguments alive
worst = EXACT
ignored = 0
any_order = False
unwritten = None
allowed_norm = -1.0
allowances: Any = None
is_captured_device = False


def stop(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def match_quality(device: Any, index: int, description: str, wanted: str) -> int:
    """How well `wanted` names the device, as clreplay has it; 0 if not at all."""
    if wanted.isdigit() and (int(wanted) == index or len(wanted) < 3):  # from three digits on, it may be a model
        return 6 * (int(wanted) == index)
    kinds = {"cpu": cl.device_type.CPU, "gpu": cl.device_type.GPU}
    if wanted in kinds:  # a simulator claims every type
        return int(device.type & (kinds["cpu"] | kinds["gpu"]) == kinds[wanted])
    texts = [description, device.name, device.platform.version, device.platform.name]
    found = [rank for rank, text in enumerate(texts, 1) if wanted in text.lower()]
    return 5 if wanted == device.name.lower() else max(found, default=0)


def open_device(captured_name: str) -> None:
    """Opens the device that the command line names; by default the captured one, or else the first."""
    global context, queue, is_captured_device
    os.chdir(pathlib.Path(__file__).resolve().parent)
    warnings.filterwarnings("ignore", "Pre-build attribute access|Non-empty compiler output")
    try:
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    except cl.Error:
        devices = []
    if not devices:
        stop(EXIT_TROUBLE, "there is no OpenCL device")
    names = [f"{device.name} ({device.platform.name}, {device.driver_version})" for device in devices]
    words = sys.argv[2:] if sys.argv[1:2] == ["--device"] and sys.argv[2:] else sys.argv[1:]
    wanted = words[0].removeprefix("--device=") if words else decoded(captured_name)
    qualities = [match_quality(device, index, names[index], wanted.lower()) for index, device in enumerate(devices)]
    if words[1:] or (words and not any(qualities)):
        print(*(f"{index}: {name}" for index, name in enumerate(names)), sep="\n", file=sys.stderr)
        stop(EXIT_TROUBLE,
             f"usage: {sys.argv[0]} [--device] [cpu, gpu, or the number or part of the name of one of these]")
    index = qualities.index(max(qualities))
    print("device:", names[index], flush=True)
    is_captured_device = devices[index].name == decoded(captured_name)
    context = cl.Context([devices[index]])
    queue = cl.CommandQueue(context)


def device_has(query: int) -> bool:
    try:
        return bool(queue.device.get_info(query))
    except cl.Error:
        return False


def decoded(literal: str) -> str:
    """main() writes text byte by byte."""
    return literal.encode("latin-1").decode(errors="replace")


def read_file(path: str) -> bytes:
    try:
        return pathlib.Path(path).read_bytes()
    except OSError as error:
        stop(EXIT_TROUBLE, f"cannot open {path}: {error.strerror}")


def program_from_source(path: str) -> Any:
    # PyOpenCL takes only text. A byte that is not UTF-8 means the same as its escape, in a literal or a comment.
    text = read_file(path).decode(errors="surrogateescape")
    program = cl.Program(context, text.translate({0xDC00 + byte: f"\\{byte:o}" for byte in range(128, 256)}))
    # Asking this makes the program now, so that PyOpenCL cannot take a binary from its cache instead.
    program.get_info(cl.program_info.NUM_DEVICES)
    return program


def program_from_spirv(path: str) -> Any:
    if not device_has(cl.device_info.IL_VERSION):
        stop(EXIT_UNVERIFIED, "this device takes no SPIR-V")
    return cl.Program(context, read_file(path))


def program_from_binary(path: str) -> Any:
    try:
        return cl.Program(context, [queue.device], [read_file(path)])
    except cl.Error:
        stop(EXIT_UNVERIFIED, f"this device does not take {path}")


def specialize(program: Any, constant: int, value: bytes) -> None:
    # The public wrapper does not pass this call on.
    program._get_prg().set_specialization_constant(constant, value)


def with_headers(folder: str, options: str) -> str:
    """Some drivers' caches go by the source and the options alone, so a macro changes whenever a header does."""
    if not os.path.isdir(folder):
        stop(EXIT_TROUBLE, f"cannot open {folder}")
    headers = [(str(path), read_file(str(path))) for path in sorted(pathlib.Path(folder).rglob("*")) if path.is_file()]
    return f"-I {folder} -DHEADERS_{hashlib.sha256(repr(headers).encode()).hexdigest()[:16]} {options}".rstrip()


def build_program(program: Any, options: str) -> None:
    program.build([decoded(options)])


def compile_program(program: Any, options: str) -> None:
    program.compile([decoded(options)])


def link_programs(programs: Sequence[Any], options: str) -> Any:
    return cl.link_program(context, programs, [decoded(options)])


def create_kernel(program: Any, name: str) -> Any:
    return cl.Kernel(program, decoded(name))


def launch(kernel: Any, offset: Optional[Sequence[int]], size: Sequence[int],
           local: Optional[Sequence[int]]) -> None:
    cl.enqueue_nd_range_kernel(queue, kernel, size, local, offset).wait()


def create_buffer(flags: int, size: int) -> Memory:
    return Memory(cl.Buffer(context, flags, size))


def create_sub_buffer(parent: Memory, flags: int, offset: int, size: int) -> Memory:
    return Memory(parent.handle.get_sub_region(offset, size, flags))


def create_image(beneath: Optional[Memory], flags: int, image_type: int, order: int, channel_type: int,
                 width: int, height: int, depth_or_layers: int, row_pitch: int) -> Memory:
    """`beneath` is the buffer whose pixels this image shares."""
    kinds = cl.mem_object_type
    region = (width, height, depth_or_layers)
    axes = {kinds.IMAGE1D_BUFFER: 1, kinds.IMAGE2D: 2}.get(image_type, 3)
    image = cl.Image(context, flags, cl.ImageFormat(order, channel_type), region[:axes],
                     is_array=image_type == kinds.IMAGE2D_ARRAY, buffer=beneath.handle if beneath else None)
    return Memory(image, region)


def create_svm(flags: int, size: int, alignment: int, captured_address: int) -> Memory:
    """From then on, pointers into the captured allocation are translated going in and coming out."""
    if not device_has(cl.device_info.SVM_CAPABILITIES):
        stop(EXIT_UNVERIFIED, "this device has no shared virtual memory")
    # No driver need grant an alignment beyond that of the largest type, so a larger one is made here.
    slack = alignment if alignment > 128 else 0
    room = cl.svm_empty(context, flags, size + slack, np.uint8, alignment=alignment - slack)
    svm = room[-room.ctypes.data % max(slack, 1):][:size]
    all_svm.append(Memory(svm=svm, captured_address=captured_address))
    return all_svm[-1]


def translate_pointers(data: bytearray, offset: int, going_in: bool) -> bytearray:
    """Rewrites each aligned word that points into an SVM allocation or just past it."""
    first = min(-offset % 8, len(data))
    words = np.frombuffer(data, np.uint64, (len(data) - first) // 8, first)
    original = words.copy()
    moves = [(memory.captured_address, memory.svm.ctypes.data, memory.svm.size) for memory in all_svm]
    # The end of one allocation may be the start of another, which then wins.
    for old, new, size in sorted(moves if going_in else [(new, old, size) for old, new, size in moves]):
        inside = original - np.uint64(old) <= np.uint64(size)
        words[inside] = original[inside] - np.uint64(old) + np.uint64(new)
    return data


def transfer(memory: Memory, offset: int, data: bytearray, going_in: bool) -> None:
    place: dict[str, Any] = {}
    target = memory.handle
    if memory.svm is not None:
        target = cl.SVM(memory.svm[offset:offset + len(data)])
    elif memory.region:
        place = {"origin": (0, 0, 0), "region": memory.region}
    else:
        place = {"dst_offset" if going_in else "src_offset": offset}
    cl.enqueue_copy(queue, *((target, data) if going_in else (data, target)), **place).wait()


def load(memory: Memory, offset: int, path: str) -> None:
    transfer(memory, offset, translate_pointers(bytearray(read_file(path)), offset, True), True)


def set_value(kernel: Any, index: int, value: Any) -> None:
    kernel.set_arg(index, translate_pointers(bytearray(memoryview(value)), 0, True))


def set_local(kernel: Any, index: int, size: int) -> None:
    kernel.set_arg(index, cl.LocalMemory(size))


def set_memory(kernel: Any, index: int, memory: Optional[Memory]) -> None:
    kernel.set_arg(index, memory.handle if memory else None)


def set_pointer(kernel: Any, index: int, memory: Memory, offset: int) -> None:
    kernel.set_arg(index, cl.SVM(memory.svm[offset:]))


def set_sampler(kernel: Any, index: int, normalized: int, addressing: int, filter_mode: int) -> None:
    samplers.append(cl.Sampler(context, bool(normalized), addressing, filter_mode))
    kernel.set_arg(index, samplers[-1])


def values_of(field: Field, data: Any, element_size: int) -> Any:
    shape, strides = (len(data) // element_size, field.repeats), (element_size, field.stride)
    return np.ndarray(shape, f"{field.kind}{field.size}", data, field.offset, strides)


class Column:
    """The values of one field, in every element of two arrays."""

    def __init__(self, field: Field, expected: Any, actual: Any, offsets: Any) -> None:
        self.field, self.expected, self.actual = field, expected.ravel(), actual.ravel()
        self.offsets = offsets.ravel()
        # 64-bit integers count as signed, as fixed point is.
        signed = f"i{field.size}"
        want, got = (values.view(signed if field.kind != "f" and field.size == 8 else values.dtype).astype(np.float64)
                     for values in (self.expected, self.actual))
        want_bits, got_bits = self.expected.view(signed), self.actual.view(signed)
        self.own = abs(want)
        self.error = self.steps = abs(got - want)
        if field.kind == "f":
            self.error = np.where(np.isfinite(want) & np.isfinite(got), self.error, np.inf)
            self.error[(want_bits == got_bits) | (np.isnan(want) & np.isnan(got))] = 0
            low, high = (bits & np.iinfo(signed).max for bits in (want_bits, got_bits))
            self.steps = np.where((want_bits < 0) == (got_bits < 0), abs(high - low), low.astype(np.float64) + high)
        elif field.size == 8 or (field.size == 4 and field.kind == "u"):
            self.error = self.steps = abs((got_bits - want_bits).astype(np.float64))

    def sizes(self, columns: Sequence["Column"]) -> tuple[float, float]:
        """The typical magnitude and the relative L2 error, over all numbers of this type."""
        alike = [column for column in columns if column.field[1:3] == self.field[1:3]]
        values = np.concatenate([column.own for column in alike]).astype(np.longdouble)
        squares = np.square(values[np.isfinite(values) & (values != 0)])
        errors = np.square(np.concatenate([column.error for column in alike]).astype(np.longdouble)).sum()
        typical = float(np.sqrt(squares.mean())) if squares.size else 0
        return typical, float(np.sqrt(errors / squares.sum())) if errors else 0

    def verdicts(self, typical: float) -> Any:
        field = self.field
        close = (self.error == 0) | (self.error <= field.atol + field.rtol * self.own) | (self.steps <= field.ulp)
        may_be_rounding = (self.error <= field.rounding * np.maximum(typical, self.own)) & (not any_order)
        return np.select([np.isinf(self.error), close, may_be_rounding], [WRONG, CLOSE, UNDECIDED], WRONG)


def is_usual_nan(values: Any) -> Any:
    full = 2 ** np.finfo(values.dtype).nmant - 1
    return np.isin(values.view(f"u{values.itemsize}") & full, np.array([full, full // 2 + 1], f"u{values.itemsize}"))


def measured_finding(alike: Sequence[Column], typical: float, relative_l2: float, unit: int) -> tuple[int, str]:
    """Of all fields of one type. A number may differ as far as clreplay saw rounding move it."""
    field = alike[0].field
    offsets, expected, actual, error, own = (np.concatenate([getattr(column, name) for column in alike])
                                             for name in ("offsets", "expected", "actual", "error", "own"))
    codes = np.zeros((offsets.size, 3), "u2") if allowances is None else allowances[offsets // unit]
    reach, noise, _ = np.where(codes == 0, 0, np.exp2((codes.astype(np.float64) - 32768) / 16)).T
    size, step, least_reach, is_data = np.fmax(typical, own), np.ones_like(own), 0, False
    is_fine = field.kind == "f" and field.size > 2
    if field.kind == "f":
        step = np.spacing(abs(expected)).astype(np.float64)
        least_reach = 64 * float(np.finfo(expected.dtype).eps) * own * is_fine
        is_data = (np.isnan(own) & (expected.view(f"u{field.size}") != actual.view(f"u{field.size}")) & (reach == 0)
                   & ~(is_usual_nan(expected) & is_usual_nan(actual)))
    differs, usual = (error > 0) & np.isfinite(error), np.maximum(noise, step)
    strays = is_data | np.isinf(error) | (differs & ((reach == 0) | (error > np.maximum(reach, least_reach))))
    chaotic = differs & (reach > np.maximum(0.02 * size, 4.5 * step))
    if 16 * (strays & chaotic).sum() <= chaotic.sum():
        strays &= ~chaotic
    still, bits = codes[:, 2].astype("u8") % 64, f"u{field.size}"
    low = ((actual.view(bits) - expected.view(bits)).astype("u8") << (64 - still) % 64).view("i8") * (still > 0)
    in_lowest_bits = differs & (low != 0) & (abs(low.astype(np.float64)) <= 2.0 ** 56)
    if 2 * in_lowest_bits.sum() > (differs & (low != 0)).sum():
        strays |= in_lowest_bits
    if strays.any():
        first = np.where(strays, offsets, offsets.max() + 1).argmin()
        column = next(column for column in alike if offsets[first] in column.offsets)
        index = (column.offsets == offsets[first]).argmax() // column.field.repeats
        return WRONG, (f"{strays.sum()} of {strays.size} values WRONG; first at [{index}]{column.field.name}: "
                       f"expected {expected[first]!s}, got {actual[first]!s}")
    # What a flipped branch or conversion accounts for is left out of the norm.
    counted = differs & (((error > reach) & ~chaotic) | ((error <= 16 * usual) & ((noise > 0) | is_fine)))
    errors, noises = (np.square(each[counted].astype(np.longdouble)).sum() for each in (error, usual))
    count = f"{differs.sum()} of {differs.size} values"
    if errors > 9 * noises:
        return WRONG, f"{count} WRONG, together {np.sqrt(errors / noises):.1f} times what rounding gives"
    is_large = error > np.maximum(step, 3.5e-4 * size * (field.kind == "f" or field.size == 8))
    vague = differs & is_large & (size > 0) & (np.maximum(3 * usual, error) > 0.1 * size)
    is_vague = 4 * vague.sum() > (np.isfinite(own) & (own != 0)).sum() or (vague.any() and relative_l2 > 0.1)
    return (UNDECIDED if is_vague else CLOSE), f"{count} UNDECIDED"


def findings(columns: Sequence[Column]) -> list[tuple[int, str]]:
    """Where rounding was not measured, an error past a number's tolerance, but small against its array, is undecided:
    a sum that cancels can carry that much rounding, and so can a bug."""
    found = []
    within_norm = True
    has_floats = any(column.field.kind == "f" for column in columns)
    for column in columns:
        typical, relative_l2 = column.sizes(columns)
        if column.field.measured:
            alike = [other for other in columns if other.field[1:3] == column.field[1:3]]
            unit = min(other.field.size for other in columns)
            own, line = measured_finding(alike, typical, relative_l2, unit) if column is alike[0] else (CLOSE, "")
            within_norm &= relative_l2 <= allowed_norm and own == CLOSE
            found += [(own, f"{line}; relative L2 error {relative_l2:.2g}")] * (own != CLOSE)
            continue
        verdicts = column.verdicts(typical)
        own = verdicts.max()
        # Beside floating-point numbers, integers must still be right.
        within_norm &= relative_l2 <= allowed_norm and (own == CLOSE or column.field.kind == "f" or not has_floats)
        if own == CLOSE:
            continue
        first = verdicts.argmax()
        word = "WRONG" if own == WRONG else "UNDECIDED"
        found.append((own, f"{(verdicts == own).sum()} of {verdicts.size} values {word}; "
                           f"first at [{first // column.field.repeats}]{column.field.name}: expected "
                           f"{column.expected[first]!s}, got {column.actual[first]!s}; "
                           f"relative L2 error {relative_l2:.2g}"))
    return [] if within_norm else found


def in_order(table: Sequence[Any]) -> list[Any]:
    """Sorts the elements of one array, which `table` has field by field."""
    order = np.lexsort([numbers for values in table for numbers in values.T][::-1])
    return [values[order] for values in table]


def check(what: str, memory: Memory, offset: int, path: str, element_size: int,
          fields: Sequence[Field], remark: str) -> None:
    """Compares memory with a file. Padding is not compared. `remark` is printed behind what is wrong."""
    global worst, any_order, allowed_norm, unwritten
    expected = read_file(path)
    actual = bytearray(len(expected))
    transfer(memory, offset, actual, False)
    translate_pointers(actual, offset, False)
    if unwritten is not None:
        marks, got = np.frombuffer(unwritten, np.uint8), np.frombuffer(actual, np.uint8)
        np.copyto(got, np.frombuffer(expected, np.uint8), where=(marks != 0) & ((marks != 3) | (got == 0)))
        unwritten = None
    whole = len(expected) // element_size * element_size
    found = []
    if expected[:whole] != actual[:whole]:
        want, got = ([values_of(field, data, element_size) for field in fields] for data in (expected, actual))
        offsets = [np.add.outer(np.arange(field.offset, whole, element_size), np.arange(field.repeats) * field.stride)
                   for field in fields]
        with np.errstate(all="ignore"):
            found = findings(list(map(Column, fields, want, got, offsets)))
            if found and any_order:
                found = findings(list(map(Column, fields, in_order(want), in_order(got), offsets)))
    if expected[whole:] != actual[whole:]:
        found.append((WRONG, "the bytes after the last element are WRONG"))
    for own, line in found:
        print(f"{what}: {line}{decoded(remark)}")
        worst = max(worst, own)
    if not found:
        print(f"{what}: {'exact' if expected == actual else 'close'}")
    any_order, allowed_norm = False, -1
    allow_rounding(None, None)


def allow_any_order() -> None:
    """For the next check alone."""
    global any_order
    any_order = True


def allow_norm(norm: float) -> None:
    """For the next check alone: a relative L2 error within `norm` passes the whole array."""
    global allowed_norm
    allowed_norm = norm


def allow_rounding(here: Optional[str], elsewhere: Optional[str]) -> None:
    """For the next check alone: what clreplay measured, for the captured device and for any other. For each step of the
    smallest field, a file has 3 times 16 bits: how far a number may be off, and its noise, as 0 or 32768 + 16 * log2;
    and how many of its lowest bits never moved."""
    global allowances
    path = here if is_captured_device else elsewhere
    allowances = np.frombuffer(read_file(path), "<u2").reshape(-1, 3) if path else None


def allow_unwritten(path: str) -> None:
    """For the next check alone. The file has a byte for each of the result's. Not 0: the capture did not show it being
    written. 1 and 2: it is blanked, and may be anything. 3: it may also stay zero."""
    global unwritten
    unwritten = read_file(path)


def ignore(what: str) -> None:
    global ignored
    print(f"{what}: ignored")
    ignored += 1


def unverified(reason: str) -> int:
    print("UNVERIFIED:", reason)
    return EXIT_UNVERIFIED


def verdict(doubt: Optional[str]) -> int:
    """With a `doubt`, a difference proves nothing."""
    if worst > CLOSE and doubt:
        return unverified(doubt)
    if worst == UNDECIDED:
        return unverified("this may be rounding or a fault; a tolerance in the fields settles it")
    if ignored:
        print(ignored, "ignored by rules")
    print("FAILED" if worst == WRONG else "PASSED")
    return EXIT_WRONG if worst == WRONG else EXIT_RIGHT
