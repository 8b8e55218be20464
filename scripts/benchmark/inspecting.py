"""Measures `show`, `overlap` and `order` beside llvm-profdata's, after checking that both print the same."""

import filecmp
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import corpora
from .instr_text import PROFDATA
from .measure import MIB, Command, Goals, Samples, built, print_row, print_table

MIN_SPEEDUP = 3
CORPORA = ("giant", "large-files", "many-binaries", "suite", "temporal")
SHOW = ("show", "--all-functions", "--counts")

Row = tuple[Command, str, list[Path]]  # the command, what its inputs are, and the inputs


def _merged(inputs: list[Path], output: Path) -> Path:
    subprocess.run([built("profuse"), "merge", "-o", output, *inputs], check=True, capture_output=True)
    return output


def _write_traces(profile: Path, output: Path) -> Path:
    """As many traces, and as long, as a merge keeps. Each starts much like the others, among the functions that ran."""
    ran = subprocess.check_output([built("profuse"), "show", "--covered", profile], text=True).split()[:30_000]
    rng = random.Random(0)
    traces = (sorted(range(len(ran)), key=lambda i: i * rng.random())[:10_000] for _ in range(100))
    lines = (f"1\n{','.join(ran[i] for i in trace)}\n" for trace in traces)
    output.write_text(":ir\n:temporal_prof_traces\n100\n100\n" + "".join(lines))
    return output


def _rows(name: str, files: list[Path], scratch: Path) -> Iterator[Row]:
    whole = _merged(files, scratch / "whole")
    if name == "temporal":
        yield ["order"], "merged", [whole]
        return
    yield SHOW, "merged", [whole]
    yield ["overlap"], "merged in halves", [_merged(files[half::2], scratch / f"half{half}") for half in (0, 1)]
    if name == "giant":
        yield SHOW, "one raw file", files[:1]
        yield ["overlap"], "two raw files", files[:2]
        yield ["order"], "merged, with traces", [_merged([whole, _write_traces(whole, scratch / "traces")], whole)]


def _check(arguments: Command, scratch: Path) -> None:
    for program, output in ((str(built("profuse")), "ours"), (PROFDATA, "theirs")):
        with open(scratch / output, "wb") as file:
            subprocess.run([program, *arguments], check=True, stdout=file)
    if not filecmp.cmp(scratch / "ours", scratch / "theirs", shallow=False):
        raise SystemExit(f"profuse and its peer disagree on: {' '.join(map(str, arguments))}")


def measure(names: list[str], scratch: Path, threads: int, runs: int, goals: Goals) -> None:
    print_table(["Command", "Corpus", "Size", "profuse", "Peer", "Peer / profuse", *goals.titles("Goal")])
    for name in names:
        for command, made, inputs in _rows(name, corpora.files(name), scratch):
            _check([*command, *inputs], scratch)
            ours, peer = Samples(), Samples()
            for _ in range(runs):
                ours.take([built("profuse"), *command, "-j", str(threads), *inputs], threads)
                peer.take([PROFDATA, *command, *inputs], threads)
            speedup = peer.median / ours.median
            size = f"{sum(path.stat().st_size for path in inputs) / MIB:.0f} MiB"
            times = (f"{each.median:.2f} s, {each.peak_bytes / MIB:.0f} MiB" for each in (ours, peer))
            verdict = goals.verdict(speedup >= MIN_SPEEDUP)
            print_row(f"`{command[0]}`", f"{name}, {made}", size, *times, f"{speedup:.1f}x", *verdict)
