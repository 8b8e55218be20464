"""Real producers make the tracefiles, and lcov and genhtml judge our merge."""

import re
import shutil
from pathlib import Path

import pytest
from benchmark import tracefiles
from tools import PROGRAMS, compile_with, dump, merge, run, search_path, tool
from tracefiles import LCOV, section, totals_of, write

BRANCHES = ("--rc", "lcov_branch_coverage=1")


def captured_by_lcov():
    run(tool("g++-12"), "--coverage", "-O0", "virtual_calls.cpp", "-o", "program")
    for number in range(3):
        run(tool("lcov"), "-z", "-d", ".")
        run("./program", number)
        name = ["-t", f"test_{number % 2}", "-o", f"{number}.info"]
        run(tool("lcov"), "-c", "-d", ".", "--gcov-tool", tool("gcov-12"), "--checksum", *BRANCHES, *name)


def exported_by_llvm_cov():
    compile_with(22, "-fprofile-instr-generate", "-fcoverage-mapping", "branches.c", "-o", "program")
    for number in range(3):
        merge("-o", "one.profdata", dump("program", "raw", 7 * number))
        exported = run(tool("llvm-cov-22"), "export", "-format=lcov", "-instr-profile=one.profdata", "program")
        Path(f"{number}.info").write_bytes(exported.stdout)


@pytest.fixture(params=[captured_by_lcov, exported_by_llvm_cov])
def inputs(request):
    for name in ("virtual_calls.cpp", "branches.c"):
        shutil.copy(PROGRAMS / name, ".")
    request.param()
    return sorted(Path().glob("?.info"))


def totals_by_genhtml(path):
    printed = run(tool("genhtml"), "--branch-coverage", "-o", "html", path).stdout.decode()
    return [(int(hit), int(found)) for hit, found in re.findall(r"\((\d+) of (\d+) ", printed)]


def test_lcov_has_the_same_counts_and_genhtml_the_same_totals(inputs):
    merge("-o", "ours", *inputs)
    run(*tracefiles.lcov(inputs, Path("theirs"), 1))
    assert tracefiles.differences(Path("ours"), Path("theirs")) == []
    assert totals_by_genhtml("ours") == totals_by_genhtml("theirs") == totals_of("ours")
    assert tracefiles.differences(Path("ours"), inputs[0]) != []


def test_the_benchmarks_check_of_grcov_passes_on_the_same_inputs_only():
    tool("grcov")
    inputs = [write(f"{count}.info", section(f"FN:1,f;FNDA:{count},f;DA:1,{count}")) for count in (2, 3)]
    merge("-o", "ours", *inputs)
    run(*tracefiles.grcov(inputs, Path("theirs"), 1))
    assert not tracefiles.grcov_differences(Path("ours"), Path("theirs"))
    assert tracefiles.grcov_differences(inputs[0], Path("theirs"))


def test_genhtml_1_counts_the_records_of_lcov_2_once_they_are_reduced():
    source = write("a.py", "pass\n" * 9).resolve()
    write("new.info", section("FN:1,9,f;FNDA:1,f;DA:2,1;DA:3,0;BRDA:2,0,to 3,0;BRDA:2,e0,to 4,1;VER:1", source))
    merge("--lcov-version=1", "-o", "old.info", "new.info")
    assert totals_by_genhtml("old.info") == totals_of("new.info") == [(1, 2), (1, 1), (1, 2)]


@pytest.mark.parametrize(
    "words",
    [
        "-a 0.info -a 2.info -a named.info -o out",
        "-rc lcov_branch_coverage=1 --checksum --add 0.info --add 2.info",
        "-e 1.info *.c *.cpp -o out",
        "--remove 1.info /usr/* *.h --output out --quiet",
        "--summary 0.info --summary 1.info --rc lcov_branch_coverage=1 --fail-under-lines 1",
    ],
)
def test_the_drop_in_prints_and_writes_what_lcov_does(inputs, words):
    write("named.info", "TN:a test-1,x\n", section("DA:1,1"))
    results = []
    for program in (tool("lcov"), LCOV):
        result = run(program, *words.split(), env=search_path(program, "/usr/bin/perl"))
        written = Path("out").read_bytes() if Path("out").exists() else b""
        Path("out").unlink(missing_ok=True)
        said = re.sub(r"(?m)^(profuse: |lcov: WARNING).*\n", "", result.stderr)
        # lcov writes functions in the order of a hash table.
        results.append((sorted((result.stdout + written).splitlines()), said))
    assert results[0] == results[1]


def test_the_drop_in_captures_through_the_real_lcov():
    shutil.copy(PROGRAMS / "small.c", ".")
    run(tool("gcc-12"), "--coverage", "small.c", "-o", "program")
    run("./program", 5)
    path = search_path(LCOV, tool("lcov"), "/usr/bin/perl")
    run("lcov", "-c", "-d", ".", "--gcov-tool", tool("gcov-12"), "-o", "out", env=path)
    assert totals_of("out")[0][0] > 0
