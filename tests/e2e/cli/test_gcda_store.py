"""Stores of .gcda files, and their ageing."""

import shlex
import signal
from pathlib import Path

import pytest
from gcda_files import arcs_in, gcda, tree
from stores import AFTER_FIRST_ROUND, collect, files_in, fill, rejected
from tools import PROFUSE, generate, merge, refusal, run, tool


def test_a_build_tree_is_a_spool_and_so_is_a_directory_of_roots():
    others = {"sub/a.gcno": b"oncg*22B\0", "sub/a.o": b"\x7fELF\0", "sub/a.gcda.orig": gcda(1000)}
    collect(fill("build", {"sub/a.gcda": gcda(1), **others}))
    collect(f"--roots={fill('runs', {'1/sub/a.gcda': gcda(10), '2/sub/a.gcda': gcda(100)})}")
    merge("-o", "out", "store")
    assert files_in("out") == {"sub/a.gcda": gcda(111, runs=3)}
    assert files_in("build") == others and files_in("runs") == rejected() == {}


def collect_killed_after_one_claim(*arguments):
    killing = [tool("strace"), "-fo", "trace", "-e", "inject=renameat2:signal=KILL:when=2"]
    run(*killing, PROFUSE, "collect", "--store=store", *arguments, status=-signal.SIGKILL)


def test_an_interrupted_batch_keeps_its_roots():
    fill("runs", {"1/sub/a.gcda": gcda(10), "2/sub/a.gcda": gcda(100)})
    collect_killed_after_one_claim("--roots=runs")
    (left,) = Path("runs").glob("[12]/sub/a.gcda")
    left.unlink()
    collect("runs")
    merge("-o", "out", "store")
    assert list(tree("out")) == ["sub/a.gcda"]


@pytest.mark.parametrize("spool", ["spool/1", "--roots=spool"])
def test_a_file_that_goes_back_keeps_its_path_if_its_name_is_taken(spool):
    fill("spool/1", {"sub/a.gcda": gcda(1), "z.gcda": gcda(5)})
    collect_killed_after_one_claim("--id=night", spool)
    assert not Path("spool/1/sub/a.gcda").exists()
    fill("spool/1", {"sub/a.gcda": gcda(10)})
    collect(spool)
    merge("-o", "out", "store")
    assert arcs_in("out") == {"sub/a.gcda": 11, "z.gcda": 5} and files_in("spool") == {}


def test_an_excluded_root_stays_in_the_spool():
    collect("--exclude=2", f"--roots={fill('runs', {'1/a.gcda': gcda(1), '2/a.gcda': gcda(10)})}")
    merge("-o", "out", "store")
    assert arcs_in("out") == {"a.gcda": 1} and files_in("runs") == {"2/a.gcda": gcda(10)}


def test_a_hidden_build_directory_in_a_process_s_root_is_not_waited_for():
    collect("--quiet-period=86400", fill("spool", {"profuse-roots/7/.libs/a.gcda": gcda(1)}), timeout=120)
    merge("-o", "out", "store")
    assert arcs_in("out") == {".libs/a.gcda": 1}


def test_days_fade_and_the_current_build_decides_shape_and_stamp():
    collect("--date=2026-03-01", fill("spool", {"a.gcda": gcda(80, stamp=9), "b.gcda": gcda(8), "gone.gcda": gcda(1)}))
    today = {"a.gcda": gcda(10, stamp=5), "b.gcda": gcda(3, cfg=4)}
    collect("--date=2026-03-02", fill("spool", today))
    assert "b.gcda is from two builds" in refusal("-o", "out", "store")
    merge("-o", "window", "--window=1d", "store")
    assert tree("window") == today
    merge("-o", "out", f"--current={fill('today', today)}", "store")
    assert tree("out") == {"a.gcda": gcda(90, runs=2, stamp=5), "b.gcda": gcda(6, runs=2, cfg=4)}
    merge("-o", "out", "--current=today", "--half-life=1d", "store")
    assert arcs_in("out")["a.gcda"] == 50


# Writes a file as GCC's runtime would, in a process of its own.
AS_RUNTIME = """sh -c 'root=$(echo "$GCOV_PREFIX" | sed "s/%p/$$/"); mkdir -p "$root/b" && cp a.gcda "$root/b"'"""


def test_each_process_of_a_command_has_a_root():
    fill(".", {"a.gcda": gcda(1)})
    for _ in range(2):
        assert collect("--", "sh", "-c", f"{AS_RUNTIME}; {AFTER_FIRST_ROUND}; {AS_RUNTIME}").stderr == ""
    merge("-o", "out", "store")
    assert tree("out") == {"b/a.gcda": gcda(4, runs=4)} and not list(Path("store").glob(".profuse-run-*"))


def test_a_command_with_other_profiles_keeps_its_store_and_then_its_prefix():
    fill(".", {"a.gcda": gcda(1)})
    raw = generate("raw10")[0]
    late = f'cp {shlex.quote(str(raw))} "$PROFUSE_SPOOL"'
    collect("--", "sh", "-c", f"{AS_RUNTIME}; {AFTER_FIRST_ROUND}; {late}")
    assert merge("store").stdout == merge(raw).stdout and gcda(1) in rejected().values()
    for options in ([], ["--store=new", "--instr"]):
        printed = collect(*options, "--", "sh", "-c", 'echo "$GCOV_PREFIX"', env={"GCOV_PREFIX": "mine"}).stdout
        assert printed == b"mine\n"
