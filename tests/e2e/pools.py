"""The host's model of `growth pool`."""

import numpy

from harness import inspect, replay, statuses


def pool_after(launches, mib):
    words = numpy.zeros((mib << 20) // 4, "uint32")
    for index in range(launches):
        at = index * 5 * 1024 % words.size
        if index % 16 == 7:
            words[-1 - at] = index
        words[at:at + 1024] += 1
    return words


def assert_pool_is_whole(folder, launches, mib, scratch):
    assert inspect("check", folder)["intact"]
    assert statuses(folder) == ["exact"] * launches
    dump = scratch / "dump"
    replay(folder, "--no-bench", "--launches", launches - 1, "--dump", dump)
    assert numpy.array_equal(numpy.fromfile(dump / f"{launches - 1}/arg0.bin", "uint32"), pool_after(launches, mib))
