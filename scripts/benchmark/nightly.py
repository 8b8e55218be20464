"""Measures what `collect` adds to a test suite, and `blame` beside `merge`."""

import os
import shutil
import statistics
import subprocess
import threading
from pathlib import Path

from . import corpora, googletest
from .cases import CASES, inputs_of
from .measure import MIB, Command, Goals, Samples, built, print_row, print_table, remove

MAX_OVERHEAD = 0.10
MAX_SPOOL_SHARE = 0.05
MAX_BLAME_OVER_MERGE = 5


def size_below(directory: Path) -> int:
    """du fails when a file vanishes, but still prints the sum."""
    words = subprocess.run(["du", "-sb", directory], capture_output=True, check=False).stdout.split()
    return int(words[0]) if words else 0


def peak_size_while(command: Command, directory: Path, threads: int) -> int:
    running = threading.Thread(target=Samples().take, args=(command, threads))
    running.start()
    peak = 0
    while running.is_alive():
        peak = max(peak, size_below(directory))
        running.join(0.01)
    return peak


def measure_collect(scratch: Path, threads: int, runs: int, goals: Goals) -> None:
    """Runs the coverage corpus's tests, alone and under collect in turn."""
    program = corpora.program_of("coverage")
    tests = googletest.list_tests(program)
    (scratch / "tests").write_text("".join(f"--gtest_filter={test}\n" for test in tests))
    spool, store = scratch / "spool", scratch / "store"
    columns = "Tests at once", "Alone", "Under collect", "Added, median of pairs", "Written", "Peak of the store"
    print_table([*columns, *goals.titles("Goal")])
    for jobs in sorted({1, threads}):
        suite: Command = ["env", "-C", scratch, "xargs", "-a", "tests", "-n", "1", "-P", str(jobs), program]
        plain: Command = ["env", f"LLVM_PROFILE_FILE={spool}/%p.profraw", *suite]
        collecting: Command = [built("profuse"), "collect", f"--store={store}", "--", *suite]
        alone, under = Samples(), Samples()
        for _ in range(runs):
            alone.take(plain, threads)
            written = size_below(spool)
            shutil.rmtree(spool)
            os.sync()
            under.take(collecting, threads)
            shutil.rmtree(store)
        # Looking at the size takes time, so it has a run of its own.
        peak = peak_size_while(collecting, store, threads)
        merged = subprocess.check_output([built("profuse"), "show", store], text=True)
        if f"Files:   {len(tests)}\n" not in merged:
            raise SystemExit(f"the store does not have one profile for each test:\n{merged}")
        shutil.rmtree(store)
        added = statistics.median(b / a for a, b in zip(alone.seconds, under.seconds)) - 1
        times = f"{alone.median:.2f} s", f"{under.median:.2f} s", f"{added:+.1%}"
        verdict = goals.verdict(added < MAX_OVERHEAD and peak < MAX_SPOOL_SHARE * written)
        print_row(jobs, *times, f"{written // MIB} MiB", f"{peak // MIB} MiB, {peak / written:.1%}", *verdict)


def measure_blame(names: list[str], scratch: Path, threads: int, runs: int, goals: Goals) -> None:
    print_table(["Corpus", "merge", "blame", "Ratio", "Memory of merge", "Memory of blame", *goals.titles("Goal")])
    for name in names:
        inputs = f"{'--roots=' if CASES[name].is_tree else ''}{inputs_of(name)[0].parent}"
        arguments: Command = [*CASES[name].options(), "-o", scratch / "out", inputs]
        merge, blame = Samples(), Samples()
        for _ in range(runs):
            for samples, command in ((merge, "merge"), (blame, "blame")):
                samples.take([built("profuse"), command, *arguments], threads)
                remove(scratch / "out")
        ratio = blame.median / merge.median
        memory = (f"{samples.peak_bytes // MIB} MiB" for samples in (merge, blame))
        verdict = goals.verdict(ratio <= MAX_BLAME_OVER_MERGE)
        print_row(name, f"{merge.median:.2f} s", f"{blame.median:.2f} s", f"{ratio:.1f}", *memory, *verdict)
