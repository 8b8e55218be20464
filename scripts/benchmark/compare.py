"""Measures profuse, whichever peers are installed, and the floor, in one run, after checking the outputs.

Exits with 1 if the outputs disagree, and with 2 if something cannot be measured.
"""

import argparse
import dataclasses
import importlib.util
import json
import os
import platform
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path

from . import axes, chart, corpora, inspecting, nightly, peers
from .cases import CASES, Case, case_for_format, inputs_of
from .measure import Goals, built, print_table
from .scaling import Scaling


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="CORPUS",
        help=f"a directory of your own profiles, or any of {', '.join(CASES)} (default: all of those)",
    )
    parser.add_argument(
        "--generate",
        nargs=3,
        type=int,
        metavar=("FILES", "BINARIES", "FUNCTIONS"),
        help="a synthetic corpus: FILES raw profiles of BINARIES programs with FUNCTIONS each",
    )
    parser.add_argument("-j", "--threads", type=int, default=2, help="for the peer and the table (default: 2)")
    parser.add_argument("--sweep", action="store_true", help="also run on 1, 2, 4, ... threads, up to all processors")
    parser.add_argument("--scaling", action="store_true", help="also measure more files, more threads and less memory")
    axis_words = [*dict.fromkeys(axis.name for axis in axes.AXES), *axes.ALL]
    parser.add_argument(
        "--axes",
        nargs="*",
        choices=axis_words,
        metavar="WHICH",
        help=f"measure only growth along each axis, or along these axes and in these formats: {', '.join(axis_words)}",
    )
    parser.add_argument("--powers", type=int, default=3, help="of ten, over which --axes grows each (default: 3)")
    parser.add_argument("--collect", action="store_true", help="measure only what collect adds to a test suite")
    parser.add_argument("--blame", action="store_true", help="measure only blame beside merge, on the named corpora")
    parser.add_argument(
        "--inspect",
        nargs="*",
        choices=inspecting.CORPORA,
        metavar="CORPUS",
        help="measure only show, overlap and order, on any of %(choices)s (default: all)",
    )
    parser.add_argument("--runs", type=int, default=11, help="of profuse and the floor (default: 11)")
    parser.add_argument("--peer-runs", type=int, default=1, help="of the peer, or 0 (default: 1)")
    parser.add_argument(
        "--check-goals",
        action="store_true",
        help="also exit with 1 if a figure misses the developers' goal for it; the goals are set for two threads",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every sample here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write an SVG chart here")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES and not Path(name).is_dir()]:
        parser.error(f"{unknown[0]} is neither a corpus nor a directory")
    if options.blame and not set(options.names) <= set(CASES):
        parser.error("--blame takes only the corpora that have names")
    if min(options.threads, options.runs, options.powers, options.peer_runs + 1, *(options.generate or [])) < 1:
        parser.error("threads, runs and sizes must be at least 1")
    for output in (options.json, options.chart):
        if output and not output.parent.is_dir():
            parser.error(f"{output}: there is no directory {output.parent}")
    if options.chart and importlib.util.find_spec("matplotlib") is None:
        parser.error(f"--chart needs matplotlib, which {sys.executable} lacks")
    return options


def format_of(directory: str, paths: list[Path]) -> str:
    if not paths:
        raise RuntimeError(f"{directory} has no files")
    shown = subprocess.run([built("profuse"), "show", "--json", paths[0]], stdout=subprocess.PIPE, check=False)
    if shown.returncode != 0:
        raise RuntimeError(f"every file in {directory} must be a profile")
    return str(json.loads(shown.stdout)["format"])


def chosen_corpora(options: argparse.Namespace) -> Iterator[tuple[str, Case, list[Path]]]:
    for name in options.names or ([] if options.generate else CASES):
        if name in CASES:
            yield name, CASES[name], inputs_of(name)
            continue
        paths = sorted(path for path in Path(name).rglob("*") if path.is_file())
        if any(path.suffix == ".gcda" for path in paths):
            trees = sorted(path for path in Path(name).iterdir() if path.is_dir())
            if len(trees) < 2:
                raise RuntimeError(f"{name} must have a directory of .gcda files for each of several runs")
            yield name, dataclasses.replace(CASES["gcda-c"], min_speedup=None), trees
            continue
        yield name, case_for_format(format_of(name, paths)), paths
    if options.generate:
        files, binaries, functions = options.generate
        name = f"synthetic-{files}-{binaries}-{functions}"
        make = corpora.generate("raw-binaries", files, functions, f"binaries={binaries}")
        yield name, case_for_format("LLVM raw"), corpora.files(name, make)


def thread_counts(options: argparse.Namespace) -> list[int]:
    processors = len(os.sched_getaffinity(0))
    sweep = [*(1 << power for power in range(processors.bit_length())), processors] if options.sweep else []
    return list(dict.fromkeys([options.threads, *sweep]))


def measure_merges(options: argparse.Namespace, scratch: Path, goals: Goals) -> None:
    chosen = list(chosen_corpora(options))
    results = []
    print_table([*peers.COLUMNS, *goals.titles("goal")])
    for name, case, inputs in chosen:
        runs = options.runs, options.peer_runs
        results.append(peers.measure(name, case, inputs, thread_counts(options), runs, scratch))
        results[-1].print_row(goals)
    if options.sweep:
        print_table(peers.SWEEP_COLUMNS)
        for result in results:
            result.print_sweep()
    scaling = Scaling(scratch, options.runs, goals)
    growing = [name for name, case, _ in chosen if case.has_goal_at_ten_times]
    if growing and (options.check_goals or options.scaling):
        scaling.check_ten_times(growing)
    if options.scaling:
        scaling.run([name for name, case, _ in chosen if name in CASES and not (case.corpus or case.is_tree)])
    if options.json:
        host = {"system": platform.platform(), "processors": os.cpu_count()}
        options.json.write_text(json.dumps({"host": host, "results": list(map(dataclasses.asdict, results))}, indent=2))
    if options.chart:
        chart.draw(results, options.chart)


def measure(options: argparse.Namespace, scratch: Path, goals: Goals) -> None:
    method = scratch, options.threads, options.runs, goals
    if options.axes is not None:
        axes.measure(options.axes, options.powers, (options.runs, options.peer_runs), scratch, goals)
    elif options.inspect is not None:
        inspecting.measure(options.inspect or list(inspecting.CORPORA), *method)
    elif options.blame or options.collect:
        if options.blame:
            nightly.measure_blame(options.names or list(CASES), *method)
        if options.collect:
            nightly.measure_collect(*method)
    else:
        measure_merges(options, scratch, goals)


def main() -> int:
    options = parse_arguments()
    goals = Goals(options.check_goals)
    try:
        corpora.cache_directory().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=corpora.cache_directory()) as scratch:
            measure(options, Path(scratch), goals)
    except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 2
    except Exception:  # Python would exit with 1, which stands for outputs that disagree
        traceback.print_exc()
        return 2
    return int(goals.are_missed)


if __name__ == "__main__":
    sys.exit(main())
