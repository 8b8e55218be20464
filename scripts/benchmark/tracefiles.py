"""The peers for lcov tracefiles, and a plain reader by which their outputs are compared with ours."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import corpora
from .measure import Command

# Debian's bazel-bootstrap-source has the generator. Bazel itself would download a later one.
GENERATOR_SOURCE = Path("/usr/src/bazel-bootstrap/tools/test/CoverageOutputGenerator/java")
_JARS = """guava gson jcommander jsr305 auto-value auto-value-annotations auto-common auto-service-annotations
    escapevelocity javapoet""".split()

# By path, kind and key, summed over the test names. A branch that was never evaluated has None.
Counts = dict[tuple[bytes, str, bytes], int | None]

_RECORDS = {
    b"DA": ("lines", re.compile(rb"(?P<key>\d+),(?P<count>\d+)(,.*)?")),
    b"FN": ("functions", re.compile(rb"\d+,(\d+,)?(?P<key>.+)(?P<count>)")),
    b"FNDA": ("functions", re.compile(rb"(?P<count>\d+),(?P<key>.+)")),
    b"FNA": ("functions", re.compile(rb"\d+,(?P<count>\d+),(?P<key>.+)")),
    b"BRDA": ("branches", re.compile(rb"(?P<key>.+),(?P<count>\d+|-)")),
}


def counts_of(*paths: Path) -> Counts:
    counts: Counts = {}
    source = b""
    for line in (line for path in paths for line in path.read_bytes().splitlines()):
        tag, _, value = line.strip().partition(b":")
        if tag == b"SF":
            source = value
        elif tag in _RECORDS:
            kind, form = _RECORDS[tag]
            fields = form.fullmatch(value)
            if fields is None:
                raise RuntimeError(f"cannot read {line!r}")
            key = source, kind, re.sub(rb"^(\d+,)[ef]", rb"\1", fields["key"]) if tag == b"BRDA" else fields["key"]
            before = counts.get(key)
            counts[key] = before if fields["count"] == b"-" else (before or 0) + int(fields["count"] or 0)
    return counts


def _differences(ours: Counts, theirs: Counts, kinds: Iterable[str]) -> list[str]:
    keys = sorted(key for key in ours.keys() | theirs.keys() if key[1] in kinds)
    absent = "absent"
    pairs = ((key, ours.get(key, absent), theirs.get(key, absent)) for key in keys)
    return [f"{key}: {mine} against {other}" for key, mine, other in pairs if mine != other] if keys else ["no records"]


def differences(ours: Path, theirs: Path) -> list[str]:
    return _differences(counts_of(ours), counts_of(theirs), ("lines", "functions", "branches"))


def grcov_differences(ours: Path, theirs: Path) -> list[str]:
    """grcov keeps only whether a function ran, and takes a branch with a count of 0 as taken."""
    mine, other = (
        {key: min(count or 0, 1) if key[1] == "functions" else count for key, count in counts_of(path).items()}
        for path in (ours, theirs)
    )
    return _differences(mine, other, ("lines", "functions"))


def lcov(inputs: list[Path], output: Path, _threads: int) -> Command:
    added = [f"--add-tracefile={path}" for path in inputs]
    return ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-o", output, *added]


def grcov(inputs: list[Path], output: Path, threads: int) -> Command:
    return ["grcov", *inputs, "--threads", str(threads), "--branch", "--no-demangle", "-t", "lcov", "-o", output]


def bazel_generator() -> list[str] | None:
    """The command that runs Bazel's own generator, which is compiled first if the cache lacks it."""
    java, javac = shutil.which("java"), shutil.which("javac")
    if not java or not javac or not GENERATOR_SOURCE.is_dir():
        return None
    classes = corpora.cache_directory().resolve().parent / "tools/bazel-generator"
    libraries = ":".join(f"/usr/share/java/{name}.jar" for name in _JARS)
    if not (classes / "compiled").exists():
        with tempfile.TemporaryDirectory() as copy:
            for path in GENERATOR_SOURCE.rglob("*.java"):
                # Debian's JCommander is too new to have this attribute.
                Path(copy, path.name).write_text(path.read_text().replace(', optionPrefixes = "--"', ""))
            command: Command = [javac, "-nowarn", "-d", classes, "-cp", libraries, *Path(copy).iterdir()]
            subprocess.run(command, check=True, capture_output=True)
        (classes / "compiled").touch()
    return [java, "-cp", f"{classes}:{libraries}", "com.google.devtools.coverageoutputgenerator.Main"]


def bazel(inputs: list[Path], output: Path, threads: int) -> Command:
    listing = output.with_name("tracefiles.txt")
    listing.write_text("".join(f"{path}\n" for path in inputs))
    flags = [f"--reports_file={listing}", f"--output_file={output}", f"--parse_parallelism={threads}"]
    return [*(bazel_generator() or ["a generator that is not installed"]), *flags]
