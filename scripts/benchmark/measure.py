"""Whole-process wall time, processor time and peak memory."""

import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]
MIB = 1 << 20


def built(program: str) -> Path:
    return Path(os.environ.get("PROFUSE_BUILD", Path(__file__).parents[2] / "build/release")) / program


def files_of(path: Path) -> list[Path]:
    """A profile is one file, or a tree of them."""
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def contents_of(path: Path) -> dict[Path, bytes]:
    return {file.relative_to(path): file.read_bytes() for file in files_of(path)}


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def median_cpu(self) -> float:
        return statistics.median(self.cpu_seconds)

    def take(self, command: Command, threads: int, limits: Command = ()) -> "Samples":
        """Runs on at most `threads` processors, because some peers have no option for that. `limits` are prlimit's."""
        processors = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, processors[:threads])
        # GNU time, because a child of this process would start with Python's own peak as its peak.
        with tempfile.NamedTemporaryFile("r") as usage:
            timed: Command = ["prlimit", *limits, "/usr/bin/time", "-f", "%M", "-o", usage.name, *command]
            cpu_before = _cpu_of_children()
            start = time.perf_counter()
            result = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
            self.seconds.append(time.perf_counter() - start)
            os.sched_setaffinity(0, processors)
            if result.returncode != 0:
                raise RuntimeError(f"{command[0]} failed:\n{result.stderr.decode(errors='replace')[-2000:]}")
            peak = usage.read()
        self.peak_bytes = max(self.peak_bytes, int(peak) * 1024)
        self.cpu_seconds.append(_cpu_of_children() - cpu_before)
        return self


@dataclass
class Goals:
    """The figures that profuse's developers aim at. Tables mention them only if they are to be checked."""

    are_checked: bool = False
    are_missed: bool = False

    def titles(self, *titles: str) -> tuple[str, ...]:
        return titles if self.are_checked else ()

    def cells(self, is_met: bool, *cells: str) -> tuple[str, ...]:
        self.are_missed |= self.are_checked and not is_met
        return self.titles(*cells)

    def verdict(self, is_met: bool) -> tuple[str, ...]:
        return self.cells(is_met, "met" if is_met else "missed")


def print_table(columns: Sequence[str]) -> None:
    print()
    print_row(*columns)
    print_row(*("---" for _ in columns))


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)
