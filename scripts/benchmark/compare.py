"""Measures profuse, its peer and the floor on each corpus, in one run, after checking the outputs.

Exits with 1 if the outputs disagree or a figure misses its goal.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import corpora
from .cases import CASES, Case
from .measure import Command, Samples

MIB = 1 << 20
COLUMNS = ("corpus", "files", "size", "profuse", "peer", "floor", "peer / profuse", "profuse / floor", "goal")


def measure(name: str, threads: int, runs: int, peer_runs: int, scratch: Path) -> tuple[Samples, Samples, Samples]:
    case = CASES[name]
    build = Path(os.environ["PROFUSE_BUILD"])
    inputs = corpora.files(name)
    our_output, their_output = scratch / "ours", scratch / "theirs"
    ours: Command = [build / "profuse", "merge", "-j", str(threads), "-o", our_output, *case.options(), *inputs]
    floor: Command = [build / "profuse_floor", str(threads), *inputs]
    peer_inputs = corpora.files(case.peer_corpus or name)
    peer = [*case.peer(peer_inputs, their_output, threads), *case.options()]

    our_samples, peer_samples, floor_samples = Samples(), Samples(), Samples()
    Samples().take([*floor[:2], *peer_inputs])  # fills the page cache
    for _ in range(peer_runs):
        peer_samples.take(peer)
    Samples().take(ours)
    if differences := case.differences(our_output, their_output):
        raise SystemExit(f"{name}: profuse and its peer disagree:\n" + "\n".join(differences[:10]))

    Samples().take(floor)
    for _ in range(runs):  # in turn, so that a noisy neighbour slows both
        our_samples.take(ours)
        floor_samples.take(floor)
    return our_samples, peer_samples, floor_samples


def missed_goals(case: Case, ours: Samples, peer: Samples, floor: Samples) -> list[str]:
    missed = []
    if case.least_speedup and peer.median / ours.median < case.least_speedup:
        missed.append(f"under {case.least_speedup:g}x the peer")
    if case.most_over_floor and ours.median / floor.median > case.most_over_floor:
        missed.append(f"over {case.most_over_floor:g}x the floor")
    if ours.peak_bytes > peer.peak_bytes:
        missed.append("more memory than the peer")
    return missed


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("-j", "--threads", type=int, default=2, help="for every tool (default: 2)")
    parser.add_argument("--runs", type=int, default=11, help="of profuse and the floor (default: 11)")
    parser.add_argument("--peer-runs", type=int, default=1, help="of the peer (default: 1)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES]:
        parser.error(f"no corpus is named {unknown[0]}")
    if min(options.threads, options.runs, options.peer_runs) < 1:
        parser.error("threads and runs must be at least 1")
    names = options.names or list(CASES)
    inputs = {name: corpora.files(name) for name in names}
    # Some peers have no option for threads.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    print_row(*COLUMNS)
    print_row(*("---" for _ in COLUMNS))
    status = 0
    for name in names:
        with tempfile.TemporaryDirectory(dir=corpora.cache_directory()) as scratch:
            ours, peer, floor = measure(name, options.threads, options.runs, options.peer_runs, Path(scratch))
        missed = missed_goals(CASES[name], ours, peer, floor)
        status |= bool(missed)
        print_row(
            name,
            len(inputs[name]),
            f"{sum(path.stat().st_size for path in inputs[name]) / MIB:.0f} MiB",
            f"{ours.median:.3f} s, {ours.peak_bytes / MIB:.0f} MiB",
            f"{peer.median:.2f} s, {peer.peak_bytes / MIB:.0f} MiB",
            f"{floor.median:.3f} s",
            f"{peer.median / ours.median:.1f}x",
            f"{ours.median / floor.median:.2f}x",
            "; ".join(missed) or "met",
        )
    return status


if __name__ == "__main__":
    sys.exit(main())
