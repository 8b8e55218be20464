#!/usr/bin/env python3
"""Merges profiles on a Spark cluster, to the bytes that one `profuse merge` would give.

    spark-submit profuse_spark.py --output OUT [--report FILE] INPUT... [-- OPTION...]

The options are those of `profuse merge`, as --name or --name=value. The executors must see profuse, the inputs, and
any file that an option names, at the driver's absolute paths. Only partial merges cross the network.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

# These act on the result alone.
FINAL_OPTIONS = frozenset(
    """binary compress-all-sections convert-sample-profile-layout drop-profile-symbol-list extbinary
    extbinary-write-vtable-type-prof function gcov-version gen-partial-profile keep-hottest keep-vtable-symbols
    llvm-version max-skipped memprof-full-schema memprof-version min-function-count no-function prof-sym-list sparse
    split-layout temporal-profile-max-trace-length temporal-profile-trace-reservoir-size text use-md5 wrap-counts
    write-prev-version""".split()
)
# These choose inputs, which the driver does.
LISTING_OPTIONS = frozenset({"input-files", "f", "weighted-input", "shard"})
# These bound any merge.
LIMITS = frozenset({"num-threads", "j", "max-expanded-size", "max-memory", "max-nesting"})


def name_of(option: str) -> str:
    return option.lstrip("-").partition("=")[0]


@dataclass(frozen=True)
class Merger:
    """Each method is a function of its arguments alone, so a task that is tried again cannot count twice."""

    program: str
    options: Sequence[str]

    def _only(self, names: frozenset[str]) -> list[str]:
        return [option for option in self.options if name_of(option) in names]

    def _output_of(self, *arguments: str, stdin: bytes = b"") -> bytes:
        result = subprocess.run([self.program, "merge", *arguments], input=stdin, capture_output=True, check=False)
        said = result.stderr.decode(errors="replace")
        if result.returncode != 0:
            raise RuntimeError(f"profuse failed:\n{said}")
        print(said, end="", file=sys.stderr)
        return result.stdout

    def list_inputs(self, inputs: Sequence[str], outputs: Sequence[str]) -> list[bytes]:
        """As WEIGHT,PATH. An earlier result in an input directory is left out."""
        choice = self._only(LISTING_OPTIONS | {"include", "exclude"})
        lines = self._output_of("--dump-input-file-list", *choice, *outputs, "--", *inputs).splitlines()
        return [weight + b"," + os.path.abspath(path) for weight, _, path in (line.partition(b",") for line in lines)]

    def leaf(self, lines: Iterable[bytes]) -> list[bytes]:
        options = [option for option in self.options if name_of(option) not in FINAL_OPTIONS | LISTING_OPTIONS]
        # The last of a repeated option counts, so the caller's own mode wins.
        skipping = ["--failure-mode=all"] if self._only(frozenset({"max-skipped"})) else []
        return [self._output_of("--partial", *skipping, *options, "--input-files=-", stdin=b"\n".join(lines))]

    def join(self, first: bytes, second: bytes) -> bytes:
        with tempfile.NamedTemporaryFile() as file:
            file.write(first)
            file.flush()
            return self._output_of("--partial", *self._only(LIMITS), file.name, "-", stdin=second)

    def root(self, partial: bytes, outputs: Sequence[str]) -> int:
        options = self._only(FINAL_OPTIONS | LIMITS | {"discriminators", "failure-mode", "dry-run"})
        return subprocess.run([self.program, "merge", *options, *outputs, "-"], input=partial, check=False).returncode


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, a directory or an archive")
    parser.add_argument("-o", "--output", type=Path, required=True, help="on the driver")
    parser.add_argument("--report", type=Path, help="the JSON report, for all the inputs")
    parser.add_argument("--profuse", default="profuse", help="the program (default: the one on the path)")
    parser.add_argument("--partitions", type=int, help="how many partial merges (default: Spark's parallelism)")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    request, options = parser.parse_args(arguments[:end]), arguments[end + 1 :]
    if stray := [option for option in options if not option.startswith("-")]:
        parser.error(f"'{stray[0]}' is not an option: write --name or --name=value")

    from pyspark import SparkContext  # type: ignore[import]

    merger = Merger(request.profuse, options)
    outputs = [f"--output={request.output}", *([f"--report={request.report}"] if request.report else [])]
    try:
        lines = merger.list_inputs(request.inputs, outputs)
    except (OSError, RuntimeError) as error:
        raise SystemExit(str(error)) from error
    with SparkContext(appName="profuse") as spark:
        partial = (
            spark.parallelize(lines, request.partitions).mapPartitions(merger.leaf).treeReduce(merger.join, depth=3)
        )
    return merger.root(partial, outputs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
