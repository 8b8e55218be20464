"""Makes the benchmark corpora and keeps them in a cache outside the checkout."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from . import googletest


def cache_directory() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("PROFUSE_CACHE") or Path(cache) / "profuse") / "corpora"


def files(name: str) -> list[Path]:
    """The profiles of a corpus, which is made first if the cache lacks it."""
    root = cache_directory() / name
    finished = root / "finished"
    if not finished.exists():
        print(f"making the {name} corpus in {root}", file=sys.stderr)
        shutil.rmtree(root, ignore_errors=True)
        (root / "profiles").mkdir(parents=True)
        MAKERS[name](root)
        finished.touch()
    return sorted((root / "profiles").iterdir())


def _make_raw(root: Path, flags: Sequence[str]) -> None:
    program = root / "program"
    googletest.build(program, googletest.MOCK_TESTS, flags)

    def run(numbered: tuple[int, str]) -> None:
        number, test = numbered
        googletest.run_test(program, test, root, LLVM_PROFILE_FILE=str(root / "profiles" / f"{number:04}.profraw"))

    googletest.in_parallel(run, enumerate(googletest.list_tests(program)))


def _make_coverage(root: Path) -> None:
    _make_raw(root, ["-O0", "-fprofile-instr-generate", "-fcoverage-mapping"])


def _make_pgo(root: Path) -> None:
    _make_raw(root, ["-O1", "-fprofile-generate"])


def _make_coverage_zstd(root: Path) -> None:
    subprocess.run(["zstd", "-3", "-q", "--output-dir-flat", root / "profiles", *files("coverage")], check=True)


MAKERS: dict[str, Callable[[Path], None]] = {
    "coverage": _make_coverage,
    "pgo": _make_pgo,
    "coverage-zstd": _make_coverage_zstd,
}
