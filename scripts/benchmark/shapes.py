"""Writes a job of a given shape in any format, for the axes to grow."""

import hashlib
import itertools
import struct
import subprocess
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .measure import Command, built

SHARED_FUNCTIONS = 20  # that all binaries have
DISTINCT_RUNS = 3  # of one binary; further files repeat them


@dataclass(frozen=True)
class Shape:
    files: int = 3
    binaries: int = 1
    functions: int = 200  # of each binary
    name_length: int = 60
    targets: int = 2  # that the first function calls, from one site
    contexts: int = 0  # in which the first function calls others
    depth: int = 1  # of inlining, or of a stack
    has_traces: bool = False
    threads: int = 2


@dataclass(frozen=True)
class Run:
    shape: Shape
    binary: int
    number: int

    def name(self, function: int) -> str:
        owner = 0 if function < SHARED_FUNCTIONS else self.binary
        return f"_ZN7program{owner}5Class{function}".ljust(self.shape.name_length - 2, "x") + "Ev"

    def count(self, function: int) -> int:
        """One function in ten differs from run to run. All are large, since profile_merger drops small ones."""
        return 1000 + function % 97 + (self.number if function % 10 == 0 else 0)

    def functions(self) -> Iterator[tuple[int, str, int]]:
        return ((i, self.name(i), self.count(i)) for i in range(self.shape.functions))

    def targets(self) -> range:
        return range(self.shape.functions - self.shape.targets, self.shape.functions)


