"""What happens with more files, more threads and less memory, and what that suggests for more cores."""

import functools
import hashlib
import json
import os
import resource
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from . import corpora
from .cases import CASES, TRUST, inputs_of
from .measure import MIB, Command, Goals, Samples, built, print_row, print_table

MAX_CPU_AT_64 = 1.3  # as a multiple of that at -j 2


def _evict(paths: Sequence[Path]) -> None:
    for path in paths:
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@dataclass
class Scaling:
    scratch: Path
    runs: int
    goals: Goals

    def _take(self, inputs: Sequence[Path], threads: int, options: Sequence[str], samples: Samples) -> None:
        listing, output = self.scratch / "list", self.scratch / "out"
        listing.write_text("".join(f"{path}\n" for path in inputs))
        output.unlink(missing_ok=True)
        command: Command = [built("profuse"), "merge", f"-j={threads}", "-o", output, "-f", listing, *options]
        samples.take(command, threads)

    def _merge(self, inputs: Sequence[Path], threads: int, options: Sequence[str] = (), runs: int = 0) -> Samples:
        self._take(inputs, threads, options, Samples())
        samples = Samples()
        for _ in range(runs or self.runs):
            self._take(inputs, threads, options, samples)
        return samples

    def _digest(self) -> bytes:
        with open(self.scratch / "out", "rb") as output:
            return hashlib.file_digest(output, "sha1").digest()

    def _check(self, what: str, figure: float, least: float = 0, most: float = float("inf")) -> None:
        goal = self.goals.titles(f"at least {least:g}" if least else f"at most {most:g}")
        print_row(what, f"{figure:.2f}", *goal, *self.goals.verdict(least <= figure <= most))

    def check_ten_times(self, names: Sequence[str]) -> None:
        print_table(("measure", "figure", *self.goals.titles("goal", "")))
        for name in names:
            once, tenfold = (self._merge(corpora.files(name) * times, 2, runs=3) for times in (1, 10))
            self._check(f"{name} ten times over: time, as a multiple", tenfold.median / once.median, most=11)
            self._check(f"{name} ten times over: memory, as a multiple", tenfold.peak_bytes / once.peak_bytes, most=1.1)

    def check_bounds(self) -> None:
        self.check_ten_times(("coverage", "fdata", "sample-extbinary"))
        one, two = (self._merge(corpora.files("coverage-zstd"), threads) for threads in (1, 2))
        self._check("coverage-zstd, one thread against two", one.median / two.median, least=1.8)

        small = self.scratch / "small.fdata"
        small.write_text("1 f 0 1 g 0 0 1\n")
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
        seconds = self._merge([small] * 100_000, 64, runs=1).median
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        merged = int((self.scratch / "out").read_text().split()[-1])
        self._check(f"small inputs merged with 256 descriptors, in {seconds:.1f} s", merged, least=100_000)

    def check_threads(self, names: Sequence[str]) -> None:
        """Threads beyond the processors seldom start, so what each one costs is measured by making them all run."""
        columns = "corpus", "`-j 2`", "`-j 64`", "all 64 running", "their memory", "in twice the memory of `-j 2`"
        print_table([*columns, *self.goals.titles("goal")])
        for name in names:
            merge = functools.partial(self._merge, inputs_of(name), options=CASES[name].options())
            two = merge(2)
            expected = self._digest()
            many = merge(64)
            digests = {self._digest()}
            with mock.patch.dict(os.environ, PROFUSE_PROCESSORS="64"):
                forced = merge(64)
                digests.add(self._digest())
                bounded = merge(64, options=[*CASES[name].options(), f"--max-memory={2 * two.peak_bytes}"], runs=1)
            if digests | {self._digest()} != {expected}:
                raise SystemExit(f"{name}: the output depends on the number of threads")
            print_row(
                name,
                f"{two.median_cpu:.2f} s, {two.peak_bytes / MIB:.0f} MiB",
                *(f"{samples.median_cpu / two.median_cpu:.2f}x" for samples in (many, forced)),
                f"{forced.peak_bytes / MIB:.0f} MiB",
                f"{bounded.median_cpu / two.median_cpu:.2f}x, {bounded.peak_bytes / MIB:.0f} MiB",
                *self.goals.verdict(many.median_cpu <= MAX_CPU_AT_64 * two.median_cpu),
            )

    def check_trust(self, names: Sequence[str]) -> None:
        for name in names:
            digests = set()
            for options in (list[str](), [TRUST]):
                self._take(inputs_of(name), 2, [*CASES[name].options(), *options], Samples())
                digests.add(self._digest())
            if len(digests) > 1:
                raise SystemExit(f"{name}: {TRUST} changes the output")
        inputs = corpora.files("coverage")
        for cache, least in (("cold", 3), ("warm", 2)):
            checked, trusted = Samples(), Samples()
            for _ in range(self.runs):
                for samples in (trusted, checked):
                    _evict(inputs if cache == "cold" else [])
                    self._take(inputs, 2, [TRUST] if samples is trusted else [], samples)
            what = f"coverage, {cache} cache: {checked.median:.2f} s against {trusted.median:.2f} s under `{TRUST}`"
            self._check(what, checked.median / trusted.median, least=least)

    def project(self, names: Sequence[str], cores: Sequence[int] = (16, 64, 256)) -> None:
        """Takes all but the work on files to gain nothing from more than two cores, and that work to divide evenly."""
        once = ("list", "first decode", "shard-merge", "emit", "write")
        print_table(("corpus", *once, "all files, CPU", *(f"projected, {count} cores" for count in cores)))
        trace = self.scratch / "trace"
        for name in names:
            self._merge(corpora.files(name), 2, [f"--trace={trace}"], runs=1)
            spans = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
            fixed = {span["name"]: span["dur"] / 1e3 for span in spans if span["name"] in once}
            decodes = sorted(span["dur"] / 1e3 for span in spans if span["name"] == "decode")
            fixed["first decode"] = decodes[-1]
            work = sum(span["dur"] / 1e3 for span in spans if span["name"] not in once) - sum(decodes[-2:])
            times = [*(fixed[stage] for stage in once), work, *(sum(fixed.values()) + work / count for count in cores)]
            print_row(name, *(f"{milliseconds:.0f} ms" for milliseconds in times))

    def run(self, names: Sequence[str]) -> None:
        self.check_bounds()
        self.check_trust(names)
        self.check_threads(names)
        self.project(("coverage", "coverage-zstd", "pgo"))
