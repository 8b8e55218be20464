"""One corpus beside its peer and the floor, at each of some thread counts."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .cases import ANY, Case
from .measure import MIB, Command, Goals, Samples, built, contents_of, files_of, print_row, remove

COLUMNS = ("corpus", "files", "size", "profuse", "peer", "floor", "peer / profuse", "profuse / floor")
SWEEP_COLUMNS = ("corpus", "threads", "profuse", "throughput", "the floor's")

# A peer that meets a cliff of its own must not take the host down, or all night.
PEER_LIMITS = (f"--data={os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE') // 2}", "--cpu=300")


@dataclass
class Result:
    name: str
    files: int
    stored_bytes: int
    threads: int  # at which the peer ran, and the goals are judged
    expanded_bytes: int = 0
    ours: dict[int, Samples] = field(default_factory=dict)  # by thread count
    floor: dict[int, Samples] = field(default_factory=dict)
    peer: Samples | None = None
    has_goal: bool = False
    missed: list[str] = field(default_factory=list)

    @property
    def speedup(self) -> float | None:
        return self.peer.median / self.ours[self.threads].median if self.peer else None

    @property
    def over_floor(self) -> float:
        return self.ours[self.threads].median / self.floor[self.threads].median

    def judge(self, case: Case) -> None:
        self.has_goal = bool(case.max_over_floor or (self.peer and (case.min_speedup or case.max_memory_share < ANY)))
        is_met = {}
        if case.min_speedup and self.speedup:
            is_met[f"under {case.min_speedup:g}x the peer"] = self.speedup >= case.min_speedup
        if case.max_over_floor:
            is_met[f"over {case.max_over_floor:g}x the floor"] = self.over_floor <= case.max_over_floor
        if not any(is_met.values()):
            self.missed += is_met
        if self.peer and self.ours[self.threads].peak_bytes > case.max_memory_share * self.peer.peak_bytes:
            self.missed.append(f"over {case.max_memory_share:g} of the peer's memory")

    def print_row(self, goals: Goals) -> None:
        ours = self.ours[self.threads]
        print_row(
            self.name,
            self.files,
            f"{self.stored_bytes / MIB:.{0 if self.stored_bytes > 10 * MIB else 2}f} MiB",
            f"{ours.median:.3f} s, {ours.peak_bytes / MIB:.0f} MiB",
            f"{self.peer.median:.2f} s, {self.peer.peak_bytes / MIB:.0f} MiB" if self.peer else "not run",
            f"{self.floor[self.threads].median:.3f} s",
            f"{self.speedup:.1f}x" if self.speedup else "",
            f"{self.over_floor:.2f}x",
            *goals.cells(not self.missed, "; ".join(self.missed) or ("met" if self.has_goal else "")),
        )

    def print_sweep(self) -> None:
        for count in sorted(self.ours):
            rates = (self.expanded_bytes / MIB / runs[count].median for runs in (self.ours, self.floor))
            print_row(self.name, count, f"{self.ours[count].median:.3f} s", *(f"{rate:.0f} MiB/s" for rate in rates))


def _files_in(inputs: list[Path]) -> list[Path]:
    return [file for path in inputs for file in files_of(path)]


def run_peer(case: Case, inputs: list[Path], output: Path, threads: int, runs: int) -> Samples | None:
    command = [*case.peer(inputs, output, threads), *case.options()]
    if runs == 0 or shutil.which(command[0]) is None:
        return None
    Samples().take([built("profuse_floor"), str(threads), "libdeflate", *_files_in(inputs)], threads)  # fills the cache
    samples = Samples()
    try:
        for _ in range(runs):
            samples.take(command, threads, PEER_LIMITS)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return None
    return samples


def _floor(inputs: list[Path], threads: int) -> Command:
    """Reads the files once, and inflates with whichever library is the faster on them."""
    libraries = ["libdeflate", "isal"] if inputs[0].suffix in (".gz", ".zip") else ["libdeflate"]
    commands: list[Command] = [[built("profuse_floor"), str(threads), library, *inputs] for library in libraries]
    return min(commands, key=lambda floor: min(Samples().take(floor, threads).take(floor, threads).seconds))


def measure(
    name: str, case: Case, inputs: list[Path], threads: Sequence[int], runs: tuple[int, int], scratch: Path
) -> Result:
    """The first of `threads` is the peer's. `runs` are ours and the peer's. Exits if any two outputs disagree."""
    files = _files_in(inputs)
    result = Result(name, len(files), sum(path.stat().st_size for path in files), threads[0])
    our_output, their_output, report = scratch / "ours", scratch / "theirs", scratch / "report"
    remove(our_output)
    remove(their_output)

    def ours(count: int) -> Command:
        options = [*case.options(), *case.own_options]
        return [built("profuse"), "merge", "-j", str(count), "-o", our_output, *options, *inputs]

    peer_inputs = case.peer_inputs() if case.peer_inputs else inputs
    result.peer = run_peer(case, peer_inputs, their_output, threads[0], runs[1])
    Samples().take([*ours(threads[0]), f"--report={report}"], threads[0])
    result.expanded_bytes = json.loads(report.read_text())["inputs"]["merged_bytes"]
    if result.peer and (differences := case.differences(our_output, their_output)):
        raise SystemExit(f"{name}: profuse and its peer disagree:\n" + "\n".join(differences[:10]))

    expected = contents_of(our_output)
    for count in threads:
        floor = _floor(files, count)
        for _ in range(runs[0]):  # in turn, so that a noisy neighbour slows both
            remove(our_output)
            result.ours.setdefault(count, Samples()).take(ours(count), count)
            result.floor.setdefault(count, Samples()).take(floor, count)
        if contents_of(our_output) != expected:
            raise SystemExit(f"{name}: the output on {count} threads differs")
    result.judge(case)
    return result
