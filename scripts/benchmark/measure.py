"""Whole-process wall time and peak memory."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def take(self, command: Command) -> None:
        # GNU time, because a child of this process would start with Python's own peak as its peak.
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            result = subprocess.run(
                ["/usr/bin/time", "-f", "%M", "-o", usage.name, *command],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                check=False,
            )
            self.seconds.append(time.perf_counter() - start)
            if result.returncode != 0:
                raise SystemExit(f"{command[0]} failed:\n{result.stderr.decode(errors='replace')}")
            self.peak_bytes = max(self.peak_bytes, int(usage.read()) * 1024)
