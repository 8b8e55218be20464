"""Grows one thing at a time over three powers of ten, in every format, and looks for cliffs and losses to the peer."""

import dataclasses
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cases, instr_text, memprof, peers, shapes
from .cases import Case
from .measure import MIB, Command, Goals, Samples, built, print_row, print_table
from .shapes import Shape

MAX_GROWTH = 12  # of the CPU time, for ten times the work
COLUMNS = ("axis", "format", "sizes", "CPU time", "worst step", "least peer / profuse", "most memory / peer's")

INSTR = ("raw", "indexed")
SAMPLES = ("sample-text", "sample-extbinary")
ALL = tuple(shapes.FORMATS)
BESIDES_HEAP = tuple(each for each in ALL if each != "memprof")


@dataclass(frozen=True)
class Axis:
    name: str
    formats: Sequence[str]
    smallest: int
    shape: Callable[[int], Shape]
    options: tuple[str, ...] = ()  # for both tools
    has_peer: bool = True


def _small_binaries(count: int) -> Shape:
    return Shape(files=count, binaries=count, functions=50)


AXES = (
    Axis("files", ALL, 10, lambda n: Shape(files=n)),
    Axis("functions", (*INSTR, "fdata"), 1000, lambda n: Shape(functions=n)),
    Axis("functions", ("memprof", "yaml", *SAMPLES, "autofdo"), 200, lambda n: Shape(functions=n)),
    Axis("binaries", BESIDES_HEAP, 10, _small_binaries),
    # llvm-profdata keeps the heap records of one file for each thread, so here it would do none of the work.
    Axis("binaries", ("memprof",), 10, _small_binaries, has_peer=False),
    Axis("name-length", BESIDES_HEAP, 50, lambda n: Shape(name_length=n)),
    # A site of one instrumentation profile holds 255 targets, so more take more binaries.
    Axis("targets", INSTR, 500, lambda n: Shape(files=n // 100, binaries=n // 100, functions=120, targets=100)),
    Axis("targets", ("fdata", "yaml", *SAMPLES, "autofdo"), 50, lambda n: Shape(functions=n, targets=n)),
    Axis("contexts", ("memprof", *SAMPLES), 100, lambda n: Shape(contexts=n)),
    Axis("nested-contexts", SAMPLES, 100, lambda n: Shape(contexts=n), ("--convert-sample-profile-layout=nest",)),
    # Text is left out, because its indentation grows with the square of the depth.
    Axis("depth", ("memprof", "sample-extbinary", "autofdo"), 1, lambda n: Shape(functions=50, depth=n)),
    Axis("traces", ("raw",), 2, lambda n: Shape(files=n, functions=2000, has_traces=True)),
    Axis("threads", ALL, 1, lambda n: Shape(files=200, functions=2000, threads=n)),
)


def _same_counts_beside_traces(ours: Path, theirs: Path) -> list[str]:
    """Each tool draws a sample of its own."""
    return instr_text.text_differences(*(instr_text.text_of(path).partition("\n\n")[2] for path in (ours, theirs)))


def _case(name: str, shape: Shape) -> Case:
    formats = {"fdata": "BOLT fdata", "yaml": "BOLT YAML", "autofdo": "GCC AutoFDO"}
    case = cases.case_for_format("LLVM sample" if name in SAMPLES else formats.get(name, "LLVM"))
    if name == "memprof":
        return dataclasses.replace(case, differences=lambda *both: memprof.lost_allocations(*map(memprof.read, both)))
    return dataclasses.replace(case, differences=_same_counts_beside_traces) if shape.has_traces else case


def _measure(axis: Axis, name: str, size: int, runs: tuple[int, int], scratch: Path) -> tuple[Samples, Samples | None]:
    shape = axis.shape(size)
    directory = scratch / "axis"
    directory.mkdir()
    inputs = shapes.write(name, shape, directory)
    case = dataclasses.replace(_case(name, shape), options=lambda: list(axis.options))
    our_output, their_output = directory / "ours", directory / "theirs"
    command: Command = [built("profuse"), "merge", f"-j={shape.threads}", "-o", our_output, *axis.options, *inputs]
    subprocess.run(["sync", "-f", directory], check=True)
    ours = Samples()
    for _ in range(runs[0]):
        our_output.unlink(missing_ok=True)
        ours.take(command, shape.threads)
    peer = peers.run_peer(case, inputs, their_output, shape.threads, runs[1] if axis.has_peer else 0)
    if peer and (differences := case.differences(our_output, their_output)):
        raise SystemExit(f"{axis.name}, {name}, {size}: profuse and its peer disagree:\n" + "\n".join(differences[:10]))
    shutil.rmtree(directory)
    return ours, peer


def _print_axis(axis: Axis, name: str, points: dict[int, tuple[Samples, Samples | None]], goals: Goals) -> None:
    cpu = [ours.median_cpu for ours, _ in points.values()]
    step = max(after / before for before, after in zip(cpu, cpu[1:]))
    faults = [f"a step of over {MAX_GROWTH}x"] if step > MAX_GROWTH else []
    pairs = {size: (ours, peer) for size, (ours, peer) in points.items() if peer}
    later = {size: (ours.median - peer.median) * 1000 for size, (ours, peer) in pairs.items()}
    more = {size: (ours.peak_bytes - peer.peak_bytes) / MIB for size, (ours, peer) in pairs.items()}
    for word, unit, excesses in (("slower", "ms", later), ("larger", "MiB", more)):
        if losses := [f"{excess:.0f} {unit} at {size}" for size, excess in excesses.items() if excess > 0]:
            faults.append(f"{word} by {', '.join(losses)}")
    verdict = "; ".join(faults) or ("met" if len(pairs) == len(points) else "met where the peer ran")
    print_row(
        axis.name,
        name,
        f"{min(points)} to {max(points)}",
        ", ".join(f"{seconds:.3f}" for seconds in cpu) + " s",
        f"{step:.1f}x",
        f"{min(peer.median / ours.median for ours, peer in pairs.values()):.1f}x" if pairs else "not run",
        f"{max(ours.peak_bytes / peer.peak_bytes for ours, peer in pairs.values()):.2f}" if pairs else "",
        *goals.cells(not faults, verdict),
    )


def measure(chosen: Sequence[str], powers: int, runs: tuple[int, int], scratch: Path, goals: Goals) -> None:
    """`chosen` are axes and formats; where it has none of either, all count."""
    axes = set(chosen) - set(ALL) or {axis.name for axis in AXES}
    formats = set(chosen) & set(ALL) or set(ALL)
    sys.setrecursionlimit(20_000)  # for comparing the deepest call trees
    print_table([*COLUMNS, *goals.titles("goal")])
    for axis in AXES:
        for name in (each for each in axis.formats if axis.name in axes and each in formats):
            sizes = (axis.smallest * 10**power for power in range(powers + 1))
            _print_axis(axis, name, {size: _measure(axis, name, size, runs, scratch) for size in sizes}, goals)
