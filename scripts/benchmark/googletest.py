"""The program behind the real corpora: GoogleMock's own test suite, one process for each test."""

import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

SOURCE = Path("/usr/src/googletest")  # Debian's googletest package
CLANG = "clang++-22"

_MOCK_SUITES = (
    "actions",
    "cardinalities",
    "matchers-arithmetic",
    "matchers-comparisons",
    "matchers-containers",
    "matchers-misc",
    "more-actions",
    "nice-strict",
    "function-mocker",
)
MOCK_TESTS = (
    "googletest/src/gtest-all.cc",
    "googlemock/src/gmock-all.cc",
    "googlemock/src/gmock_main.cc",
    *(f"googlemock/test/gmock-{suite}_test.cc" for suite in _MOCK_SUITES),
)
PRINTER_TESTS = (
    "googletest/src/gtest-all.cc",
    "googletest/src/gtest_main.cc",
    "googletest/test/googletest-printers-test.cc",
)

Item = TypeVar("Item")


def in_parallel(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(work, items))


def build(
    program: Path, sources: Sequence[str], flags: Sequence[str], link_flags: Sequence[str] = (), compiler: str = CLANG
) -> None:
    """Compiles `sources`, which are relative to SOURCE, into `program`."""
    includes = [f"-I{SOURCE / part / sub}" for part in ("googletest", "googlemock") for sub in (".", "include")]
    objects = {source: program.with_name(Path(source).stem + ".o") for source in sources}

    def compile_one(source: str) -> None:
        command = [compiler, "-std=c++17", "-w", *flags, *includes, "-c", str(SOURCE / source)]
        subprocess.run([*command, "-o", objects[source]], check=True)

    in_parallel(compile_one, sources)
    link = [compiler, *(["-fuse-ld=lld"] if compiler == CLANG else []), "-Wl,--build-id", *flags, *link_flags]
    subprocess.run([*link, *objects.values(), "-o", program], check=True)
    for path in objects.values():
        path.unlink()


def list_tests(program: Path) -> list[str]:
    """Every test of `program` but the death tests, which fork and so dump more than once."""
    listing = subprocess.run(
        [program, "--gtest_list_tests", "--gtest_filter=-*DeathTest*"],
        env={**os.environ, "LLVM_PROFILE_FILE": os.devnull},
        cwd=program.parent,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    tests = []
    suite = ""
    for line in listing.splitlines():
        word = line.split("#")[0].strip()
        if line.startswith(" "):
            tests.append(suite + word)
        else:
            suite = word
    return tests


def run_test(program: Path, test: str, directory: Path, **environment: str) -> None:
    """Runs one test in `directory`. A failing test leaves a profile all the same."""
    subprocess.run(
        [program, f"--gtest_filter={test}"],
        env={**os.environ, **environment},
        cwd=directory,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=False,
    )
