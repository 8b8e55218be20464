"""No output destroys a file that the command reads, or another output."""

import json
import os
from pathlib import Path

import pytest
from archives import pack
from tools import PROFUSE, drop_in, generate, merge, refusal, run

TEXT = "f\n1\n1\n5\n"


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_harmless(*command, saying="would be overwritten", **options):
    before = snapshot()
    assert saying in run(*command, status=1, **options).stderr
    assert snapshot() == before


@pytest.fixture(autouse=True)
def files():
    Path("a").write_text(TEXT)
    Path("b").write_text(TEXT)
    Path("junk").write_text("?")
    Path("list").write_text("b\njunk\n")
    Path("names").write_text("f g\n")
    Path("arguments").write_text("a")
    Path("app").write_bytes(b"\177ELF")


READING = ["a", "@arguments", "-f", "list", "-r", "names", "--profiled-binary=app"]


@pytest.mark.parametrize("option", ["-o", "--report", "--trace", "--depfile"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_output_of_a_merge_overwrites_what_it_reads(option, link):
    for name in ["list", "names", "arguments", "app"] + (["a", "b", "junk"] if option != "-o" else []):
        link(name, "alias")
        assert_harmless(PROFUSE, "merge", "-o", "out", option, "alias", *READING)
        os.unlink("alias")


@pytest.mark.parametrize("name", ["a", "b", "junk", "list"])
def test_it_holds_when_the_run_fails_early(name):
    assert_harmless(PROFUSE, "merge", f"--report={name}", "a", "-f", "list", "-f", "missing")


def test_a_report_never_takes_the_place_of_a_profile():
    (raw,) = generate("raw10", files=1)
    for inputs in (["profiles"], ["a"], ["-f", "missing"]):
        assert_harmless(PROFUSE, "merge", "--report", raw, *inputs)
    Path("profiles/wide").write_text(TEXT, encoding="utf-16")
    assert_harmless(PROFUSE, "merge", "--report=profiles/wide", "profiles")


def test_a_refusal_is_reported_and_old_side_files_are_replaced():
    for _ in range(2):
        merge("-o", "out", "--report=report", "--trace=trace", "--depfile=depfile", "a")
    refusal("-o", "list", "--report=report", "-f", "list")
    assert json.loads(Path("report").read_text())["errors"][0]["id"] == "output-is-input"
    refusal("-o", "out", "--trace=out", "--report=report", "a")
    assert json.loads(Path("report").read_text())["errors"][0]["id"] == "outputs-collide"


def test_show_diff_and_the_drop_ins_are_guarded():
    assert_harmless(PROFUSE, "show", "-o", "./a", "a")
    assert_harmless(PROFUSE, "show", "-o", "arguments", "@arguments")
    assert_harmless(PROFUSE, "show", "-o", "a", ".")
    assert_harmless(PROFUSE, "diff", "-o", "b", "a", "b")
    assert_harmless(drop_in("merge-fdata"), "-o", "arguments", "@arguments")
    assert_harmless(drop_in("profile_merger"), "--output_file=arguments", "@arguments")


def test_show_replaces_its_own_yaml():
    Path("heap.yaml").write_text("---\nHeapProfileRecords: []\n...\n")
    assert_harmless(PROFUSE, "show", "-o", "heap.yaml", ".")
    run(PROFUSE, "show", "-o", "heap.yaml", "a")
    assert "Hottest" in Path("heap.yaml").read_text()


def test_redirections_are_guarded():
    with open("list") as reading:
        assert_harmless(PROFUSE, "merge", "-o", "list", "-f", "-", stdin=reading)
    with open("a", "a") as appending:
        assert_harmless(PROFUSE, "merge", "a", stdout=appending)


def test_a_binary_that_may_be_searched_for_is_guarded():
    assert_harmless(PROFUSE, "merge", "--debug-file-directory=.", "-o", "app", "a")


def test_two_outputs_never_share_a_place():
    os.symlink("new", "dangling")
    os.link("junk", "hard")
    for first, second in (("new", "dangling"), ("junk", "hard"), ("-", "/dev/stdout")):
        assert_harmless(PROFUSE, "merge", "-o", first, f"--report={second}", "a", saying="one place")
    merge("-o", "/dev/null", "--report=/dev/null", "a")


def test_a_rolling_merge_is_allowed_unless_it_would_lose_the_old_sum():
    merge("--text", "-o", "a", "a", "b")
    assert "\n10\n" in Path("a").read_text()
    assert_harmless(PROFUSE, "merge", "--failure-mode=all", "-o", "junk", "junk", "a", saying="earlier merges")
    shard = 1 if merge("--partial", "--dump-input-file-list", "--shard=0/2", "a").stdout else 0
    assert_harmless(PROFUSE, "merge", "--partial", f"--shard={shard}/2", "-o", "a", "a")


def test_an_archive_or_a_dump_is_no_earlier_result():
    first, _ = generate("raw10", files=2)
    for shard in ("0/1", "0/2", "1/2"):
        assert_harmless(PROFUSE, "merge", "--partial", f"--shard={shard}", "-o", first, "profiles")
    Path("profiles/runs.tar").write_bytes(pack("tar", {"m": first.read_bytes()}))
    for inputs in (["profiles"], ["profiles/runs.tar"], ["--include=0*", "profiles"]):
        assert_harmless(PROFUSE, "merge", "-o", "profiles/runs.tar", *inputs)
        assert_harmless(PROFUSE, "merge", "--dump-input-file-list", "-o", "profiles/runs.tar", *inputs)


def test_the_drop_ins_read_an_output_that_lies_in_an_input_directory():
    Path("d").mkdir()
    Path("d/today").write_text(TEXT)
    for total in (5, 10):
        run(drop_in("llvm-profdata"), "merge", "--text", "-o", "d/all", "d")
        assert f"\n{total}\n" in Path("d/all").read_text()
    Path("d/all").unlink()
    Path("d/today").write_text("1 f 0 1 g 0 0 5\n")
    for total in (5, 10):
        run(drop_in("merge-fdata"), "-o", "d/all", "d")
        assert Path("d/all").read_text() == f"1 f 0 1 g 0 0 {total}\n"


def test_an_empty_merge_never_wipes_a_good_output():
    Path("empty").touch()
    merge("-o", "out", "a")
    before = snapshot()
    for command in (
        [PROFUSE, "merge", "--failure-mode=warn", "junk"],
        [PROFUSE, "merge", "--function=typo", "out", "a"],
        [drop_in("llvm-profdata"), "merge", "empty"],
    ):
        assert "the old output was kept" in run(*command, "-o", "out").stderr and snapshot() == before
    assert_harmless(PROFUSE, "merge", "--partial", "-o", "out", "empty", saying="the old output was kept")
    assert_harmless(drop_in("llvm-profdata"), "merge", "--sample", "-o", "out", "empty", saying="no input has a record")


def test_an_empty_merge_replaces_an_empty_output_or_a_partial_merge():
    Path("empty").touch()
    for _ in range(2):
        assert not run(drop_in("llvm-profdata"), "merge", "-o", "out", "empty").stderr
    merge("--partial", "-o", "part", "a")
    merge("--partial", "-o", "part")
    assert Path("part").read_bytes() == merge("--partial").stdout
