#!/usr/bin/env python3
"""Merges profiles on a Spark cluster, to the bytes that one `profuse merge` would give.

    spark-submit profuse_spark.py --output OUT [--report FILE] INPUT... [-- OPTION...]

The options are those of `profuse merge`, as --name or --name=value. The executors must see profuse, the inputs, and
any file that an option names, at the driver's absolute paths. Only partial merges cross the network.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

# These act on the result alone.
FINAL_OPTIONS = frozenset(
    """allow-changed-sources as-of binary compress-all-sections convert-sample-profile-layout current
    discriminators drop-profile-symbol-list enable-name-compression exclude-source extbinary
    extbinary-write-vtable-type-prof fail-under-branches fail-under-conditions fail-under-functions
    fail-under-lines forget-test-names fs-discriminator-pass function gcov-version gen-partial-profile
    generate-merged-base-profiles half-life include-source instr-prof-cold-threshold keep-hottest
    keep-vtable-symbols lcov-version llvm-version max-skipped memprof-full-schema memprof-version
    min-function-count no-function output-size-limit prof-sym-list profile-summary-cold-count
    profile-summary-contextless profile-summary-cutoff-cold profile-summary-cutoff-hot
    profile-summary-hot-count sample-frame-depth-for-cold-context sample-merge-cold-context
    sample-trim-cold-context sparse split-layout suppl-min-size-threshold supplement-instr-with-sample
    temporal-profile-max-trace-length temporal-profile-trace-reservoir-size text use-md5 window wrap-counts
    write-prev-version zero-counter-threshold""".split()
)
# These choose inputs, which the driver does.
LISTING_OPTIONS = frozenset({"input-files", "f", "weighted-input", "roots", "shard"})
# These bound any merge.
LIMITS = frozenset({"num-threads", "j", "max-expanded-size", "max-memory", "max-name-length", "max-nesting"})

# No record of Spark's and no task's result may pass 2 GiB, so a partial merge travels in chunks. PySpark puts up to a
# thousand of them in one record of a shuffle.
CHUNK_SIZE = 64_000
RESULT_SIZE = 1000 * CHUNK_SIZE
FAN_IN = 16
# The least that Spark sets aside for an executor's other processes.
MIN_MEMORY = 384 << 20

# ((number of the partial merge, offset in it), bytes)
Chunk = tuple[tuple[int, int], bytes]


def name_of(option: str) -> str:
    return "j" if re.fullmatch(r"-j\d+", option) else option.lstrip("-").partition("=")[0]


def absolute(path: bytes) -> bytes:
    """Keeps the /./ that ends the root of a .gcda file."""
    root, mark, rest = path.rpartition(b"/./")
    return os.path.abspath(root + b"/") + mark + rest if mark else os.path.abspath(path)


def bytes_of(size: str) -> int:
    """One of Spark's memory settings, which is in MiB unless it has a unit."""
    number, unit = re.findall(r"(\d+)([bkmgtp]?)", size.lower())[0]
    return int(number) << 10 * "bkmgtp".index(unit or "m")


def task_limits(settings: Mapping[str, str]) -> list[str]:
    """The cores of a task, and its share of the memory that its executor has outside the Java heap."""
    cpus = int(settings.get("spark.task.cpus", 1))
    has_one_core = settings.get("spark.master", "").startswith(("yarn", "k8s"))
    cores = int(settings.get("spark.executor.cores", 1 if has_one_core else len(os.sched_getaffinity(0))))
    factor = settings.get("spark.executor.memoryOverheadFactor", settings.get("spark.kubernetes.memoryOverheadFactor"))
    overhead = int(bytes_of(settings.get("spark.executor.memory", "1g")) * float(factor or 0.1))
    stated = settings.get("spark.executor.pyspark.memory", settings.get("spark.executor.memoryOverhead"))
    share = (bytes_of(stated) if stated else overhead) // max(cores // cpus, 1)
    return [f"--num-threads={cpus}", f"--max-memory={max(share, MIN_MEMORY) >> 20}M"]


def scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """On the disk that Spark spills to, since /tmp may be memory."""
    return tempfile.TemporaryDirectory(dir=os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None)


def assemble(chunks: Iterable[Chunk], directory: str) -> list[Path]:
    """Writes a file for each partial merge. The chunks may come in any order."""
    paths = set()
    for (number, offset), data in chunks:
        path = Path(directory, f"{number}.partial")
        with path.open("r+b" if path in paths else "wb") as file:
            file.seek(offset)
            file.write(data)
        paths.add(path)
    return sorted(paths)


