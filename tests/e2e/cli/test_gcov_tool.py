"""The drop-in for gcov-tool."""

import os
import shutil
from pathlib import Path

import pytest
from gcda_files import TIME_PROFILER, arcs_in, gcda, stream, tree
from stores import files_in, fill
from tools import BUILD, PROFUSE, run, script, search_path

GCOV_TOOL = BUILD / "drop-in-gcov-tool/gcov-tool"


@pytest.fixture(autouse=True)
def trees(in_scratch_directory):
    for name, count in {"a": 1, "b": 10, "c": 100}.items():
        fill(name, {"sub/x.gcda": gcda(count), "notes": "no profile"})


def test_it_has_a_folder_of_its_own():
    assert not list((BUILD / "drop-in").glob("gcov*"))
    Path("arm-zephyr-eabi-gcov-tool").symlink_to(PROFUSE)
    for program in (f"{GCOV_TOOL}-12", "./arm-zephyr-eabi-gcov-tool"):
        assert b"merge-stream" in run(program, "--help").stdout


@pytest.mark.parametrize(
    "arguments, output, count",
    [
        ("a b", "merged_profile", 11),
        ("a b c -oout.gcda", "out.gcda", 111),
        ("a b --output b", "b", 11),
        ("-w 2,3 -o new/out a b", "new/out", 32),
        ("--wei=3,0.5 --out=out a b c", "out", 108),
    ],
)
def test_merge(arguments, output, count):
    said = run(GCOV_TOOL, "merge", *arguments.split()).stderr
    assert "were rounded" in said if "0.5" in arguments else said == ""
    assert arcs_in(output) == {"sub/x.gcda": count}


def test_merge_reads_nothing_else_in_a_tree():
    shutil.make_archive("backup", "gztar", "a")
    fill("b", {"backup.tar.gz": Path("backup.tar.gz").read_bytes(), "cut.gz": b"\x1f\x8b\x08"})
    assert run(GCOV_TOOL, "merge", "b", "backup.tar.gz").stderr == ""
    assert arcs_in("merged_profile") == {"sub/x.gcda": 11}


def test_merge_takes_an_empty_tree_and_is_verbose_on_request():
    Path("empty").mkdir()
    assert "1 merged of 1" in run(GCOV_TOOL, "merge", "-vo", "out", "empty", "a").stderr
    assert tree("out") == tree("a")


@pytest.mark.parametrize("option, count", [("", 100), ("-s2", 200), ("-s1.5", 150), ("--scale=2/3", 66), ("-n7", 7)])
def test_rewrite(option, count):
    fill("c", {"small.gcda": gcda(1)})
    run(GCOV_TOOL, "rewrite", *option.split(), "c")
    assert arcs_in("rewrite_profile") == {"sub/x.gcda": count, "small.gcda": max(count // 100, 1)}


def test_rewrite_warns_if_it_rounds_counts_for_optimising():
    fill("pgo", {"a.gcda": gcda(3, others=[(TIME_PROFILER, [5])])})
    assert "-fprofile-correction" in run(GCOV_TOOL, "rewrite", "-s", "1/2", "pgo").stderr
    assert run(GCOV_TOOL, "rewrite", "-s", "2", "-o", "pgo", "pgo").stderr == ""
    assert tree("pgo") == {"a.gcda": gcda(6, runs=2, others=[(TIME_PROFILER, [5])])}


def test_merge_stream_adds_to_the_files_that_it_names():
    here = os.getcwd()
    data = stream((f"{here}/a/sub/x.gcda", 20), (f"{here}/a/new/y.gcda", 5), ("a/sub/x.gcda", 300))
    run(GCOV_TOOL, "merge-stream", input=data)
    assert tree("a") == {"sub/x.gcda": gcda(321), "new/y.gcda": gcda(5, runs=0)}
    Path("dump").write_bytes(data)
    run(GCOV_TOOL, "merge-stream", "-w", "10,2", "dump")
    assert arcs_in("a") == {"sub/x.gcda": 3850, "new/y.gcda": 60}
    before = files_in(".")
    run(GCOV_TOOL, "merge-stream", input=b"")
    assert "standard input: offset" in run(GCOV_TOOL, "merge-stream", input=data[:-9], status=1).stderr
    assert "not that of a .gcda" in run(GCOV_TOOL, "merge-stream", input=stream(("a/notes", 1)), status=1).stderr
    assert files_in(".") == before


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("merge a missing", "missing: No such file"),
        ("merge", "no directory"),
        ("merge -w 0,1 a b", "'0' is not a number above zero"),
        ("merge -w 1,2,3 a b", "more weights than inputs"),
        ("merge -s 2 a b", "merge has no option -s"),
        ("merge a b -o", "-o needs a value"),
        ("rewrite -s 2 -n 5 a", "exclude each other"),
        ("rewrite a b", "only one input"),
    ],
)
def test_a_wrong_command_line_writes_nothing(arguments, cause):
    assert cause in run(GCOV_TOOL, *arguments.split(), status=1).stderr and sorted(os.listdir()) == ["a", "b", "c"]


def test_overlap_goes_to_the_real_tool():
    real = script("bin", 'echo real "$@"', "gcov-tool")
    assert run(GCOV_TOOL, "overlap", "-h", "a", env=search_path(GCOV_TOOL, real)).stdout == b"real overlap -h a\n"
    assert "no other gcov-tool" in run(GCOV_TOOL, "overlap", "a", "b", env=search_path(GCOV_TOOL), status=1).stderr
