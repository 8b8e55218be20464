"""collect is killed, or finds the disk full, at each system call that changes a file. strace injects the faults."""

import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from archives import pack
from stores import AFTER_FIRST_ROUND, collect, files_in, fill, listing, rejected
from tools import PROFUSE, generate, merge, tool

CHANGES = "mkdir|rename|link|rmdir|write|sync|flock|openat"
FAULTS = {"kill": "signal=KILL", "full": "error=ENOSPC"}


def traced(arguments, *options):
    """On one thread, since strace counts the calls of each thread apart. LeakSanitizer does not work under it."""
    command = [tool("strace"), "-o", "trace", *options, PROFUSE, "collect", "-j1", "--store=store", *arguments]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run(command, env=environment, capture_output=True, timeout=120).returncode


def faulty_runs(set_up, arguments, fault, paths=None):
    """Yields the step and the status of each run with one fault, with a fresh set-up before it.

    With `paths`, only the calls that name one of those fail. A command runs beside its collector, so its files may
    make one batch or two, and a run may end before the call that was to fail.
    """
    set_up()
    assert traced(arguments, "-y", "-e", f"trace=/{CHANGES}") == 0
    counts, steps = collections.Counter(), []
    for call, rest in re.findall(r"^(\w+)\((.*)", Path("trace").read_text(), re.M):
        counts[call] += 1
        is_change = call != "openat" or re.search("O_CREAT|O_TMPFILE", rest)
        if is_change and re.search(paths or "", rest):
            steps.append((call, counts[call]))
    assert len(steps) > 15
    struck = 0
    for call, number in steps:
        set_up()
        status = traced(arguments, "-e", f"trace={call}", "-e", f"inject={call}:{FAULTS[fault]}:when={number}")
        assert status in (0, -9 if fault == "kill" else 1)
        struck += status == -9 or "(INJECTED)" in Path("trace").read_text()
        yield f"{call} {number}", status
    assert struck > 15 if "--" in arguments else struck == len(steps)


@pytest.fixture
def spools():
    """Returns how to make two spools, and a store that has one file, and how to fill the spools again."""
    a, b, c, _ = (path.read_bytes() for path in generate("raw10", files=4, functions=3))
    archive = pack("tar", {"b": b, "c": c})
    contents = {"one": {"a": a, "sub/cut": a[:200], "notes": b"hello\n"}, "two": {"bc.tar": archive}}
    collect("--keep", "profiles/0003", store="earlier")

    def send():
        for name, files in contents.items():
            fill(name, files)

    def set_up():
        for name in ("store", *contents):
            shutil.rmtree(name, ignore_errors=True)
        shutil.copytree("earlier", "store")
        send()

    return set_up, send


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("options, sends_again", [([], False), (["--id=job"], False), (["--id=job"], True)])
def test_every_file_of_a_spool_counts_once(spools, fault, options, sends_again):
    set_up, send = spools
    flat, before = merge("profiles").stdout, merge("earlier").stdout
    for step, status in faulty_runs(set_up, [*options, "one", "two"], fault):
        # A full disk may keep single files from being claimed, and a batch with no id goes on without them.
        if status == 0 or options or fault == "kill":
            assert merge("store").stdout in ([flat] if status == 0 else [before, flat]), step
        if sends_again:
            send()
        collect(*options, "one", "two")
        assert merge("store").stdout == flat, step
        assert files_in("one") == {"notes": b"hello\n"} and os.listdir("two") == [], step
        assert rejected()["sub/cut"] == Path("profiles/0000").read_bytes()[:200], step


@pytest.mark.parametrize("fault", FAULTS)
def test_a_batch_in_two_spools_may_be_finished_one_spool_at_a_time(spools, fault):
    flat = merge("profiles").stdout
    for step, _ in faulty_runs(spools[0], ["one", "two"], fault):
        collect("two")
        collect("one")
        assert merge("store").stdout == flat, step


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("options", [[], ["--id=job"]])
def test_every_file_of_a_command_counts_once_in_a_new_store(fault, options):
    generate("raw10", files=2, functions=3)
    flat = merge("profiles").stdout
    arguments = [*options, "--", "sh", "-c", 'cp profiles/* "$PROFUSE_SPOOL" && touch ran']
    os.mkdir("empty")

    def set_up():
        shutil.rmtree("store", ignore_errors=True)
        Path("ran").unlink(missing_ok=True)

    for step, status in faulty_runs(set_up, arguments, fault):
        assert status != 0 or merge("store").stdout == flat, step
        collect(*arguments) if options or not Path("ran").exists() else collect("empty")
        assert merge("store").stdout == flat and listing()["files"] == 2, step


@pytest.mark.parametrize("fault", FAULTS)
def test_retention_that_is_interrupted_is_finished_by_the_next_run(spools, fault):
    def set_up():
        spools[0]()
        good = Path("one/a").read_bytes()
        collect("--date=2020-01-01", fill("old", {"a": good, "cut": good[:200]}))

    flat = merge("profiles").stdout
    for step, _ in faulty_runs(set_up, ["--retain=7d", "one", "two"], fault):
        collect("--retain=7d", "one", "two")
        assert merge("store").stdout == flat and "cut" not in rejected(), step


@pytest.mark.parametrize("fault", FAULTS)
def test_dumps_count_once_whichever_step_of_shrinking_them_fails(fault):
    """The command waits until the collector is idle, and ends once its dumps are claimed."""
    assert sum(path.stat().st_size for path in generate("raw10", files=3, functions=45000)) > 16 << 20
    flat = merge("profiles").stdout
    script = f"""{AFTER_FIRST_ROUND}
        cp profiles/* "$PROFUSE_SPOOL"; touch ran
        for i in $(seq 200); do kill -0 $PPID && test -e "$PROFUSE_SPOOL/0002" || break; sleep 0.01; done"""
    os.mkdir("empty")

    def set_up():
        shutil.rmtree("store", ignore_errors=True)
        Path("ran").unlink(missing_ok=True)

    shrunk = 0
    for step, _ in faulty_runs(set_up, ["--", "sh", "-c", script], fault, paths="/bases|/delta"):
        shrunk += any(Path("store").rglob("bases/0"))
        collect("empty")
        assert not Path("ran").exists() or merge("store").stdout == flat, step
    assert shrunk > 0


def test_a_batch_that_was_on_its_way_to_another_store_is_left_alone(spools):
    spools[0]()
    assert traced(["two"], "-e", "inject=fsync:signal=KILL") == -9
    assert "on its way to another store" in collect("two", store="other").stderr
    collect("two")
    assert (listing()["files"], listing("other")["files"]) == (3, 0)