def _uleb128(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _uleb128(number >> 7)


def _raw(run: Run) -> bytes:
    """Version 10 at IR level, with two counters a function. Under traces the first is the time of its first call."""
    size, has_traces = run.shape.functions, run.shape.has_traces
    names = [name.encode() for _, name, _ in run.functions()]
    records = b"".join(
        hashlib.md5(name).digest()[:8] + struct.pack("<Qq8xQ8xIH10x", 7, -48 * i, 0x1000 + 16 * i, 2, i == 0)
        for i, name in enumerate(names)
    )
    counters = b"".join(
        struct.pack("<QQ", (i + run.number) % size + 1 if has_traces else count, count if i % 10 == 0 else 0)
        if has_traces or i % 10 == 0
        else bytes(16)
        for i, _, count in run.functions()
    )
    texts = (b"\1".join(names[first : first + 100]) for first in range(0, size, 100))
    streams = ((len(text), zlib.compress(text, 1)) for text in texts)
    section = b"".join(_uleb128(length) + _uleb128(len(stream)) + stream for length, stream in streams)
    values = struct.pack("<4IB7x", 24 + 16 * run.shape.targets, 1, 0, 1, run.shape.targets)
    values += b"".join(struct.pack("<QQ", 0x1000 + 16 * i, run.count(i)) for i in run.targets())
    version = 10 | 1 << 56 | has_traces << 63
    header = struct.pack("<QQ8xQ8xQ24xQ40xQ", 0xFF6C70726F667281, version, size, 2 * size, len(section), 2)
    return header + records + counters + section + bytes(-len(section) % 8) + values


def _fdata(run: Run) -> bytes:
    branches = (f"1 {name} 8 1 {name} 1c 0 {count}\n" for _, name, count in run.functions())
    calls = (f"1 {run.name(0)} 4 1 {run.name(i)} 0 0 {run.count(i)}\n" for i in run.targets())
    return "".join(itertools.chain(calls, branches)).encode()


def _bolt_yaml(run: Run) -> bytes:
    def number(i: int) -> int:
        return 1 + i + (0 if i < SHARED_FUNCTIONS else run.binary * run.shape.functions)

    calls = ", ".join(f"{{ off: 0x4, fid: {number(i)}, cnt: {run.count(i)} }}" for i in run.targets())
    functions = "".join(
        f"  - name: {name}\n    fid: {number(i)}\n    hash: 0x7\n    exec: {count}\n    nblocks: 2\n    blocks:\n"
        f"      - bid: 0\n        insns: 3\n        succ: [ {{ bid: 1, cnt: {count} }} ]\n"
        + (f"        calls: [ {calls} ]\n" if i == 0 else "")
        for i, name, count in run.functions()
    )
    header = "---\nheader:\n  profile-version: 1\n  binary-name: app\n  profile-flags: [ lbr ]\n"
    return f"{header}functions:\n{functions}...\n".encode()


def _samples(run: Run) -> bytes:
    def body(i: int, count: int) -> str:
        calls = "".join(f" {run.name(k)}:{run.count(k)}" for k in run.targets()) if i == 0 else ""
        inlined = (f"{' ' * k}2: {run.name(k % 20)}:{count}\n {' ' * k}1: {count}\n" for k in range(1, depth))
        return f" 1: {count}{calls}\n" + "".join(inlined)

    depth, caller = run.shape.depth, run.name(0)
    if not run.shape.contexts:
        return "".join(f"{name}:{count * depth}:1\n{body(i, count)}" for i, name, count in run.functions()).encode()
    sites = [(i % 60_000, run.name(i), run.count(i)) for i in range(1, 1 + run.shape.contexts)]
    calls = "".join(f" {line}.{i // 60_000}: {count} {name}:{count}\n" for i, (line, name, count) in enumerate(sites))
    callees = (f"[{caller}:{s[0]}.{i // 60_000} @ {s[1]}]:{s[2]}:{s[2]}\n 1: {s[2]}\n" for i, s in enumerate(sites))
    return f"[{caller}]:{sum(count for _, _, count in sites)}:1\n{calls}{''.join(callees)}".encode()


def _heap_yaml(run: Run) -> bytes:
    def frame(name: str, line: int) -> str:
        return f"          - {{ Function: {name}, LineOffset: {line}, Column: 1, IsInlineFrame: false }}\n"

    def allocation(name: str, context: int, count: int) -> str:
        callers = "".join(frame(run.name(k % 20), context + k) for k in range(run.shape.depth))
        block = f"        MemInfoBlock: {{ AllocCount: {count}, TotalSize: {8 * count} }}\n"
        return f"      - Callstack:\n{frame(name, 1)}{callers}{block}"

    records = "".join(
        f"  - GUID: {name}\n    AllocSites:\n"
        + "".join(allocation(name, context, count) for context in range(1 + (run.shape.contexts if i == 0 else 0)))
        + "    CallSites: []\n"
        for i, name, count in run.functions()
    )
    return f"---\nHeapProfileRecords:\n{records}...\n".encode()


# What writes each format, and the options with which profuse converts that, if it must.
FORMATS: dict[str, tuple[Callable[[Run], bytes], list[str] | None]] = {
    "raw": (_raw, None),
    "indexed": (_raw, []),
    "memprof": (_heap_yaml, None),
    "fdata": (_fdata, None),
    "yaml": (_bolt_yaml, None),
    "sample-text": (_samples, None),
    "sample-extbinary": (_samples, ["--extbinary"]),
    "autofdo": (_samples, ["--gcov-version=1"]),
}


def write(name: str, shape: Shape, directory: Path) -> list[Path]:
    """Returns the inputs, among which a file may come several times."""
    make, options = FORMATS[name]
    paths = []
    for index in range(shape.files):
        number = index // shape.binaries % (shape.files if shape.has_traces else DISTINCT_RUNS)
        run = Run(shape, index % shape.binaries, number)
        paths.append(path := directory / f"{run.binary}-{run.number}")
        if path.exists():
            continue
        if options is None:
            path.write_bytes(make(run))
        else:
            command: Command = [built("profuse"), "merge", "-j1", *options, "-"]
            path.write_bytes(subprocess.run(command, input=make(run), stdout=subprocess.PIPE, check=True).stdout)
    return paths