@dataclass(frozen=True)
class Merger:
    """Each method is a function of its arguments alone, so a task that is tried again cannot count twice."""

    program: str
    options: Sequence[str]
    settings: Mapping[str, str] = field(default_factory=dict)

    def _only(self, names: frozenset[str]) -> list[str]:
        return [option for option in self.options if name_of(option) in names]

    def _run(self, arguments: Sequence[str], stdin: bytes = b"") -> bytes:
        result = subprocess.run([self.program, "merge", *arguments], input=stdin, capture_output=True, check=False)
        said = result.stderr.decode(errors="replace")
        if result.returncode != 0:
            raise RuntimeError(f"profuse failed:\n{said}")
        print(said, end="", file=sys.stderr)
        return result.stdout

    def _partial(self, number: int, arguments: Sequence[str], stdin: bytes = b"") -> Iterator[Chunk]:
        with scratch_directory() as directory:
            path = Path(directory, "partial")
            # The last of a repeated option counts, so the caller's own limits win.
            self._run(["--partial", f"--output={path}", *task_limits(self.settings), *arguments], stdin)
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size, CHUNK_SIZE):
                    yield (number, offset), file.read(CHUNK_SIZE)

    def list_inputs(self, inputs: Sequence[str], outputs: Sequence[str]) -> list[bytes]:
        """As WEIGHT,PATH. An earlier result in an input directory is left out."""
        choice = self._only(LISTING_OPTIONS | {"include", "exclude"})
        lines = self._run(["--dump-input-file-list", *choice, *outputs, "--", *inputs]).splitlines()
        parts = (line.partition(b",") for line in lines)
        return [weight + b"," + absolute(path) for weight, _, path in parts]

    def leaf(self, number: int, lines: Iterable[bytes]) -> Iterator[Chunk]:
        left_out = FINAL_OPTIONS | LISTING_OPTIONS
        if any(option.lstrip("-") == "discriminators=scale" for option in self.options):
            left_out -= {"discriminators"}  # scaling acts on each input too
        options = [option for option in self.options if name_of(option) not in left_out]
        skipping = ["--failure-mode=all"] if self._only(frozenset({"max-skipped"})) else []
        return self._partial(number, [*skipping, *options, "--input-files=-"], b"\n".join(lines))

    def join(self, number: int, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        with scratch_directory() as directory:
            yield from self._partial(number, [*self._only(LIMITS), *map(str, assemble(chunks, directory))])

    def root(self, partial: IO[bytes], outputs: Sequence[str]) -> int:
        options = self._only(FINAL_OPTIONS | LIMITS | {"failure-mode", "dry-run"})
        return subprocess.run([self.program, "merge", *options, *outputs, "-"], stdin=partial, check=False).returncode


def reduce_on_cluster(lines: Any, merger: Merger) -> Iterator[Chunk]:
    """Merges an RDD of inputs in a tree, and brings the one partial merge to the driver, a few chunks to a task."""
    from pyspark import StorageLevel  # type: ignore[import]

    chunks = lines.mapPartitionsWithIndex(merger.leaf)
    while (count := chunks.getNumPartitions()) > 1:
        groups = chunks.partitionBy(-(-count // FAN_IN), lambda key: key[0] // FAN_IN)
        chunks = groups.mapPartitionsWithIndex(merger.join)
    size = chunks.persist(StorageLevel.DISK_ONLY).count() * CHUNK_SIZE
    yield from chunks.partitionBy(-(-size // RESULT_SIZE), lambda key: key[1] // RESULT_SIZE).toLocalIterator()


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

    from pyspark import SparkContext

    merger = Merger(request.profuse, options)
    outputs = [f"--output={request.output}", *([f"--report={request.report}"] if request.report else [])]
    try:
        lines = merger.list_inputs(request.inputs, outputs)
    except (OSError, RuntimeError) as error:
        raise SystemExit(str(error)) from error
    with scratch_directory() as directory:
        with SparkContext(appName="profuse") as spark:
            merger = replace(merger, settings=dict(spark.getConf().getAll()))
            (partial,) = assemble(reduce_on_cluster(spark.parallelize(lines, request.partitions), merger), directory)
        with partial.open("rb") as file:
            return merger.root(file, outputs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
