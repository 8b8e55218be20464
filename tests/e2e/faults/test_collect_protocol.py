"""collect is killed, or finds the disk full, at each system call that changes a file. strace injects the faults."""

import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from archives import pack
from stores import collect, files_in, fill, listing, rejected
from tools import PROFUSE, generate, merge, tool

CHANGES = "mkdir|rename|link|rmdir|write|sync|flock"
FAULTS = {"kill": "signal=KILL", "full": "error=ENOSPC"}


def traced(arguments, *options):
    """On one thread, since strace counts the calls of each thread apart. LeakSanitizer does not work under it."""
    command = [tool("strace"), "-o", "trace", *options, PROFUSE, "collect", "-j1", "--store=store", *arguments]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run(command, env=environment, capture_output=True, timeout=120).returncode


def faulty_runs(set_up, arguments, fault):
    """Yields after each run with one fault, with a fresh set-up before it."""
    set_up()
    assert traced(arguments, "-e", f"trace=/{CHANGES}") == 0
    calls = collections.Counter(re.findall(r"^(\w+)\(", Path("trace").read_text(), re.M))
    assert calls.total() > 15
    for call, count in calls.items():
        for number in range(1, count + 1):
            set_up()
            status = traced(arguments, "-e", f"trace={call}", "-e", f"inject={call}:{FAULTS[fault]}:when={number}")
            assert status == -9 if fault == "kill" else status in (0, 1)
            yield f"{call} {number}"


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
    for step in faulty_runs(set_up, [*options, "one", "two"], fault):
        assert fault == "full" or merge("store").stdout in (before, flat), step
        if sends_again:
            send()
        collect(*options, "one", "two")
        assert merge("store").stdout == flat, step
        assert files_in("one") == {"notes": b"hello\n"} and os.listdir("two") == [], step
        assert rejected()["sub/cut"] == Path("profiles/0000").read_bytes()[:200], step


@pytest.mark.parametrize("fault", FAULTS)
def test_a_batch_in_two_spools_may_be_finished_one_spool_at_a_time(spools, fault):
    flat = merge("profiles").stdout
    for step in faulty_runs(spools[0], ["one", "two"], fault):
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

    for step in faulty_runs(set_up, arguments, fault):
        collect(*arguments) if options or not Path("ran").exists() else collect("empty")
        assert merge("store").stdout == flat and listing()["files"] == 2, step


def test_a_batch_that_was_on_its_way_to_another_store_is_left_alone(spools):
    spools[0]()
    assert traced(["two"], "-e", "inject=fsync:signal=KILL") == -9
    assert "on its way to another store" in collect("two", store="other").stderr
    collect("two")
    assert (listing()["files"], listing("other")["files"]) == (3, 0)
