"""Makes the benchmark corpora and keeps them in a cache outside the checkout."""

import itertools
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from . import googletest, lua
from .measure import Command, built

PACKED_FILES = 300  # of the coverage corpus, in those under gzip and zip
RUNS = 200  # in a corpus of .gcda files, each with a tree of its own


def cache_directory() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("PROFUSE_CACHE") or Path(cache) / "profuse") / "corpora"


def files(name: str, make: Callable[[Path], None] | None = None) -> list[Path]:
    """The profiles of a corpus, which is made first if the cache lacks it."""
    root = cache_directory() / name
    finished = root / "finished"
    if not finished.exists():
        print(f"making the {name} corpus in {root}", file=sys.stderr)
        shutil.rmtree(root, ignore_errors=True)
        (root / "profiles").mkdir(parents=True)
        (make or MAKERS[name])(root)
        finished.touch()
    return sorted((root / "profiles").iterdir())


def program_of(name: str) -> Path:
    """The program whose runs a corpus holds."""
    return files(name)[0].parent.parent / "program"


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


def _make_temporal(root: Path) -> None:
    _make_raw(root, ["-O0", "-fprofile-generate", "-ftemporal-profile"])


def _make_coverage_zstd(root: Path) -> None:
    subprocess.run(["zstd", "-3", "-q", "--output-dir-flat", root / "profiles", *files("coverage")], check=True)


def _make_coverage_gzip(root: Path) -> None:
    def compress(raw: Path) -> None:
        with open(root / "profiles" / f"{raw.name}.gz", "wb") as packed:
            subprocess.run(["gzip", "-6", "-c", raw], stdout=packed, check=True)

    googletest.in_parallel(compress, files("coverage")[:PACKED_FILES])


