"""Where bad files are skipped, .gcda files among other profiles are skipped too, and change nothing."""

import json
from pathlib import Path

import pytest
from gcda_files import gcda
from stores import collect, files_in, fill, rejected
from tools import PROFUSE, drop_in, generate, merge, refusal, report_of, run
from tracefiles import section

STRAYS = {"!a.gcda": gcda(900), "z/a.gcda": gcda(900, cfg=4), "z/a.gcno": b"oncg*22B" + bytes(9)}


@pytest.fixture(params=["raw10", "sample", "gcov1", "fdata", "lcov"])
def alone(request):
    """Puts three profiles and the strays in a directory, and gives the merge of the profiles."""
    if request.param == "lcov":
        fill("profiles", {f"000{number}": section("DA:1,1") for number in range(3)})
    else:
        generate(request.param)
    fill("profiles", STRAYS)
    return merge(*Path("profiles").glob("0*")).stdout


@pytest.mark.parametrize("policy", ["--failure-mode=all", "--failure-mode=warn", "--max-skipped=3"])
def test_a_merge_skips_them(alone, policy):
    report, _ = report_of(policy, "profiles")
    assert Path("out").read_bytes() == alone == merge(policy, "profiles").stdout
    assert [file["id"] for file in report["skipped"]] == ["gcda-file", "gcda-file", "coverage-file"]
    assert "too many inputs were skipped: 3 files" in refusal("--max-skipped=2", "profiles")


def test_an_empty_one_is_only_an_empty_file(alone):
    for name in STRAYS:
        Path("profiles", name).unlink()
    Path("profiles/a.gcda").touch()
    assert merge("profiles").stdout == alone


def test_a_tree_skips_the_leaves_that_had_nothing_else(alone):
    merge("--partial", "--failure-mode=all", "-o", "strays", "profiles/z")
    merge("--partial", "--failure-mode=all", "-o", "meant", *Path("profiles").glob("0*"))
    assert merge("strays", "meant").stdout == alone


def test_they_never_take_the_place_of_profiles_that_are_bad_or_were_asked_for():
    fill("dir", STRAYS)
    for options in (["--sparse", "-o", "out"], ["-o", "app.profdata"], ["-o", "all.info"]):
        assert "no input is good" in refusal("--failure-mode=all", *options, "dir")
    for name, content in {"crashed.profraw": b"", "cut": generate("raw10")[0].read_bytes()[:200]}.items():
        fill("dir", {name: content})
        assert "no input is good" in refusal("--failure-mode=all", "-o", "out", "dir")
        Path("dir", name).unlink()
    assert sorted(path.name for path in Path().iterdir()) == ["dir", "profiles"]


def test_llvm_profdata_takes_none():
    paths = generate("raw10")
    tool = drop_in("llvm-profdata")
    run(tool, "merge", "-o", "out", fill("strays", STRAYS), status=1)
    run(tool, "merge", "--failure-mode=all", "-o", "out", "profiles", "strays")
    run(tool, "merge", "-o", "expected", *paths)
    assert Path("out").read_bytes() == Path("expected").read_bytes()


def test_blame_leaves_them_out_of_every_share(alone):
    blamed = [run(PROFUSE, "blame", "--json", *inputs).stdout for inputs in (["profiles"], sorted(Path().glob("*/0*")))]
    assert json.loads(blamed[0]) == json.loads(blamed[1])


def test_collect_leaves_them_in_the_spool(alone):
    collect("profiles")
    assert collect("profiles").stderr == ""
    assert files_in("profiles") == STRAYS and rejected() == {} and merge("store").stdout == alone
