"""What happens with more files, more threads and less memory, and what that suggests for more cores."""

import json
import resource
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import corpora
from .measure import MIB, Command, Samples, built, print_row, print_table


@dataclass
class Scaling:
    scratch: Path
    runs: int
    missed: int = 0

    def _merge(self, inputs: Sequence[Path], threads: int, *options: str, runs: int | None = None) -> Samples:
        listing = self.scratch / "list"
        listing.write_text("".join(f"{path}\n" for path in inputs))
        command: Command = [
            built("profuse"),
            "merge",
            f"-j={threads}",
            "-o",
            self.scratch / "out",
            "-f",
            listing,
            *options,
        ]
        Samples().take(command, threads)
        samples = Samples()
        for _ in range(runs or self.runs):
            samples.take(command, threads)
        return samples

    def _check(self, what: str, figure: float, least: float = 0, most: float = float("inf")) -> None:
        is_met = least <= figure <= most
        self.missed += not is_met
        print_row(
            what,
            f"{figure:.2f}",
            f"at least {least:g}" if least else f"at most {most:g}",
            "met" if is_met else "missed",
        )

    def check_bounds(self) -> None:
        print_table(("measure", "figure", "goal", ""))
        for name in ("coverage", "fdata", "sample-extbinary"):
            once, tenfold = (self._merge(corpora.files(name) * times, 2, runs=3) for times in (1, 10))
            self._check(f"{name} ten times over: time, as a multiple", tenfold.median / once.median, most=11)
            self._check(f"{name} ten times over: memory, as a multiple", tenfold.peak_bytes / once.peak_bytes, most=1.1)
        bounded = self._merge(corpora.files("coverage"), 64, "--max-memory=512M", runs=3)
        self._check("coverage at `-j 64 --max-memory=512M`: MiB", bounded.peak_bytes / MIB, most=512)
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
        """Waits are summed over threads, and are inflated once there are more threads than processors."""
        print_table(("corpus", "threads", "CPU", "against `-j 2`", "memory", "waiting for locks", "for a first decode"))
        report = self.scratch / "report"
        for name in names:
            outputs = set()
            for threads in (2, 16, 64):
                samples = self._merge(corpora.files(name), threads, f"--report={report}")
                outputs.add((self.scratch / "out").read_bytes())
                if threads == 2:
                    base = samples.median_cpu
                waits = json.loads(report.read_text())["timings"]["waits"]
                self.missed += samples.median_cpu > 1.5 * base
                print_row(
                    name,
                    threads,
                    f"{samples.median_cpu:.2f} s",
                    f"{samples.median_cpu / base:.2f}x",
                    f"{samples.peak_bytes / MIB:.0f} MiB",
                    f"{waits['lock']:.3f} s",
                    f"{waits['first-decode']:.3f} s",
                )
            if len(outputs) > 1:
                raise SystemExit(f"{name}: the output depends on the number of threads")

    def project(self, names: Sequence[str], cores: Sequence[int] = (16, 64, 256)) -> None:
        """Takes all but the work on files to gain nothing from more than two cores, and that work to divide evenly."""
        once = ("list", "first decode", "shard-merge", "emit", "write")
        print_table(("corpus", *once, "all files, CPU", *(f"projected, {count} cores" for count in cores)))
        trace = self.scratch / "trace"
        for name in names:
            self._merge(corpora.files(name), 2, f"--trace={trace}", runs=1)
            spans = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
            fixed = {span["name"]: span["dur"] / 1e3 for span in spans if span["name"] in once}
            decodes = sorted(span["dur"] / 1e3 for span in spans if span["name"] == "decode")
            fixed["first decode"] = decodes[-1]
            work = sum(span["dur"] / 1e3 for span in spans if span["name"] not in once) - sum(decodes[-2:])
            times = [*(fixed[stage] for stage in once), work, *(sum(fixed.values()) + work / count for count in cores)]
            print_row(name, *(f"{milliseconds:.0f} ms" for milliseconds in times))

    def run(self) -> None:
        names = ("coverage", "coverage-zstd", "pgo")
        self.check_bounds()
        self.check_threads(names)
        self.project(names)
