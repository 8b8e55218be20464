"""Reads the heap section of an indexed profile, in MemProf version 3, apart from profuse's own reader."""

import functools
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

ALLOC_COUNT, TOTAL_SIZE = 1, 5
_WIDE_FIELDS = {2, 3, 4, 5, 10, 19, 20, 23, 27}

Stack = tuple[tuple[int, ...], ...]  # GUID, line offset, column and whether inline, innermost first
Site = tuple[int, Stack]  # the function whose record has it


@dataclass
class Heap:
    allocations: dict[Site, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))  # by field id
    calls: set[Site] = field(default_factory=set)


def read(path: Path) -> Heap:
    """Entries with one stack are added up."""
    data = path.read_bytes()
    (at,) = struct.unpack_from("<Q", data, 40)

    def take(layout: str) -> tuple[int, ...]:
        nonlocal at
        at += struct.calcsize("<" + layout)
        return struct.unpack_from("<" + layout, data, at - struct.calcsize("<" + layout))

    version, radix, items, buckets, field_count = take("5Q")
    if version != 3:
        raise ValueError(f"{path} has MemProf version {version}")
    schema = take(f"{field_count}Q")
    block_layout = "I" + "".join("Q" if each in _WIDE_FIELDS else "I" for each in schema)
    frames = list(struct.iter_unpack("<QIIB", data[at:radix]))
    words = struct.unpack(f"<{(items - radix) // 4}i", data[radix:items])

    @functools.cache
    def stack_at(index: int) -> Stack:
        stack = []
        for _ in range(words[index]):
            index += 1 - min(words[index + 1], 0)
            stack.append(frames[words[index]])
        return tuple(stack)

    heap = Heap()
    at = items
    (left,) = struct.unpack_from("<Q", data, buckets + 8)
    while left:
        for _ in range(take("H")[0]):
            left -= 1
            *_, function, allocations = take("5Q")
            for _ in range(allocations):
                index, *values = take(block_layout)
                heap.allocations[function, stack_at(index)].update(dict(zip(schema, values)))
            heap.calls.update((function, stack_at(index)) for index in take(f"{take('Q')[0]}I"))
    return heap


def differences(ours: Heap, theirs: Heap) -> list[str]:
    """llvm-profdata loses the call sites of later files, so we may have more; all else must be equal."""
    sites = ours.allocations.keys() | theirs.allocations.keys()
    unequal = [site for site in sites if ours.allocations.get(site) != theirs.allocations.get(site)]
    return [
        f"function {function:#x} differs at {stack[:2]}" for function, stack in [*unequal, *(theirs.calls - ours.calls)]
    ]


def lost_allocations(ours: Heap, theirs: Heap) -> list[str]:
    """For YAML inputs, of which llvm-profdata keeps only some: ours must have each site, with no smaller count."""
    return [
        f"function {function:#x} has fewer allocations at {stack[:2]}"
        for (function, stack), block in theirs.allocations.items()
        if ours.allocations[function, stack][ALLOC_COUNT] < block[ALLOC_COUNT]
    ]
