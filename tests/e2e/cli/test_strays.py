"""Where bad files are skipped, tracefiles among other profiles are skipped too, and change nothing."""

import json
import tarfile
from pathlib import Path

import pytest
from stores import collect, files_in, rejected, wait_until, watching
from tools import PROFUSE, drop_in, generate, merge, refusal, report_of, run
from tracefiles import section, write

TRACEFILE = section("FN:1,f;FNDA:900,f;DA:1,900;DA:2,-1")


@pytest.fixture(params=["raw10", "sample"])
def alone(request):
    """Puts three profiles and two tracefiles in a directory, and gives the merge of the profiles."""
    paths = generate(request.param)
    write("profiles/!first.info", TRACEFILE)
    write("profiles/z/last.dat", "TN:\n", TRACEFILE)
    return merge(*paths).stdout


@pytest.mark.parametrize("policy", ["--failure-mode=all", "--failure-mode=warn", "--max-skipped=2"])
def test_a_merge_skips_them(alone, policy):
    report, said = report_of(policy, "profiles")
    assert Path("out").read_bytes() == alone and "read as 0" not in said
    assert (report["merged"], [file["id"] for file in report["skipped"]]) == (3, ["coverage-file"] * 2)


def test_they_count_against_the_limit_and_conflict_where_nothing_is_skipped(alone):
    assert "too many inputs were skipped: 2 files" in refusal("--max-skipped=1", "profiles")
    assert "cannot mix two families" in refusal("profiles")
    assert b"DA:1,1800" in merge("--lcov", "--failure-mode=all", "profiles").stdout


def test_with_weights(alone):
    profiles = [f"--weighted-input=0.5,{path}" for path in Path("profiles").glob("0*")]
    assert merge("--failure-mode=all", "--weighted-input=0.5,profiles").stdout == merge(*profiles).stdout
    assert merge("--failure-mode=all", "profiles/z", *profiles).stdout == merge(*profiles).stdout
    assert merge("--failure-mode=all", "--weighted-input=0.3,profiles/z", *Path("profiles").glob("0*")).stdout == alone


def test_a_tree_skips_the_leaves_that_had_nothing_else(alone):
    for name, inputs in {"a": ["profiles/!first.info"], "b": ["profiles/z"], "c": Path("profiles").glob("0*")}.items():
        merge("--partial", "--failure-mode=all", "-o", name, *inputs)
    merge("--partial", "-o", "ab", "a", "b")
    report, _ = report_of("--failure-mode=any", "--max-skipped=2", "ab", "c")
    assert Path("out").read_bytes() == alone and (report["merged"], len(report["skipped"])) == (3, 2)
    assert "too many inputs" in refusal("--max-skipped=1", "ab", "c")
    assert b"DA:1,1800" in merge("ab").stdout
    merge("--partial", "-o", "meant", "profiles/z")
    assert "cannot mix two families" in refusal("--failure-mode=all", "meant", "c")


def test_they_never_take_the_place_of_profiles_that_are_bad_or_were_asked_for():
    write("dir/stray.info", TRACEFILE)
    for option in ("--sparse", "--instr", "--binary-id=ab"):
        assert "no input is good" in refusal("--failure-mode=all", option, "dir")
    merge("-o", "app.profdata", *generate("raw10"))
    assert "no input is good" in refusal("--failure-mode=all", "-o", "app.profdata", "dir")
    merge("--partial", "--failure-mode=all", "-o", "strays", "dir")
    merge("--partial", "-o", "crashed", write("crashed.profraw.zst"))
    assert "no input is good" in refusal("--failure-mode=all", "dir", "crashed.profraw.zst")
    assert "no profile can be merged" in refusal("strays", "crashed")
    Path("dir/cut").write_bytes(generate("raw10")[0].read_bytes()[:200])
    assert "no input is good" in refusal("--failure-mode=all", "dir")


def test_llvm_profdata_takes_none(alone):
    tool = drop_in("llvm-profdata")
    run(tool, "merge", "-o", "out", "profiles/z", status=1)
    run(tool, "merge", "--failure-mode=all", "-o", "out", "profiles")
    run(tool, "merge", "-o", "expected", *Path("profiles").glob("0*"))
    assert Path("out").read_bytes() == Path("expected").read_bytes()


def test_blame_leaves_them_out_of_every_share(alone):
    blamed = [run(PROFUSE, "blame", "--json", *inputs).stdout for inputs in (["profiles"], sorted(Path().glob("*/0*")))]
    assert json.loads(blamed[0]) == json.loads(blamed[1])


def test_collect_leaves_them_in_the_spool(alone):
    strays = {name: content for name, content in files_in("profiles").items() if not name.startswith("0")}
    collect("profiles")
    assert collect("profiles").stderr == ""
    with tarfile.open("profiles/coverage.tar", "w") as archive:
        archive.add("profiles/z")
    collect("profiles")
    assert files_in("profiles").keys() == {*strays, "coverage.tar"} and rejected() == {}
    assert merge("store").stdout == alone


@pytest.mark.parametrize("size", [0, None])
def test_they_start_no_store_while_a_profile_is_being_written(size):
    write("spool/stray.info", TRACEFILE)
    with open("spool/run.profraw", "wb", buffering=0) as dump:
        dump.write(generate("raw10")[0].read_bytes()[:size])
        assert "other profiles may be yet to come" in collect("spool").stderr
    assert files_in("spool").keys() == {"stray.info", "run.profraw"}


def test_a_watcher_starts_a_store_with_them_only_if_it_is_told_to():
    write("spool/stray.info", TRACEFILE)
    with watching("spool"):
        pass
    assert list(files_in("spool")) == ["stray.info"]
    with watching("--include=*.info", "spool"):
        wait_until(lambda: not Path("spool/stray.info").exists())
    assert b"DA:1,900" in merge("store").stdout
