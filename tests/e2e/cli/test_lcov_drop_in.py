"""The drop-in named lcov, with a script in the place of the real tool."""

import os
from pathlib import Path

import pytest
from tools import BUILD, run, script, search_path
from tracefiles import LCOV, data_of, section, write

REAL = 'if [ "$2" = --version ]; then echo "lcov: LCOV version {}"; else printf "<%s>" "$@"; exit 7; fi'
RECORDS = "FN:1,f;FNDA:1,f;BRDA:1,0,0,1;MCDC:1,1,t,1,0,x;DA:1,1,sum;DA:2,0"


@pytest.fixture(autouse=True)
def tracefiles():
    write("a.info", section(RECORDS))
    write("paths.info", *(section("", path) for path in ("/home/usr/y.c", "/usr/x.h", "@scope/z.js")))


def lcov(words, real=None, **options):
    path = search_path(LCOV, *([script("real", REAL.format(real), "lcov")] if real else []))
    return run(LCOV, *words.split(), env={**path, "HOME": os.getcwd()}, **options)


def test_the_folder_of_the_other_tools_has_no_lcov():
    assert [path.name for path in LCOV.parent.iterdir()] == ["lcov"] and not (BUILD / "drop-in/lcov").exists()


@pytest.mark.parametrize(
    "words",
    [
        "-a a.info -a a.info -o out",
        "--output out --add a.info --ADD-TRACEFILE=a.info -j --gcov-tool gcov -t name",
        "-o out -a a.info a.info --ignore-errors inconsistent,empty -j 2",
        "--add-tracefile -q a.info [a].info -output-file=out",
    ],
)
def test_the_spellings_of_both_releases(words):
    lcov(words)
    assert data_of(Path("out").read_bytes()) == "SF:a.c;FN:1,f;FNDA:2,f;DA:1,2;DA:2,0"


@pytest.mark.parametrize(
    "words, kept",
    [
        ("-rc lcov_branch_coverage=1", "FN FNDA BRDA DA DA"),
        ("--branch-coverage --no-function-coverage --rc branch_coverage=0", "BRDA DA DA"),
        ("--mcdc --rc lcov_function_coverage=0", "MCDC DA DA"),
        ("--config-file other.rc", "FN FNDA BRDA DA DA"),
    ],
)
def test_settings_choose_the_records(words, kept):
    write("other.rc", "# for all\r\ngenhtml_legend = 1\r\nlcov_branch_coverage = 1  # why not\r\n")
    records = data_of(lcov(f"-a a.info {words}").stdout).split(";")[1:]
    assert " ".join(record.split(":")[0] for record in records) == kept


def test_what_is_left_out_is_said_and_the_users_lcovrc_is_read():
    assert "left out 1 branch record" in lcov("-a a.info").stderr and lcov("-q -a a.info").stderr == ""
    write(".lcovrc", "branch_coverage = 1\nchecksum = 1\nlcov_fail_under_lines = 60\n")
    assert "BRDA:1,0,0,1;DA:1,1,sum" in data_of(lcov("-a a.info").stdout)
    lcov("--summary a.info", status=1)
    lcov("-a a.info", real="2.0", status=1)


def test_a_test_name_that_is_cut_to_nothing_is_no_name():
    write("named.info", "TN:,x\n", section("DA:1,1"), "TN:\n", section("DA:1,1"))
    assert data_of(lcov("-a named.info").stdout) == "SF:a.c;DA:1,2"


def test_a_pattern_means_what_it_does_to_the_lcov_behind():
    assert data_of(lcov("-r paths.info /usr/* @scope/*").stdout) == "SF:/home/usr/y.c"
    assert data_of(lcov("-r paths.info /usr/*", real="1.16").stdout) == "SF:/home/usr/y.c;SF:@scope/z.js"
    assert data_of(lcov("-r paths.info /usr/*", real="2.3-1").stdout) == "SF:@scope/z.js"
    assert data_of(lcov("-a paths.info --include *usr* --exclude *.h").stdout) == "SF:/home/usr/y.c"


@pytest.mark.parametrize(
    "substitutions, path",
    [
        ("s#^/home/##", "usr/y.c"),
        (r"s/\/(\w+)\/usr/${1}0\/\1\$/", "home0/home$/y.c"),
        ("s,[HU],_,gi --substitute s|_|-|", "/-ome/_sr/y.c"),
    ],
)
def test_substitutions_are_applied_in_order(substitutions, path):
    assert data_of(lcov(f"-e paths.info *y.c --substitute {substitutions}").stdout) == f"SF:{path}"


def test_bad_files_and_minimums():
    write("cut.info", "SF:a.c\nDA:1,1\n")
    assert "cut.info: line 1" in lcov("-a a.info -a cut.info -o out", status=1).stderr and not Path("out").exists()
    assert lcov("-a a.info cut.info --keep-going", status=1).stdout == lcov("-a a.info").stdout
    assert lcov("-a a.info cut.info --ignore-errors corrupt").stdout == lcov("-a a.info").stdout
    assert b"50.0% (1 of 2 lines)" in lcov("-a a.info -o out --fail-under-lines 51", status=1).stdout
    assert "only one of" in lcov("-a a.info --summary a.info", status=1).stderr
    assert "--ignore-errors" in lcov("-a cut.info", status=1).stderr


def test_an_empty_result_replaces_the_old_output():
    lcov(f"-a {write('empty.info')} -o paths.info")
    lcov("-r a.info * -o a.info")
    assert Path("a.info").read_bytes() == Path("paths.info").read_bytes() == b""


@pytest.mark.parametrize(
    "words, note",
    [
        ("-c -d . -o out", ""),
        ("--directory . -z", ""),
        ("--version", ""),
        ("", ""),
        ("-a a.info --filter branch", ""),
        ("--ext a.info *", ""),
        ("-a a.info --rc filter=branch", "setting filter"),
        (r"-a a.info --substitute s#\Aa#b#", "substitution"),
        ("-a a.info --substitute s#a#$ENV{X}#", "substitution"),
    ],
)
def test_everything_else_goes_to_the_real_lcov(words, note):
    result = lcov(words, real="1.16", status=7)
    assert result.stdout.decode() == ("".join(f"<{word}>" for word in words.split()) or "<>")
    assert note in result.stderr and bool(note) == bool(result.stderr)
    if words != "--version":
        assert "no other lcov on PATH" in lcov(words, status=1).stderr