def _make_coverage_zip(root: Path) -> None:
    with zipfile.ZipFile(root / "profiles" / "profiles.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for raw in files("coverage")[:PACKED_FILES]:
            archive.write(raw, raw.name)


def _make_fdata(root: Path) -> None:
    program = root / "program"
    googletest.build(program, googletest.MOCK_TESTS, ["-O1"], ["-Wl,--emit-relocs"])
    instrumented = root / "instrumented"
    _bolt(program, "-instrument", "--instrumentation-file=run.fdata", "-o", instrumented)

    def run(numbered: tuple[int, str]) -> None:
        number, test = numbered
        with tempfile.TemporaryDirectory(dir=root) as directory:
            googletest.run_test(instrumented, test, Path(directory))
            Path(directory, "run.fdata").rename(root / "profiles" / f"{number:04}.fdata")

    googletest.in_parallel(run, enumerate(googletest.list_tests(program)))


def _make_yaml(root: Path) -> None:
    def convert(fdata: Path) -> None:
        yaml = root / "profiles" / fdata.with_suffix(".yaml").name
        _bolt(program_of("fdata"), "-data", fdata, "-w", yaml, "-o", os.devnull)

    googletest.in_parallel(convert, files("fdata")[:50])


def _make_memprof(root: Path) -> None:
    program = root / "program"
    flags = ["-O1", "-gmlt", "-fdebug-info-for-profiling", "-fmemory-profile"]
    googletest.build(program, googletest.PRINTER_TESTS, flags)

    def run(numbered: tuple[int, str]) -> None:
        number, test = numbered
        with tempfile.TemporaryDirectory(dir=root) as directory:
            googletest.run_test(program, test, Path(directory))
            (dump,) = Path(directory).glob("memprof.profraw.*")
            dump.rename(root / "profiles" / f"{number:04}.memprofraw")

    googletest.in_parallel(run, enumerate(googletest.list_tests(program)))


def _real_names(root: Path, count: int) -> Path:
    """A file of mangled names from the coverage program, but for those that profile_merger would change."""
    listing = subprocess.run(["llvm-nm-22", "-j", program_of("coverage")], check=True, capture_output=True, text=True)
    names = sorted({name for name in listing.stdout.split() if re.fullmatch(r"_Z\w{,4000}", name)})
    path = root / "names"
    path.write_text("".join(f"{name}\n" for name in random.Random(0).sample(names, min(count, len(names)))))
    return path


def _llvm_names(root: Path) -> Path:
    """A file of the mangled names that LLVM's and clang's libraries export. Neighbours are alike, as in an object."""
    needed = subprocess.check_output(["ldd", shutil.which("clang-22") or "clang-22"], text=True)
    libraries = re.findall(r"=> (\S*/lib(?:LLVM|clang-cpp)\S*)", needed)
    listing = subprocess.check_output(["llvm-nm-22", "-j", "-D", "--defined-only", *libraries], text=True)
    path = root / "names"
    path.write_text("".join(f"{name}\n" for name in sorted(set(re.findall(r"(?m)^_Z\w+", listing)))))
    return path


def _with_llvm_names(kind: str, profiles: int, functions: int) -> Callable[[Path], None]:
    return lambda root: generate(kind, profiles, functions, f"names={_llvm_names(root)}")(root)


def generate(kind: str, profiles: int, functions: int, *options: str, names: int = 0) -> Callable[[Path], None]:
    """A maker of synthetic profiles; see tests/generate/main.cc."""

    def make(root: Path) -> None:
        command: Command = [built("profuse_generate"), kind, root / "profiles", str(profiles), str(functions), *options]
        subprocess.run([*command, *([f"names={_real_names(root, names)}"] if names else [])], check=True)

    return make


def _make_indexed(root: Path) -> None:
    def convert(raw: Path) -> None:
        subprocess.run(["llvm-profdata-22", "merge", "-o", root / "profiles" / f"{raw.stem}.profdata", raw], check=True)

    googletest.in_parallel(convert, files("coverage")[:200])


def _make_one_raw(root: Path) -> None:
    shutil.copy(files("coverage")[0], root / "profiles")


def _make_lcov_names(root: Path) -> None:
    def export(raw: Path) -> None:
        indexed = root / f"{raw.stem}.profdata"
        subprocess.run(["llvm-profdata-22", "merge", "-sparse", "-o", indexed, raw], check=True)
        command: Command = ["llvm-cov-22", "export", "-format=lcov", "-num-threads=1", f"-instr-profile={indexed}"]
        with open(root / "profiles" / f"{raw.stem}.info", "wb") as tracefile:
            subprocess.run([*command, program_of("coverage")], stdout=tracefile, check=True)
        indexed.unlink()

    googletest.in_parallel(export, files("coverage")[::5][:200])


def _make_lcov_lines(root: Path) -> None:
    for path in files("lcov-names"):
        (root / "profiles" / path.name).write_bytes(re.sub(rb"(?m)^FN(DA)?:.*\n", b"", path.read_bytes()))


def _make_gcda_c(root: Path) -> None:
    program = lua.build(root, "gcc-12", ["-O0", "--coverage"])
    googletest.in_parallel(lambda number: lua.run(program, number, root / "profiles" / f"{number:04}"), range(RUNS))


def _make_gcda_cxx(root: Path) -> None:
    program = root / "program"
    googletest.build(program, googletest.PRINTER_TESTS, ["-O0", "--coverage"], compiler="g++-12")

    def run(numbered: tuple[int, str]) -> None:
        number, test = numbered
        googletest.run_test(program, test, root, **lua.writing_into(root / "profiles" / f"{number:04}", root))

    googletest.in_parallel(run, zip(range(RUNS), itertools.cycle(googletest.list_tests(program))))


def _bolt(*arguments: str | Path) -> None:
    subprocess.run(["llvm-bolt-22", *arguments], check=True, capture_output=True)


MAKERS: dict[str, Callable[[Path], None]] = {
    "coverage": _make_coverage,
    "pgo": _make_pgo,
    "temporal": _make_temporal,
    "coverage-zstd": _make_coverage_zstd,
    "coverage-gzip": _make_coverage_gzip,
    "coverage-zip": _make_coverage_zip,
    "fdata": _make_fdata,
    "yaml": _make_yaml,
    "indexed": _make_indexed,
    "one-raw": _make_one_raw,
    "distinct": generate("raw-distinct", 300, 10_000, names=32_592),
    "autofdo": generate("gcov1", 1000, 3000, names=3000),
    "sample-text": generate("sample", 200, 6000, names=6000),
    "sample-extbinary": generate("sample-extbinary", 200, 6000, names=6000),
    "many-binaries": generate("raw-binaries", 3000, 5000, "binaries=100", names=5000),
    "large-files": generate("raw-binaries", 20, 800_000, "binaries=1", names=30_000),
    "giant": _with_llvm_names("raw-giant", 10, 2_000_000),
    "suite": _with_llvm_names("raw-suite", 6000, 2000),
    "memprof": _make_memprof,
    "lcov-names": _make_lcov_names,
    "lcov-lines": _make_lcov_lines,
    "gcda-c": _make_gcda_c,
    "gcda-cxx": _make_gcda_cxx,
}
