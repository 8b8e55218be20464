"""Threads, statistics, help and messages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tools import PROFUSE, ROOT, generate, merge, refusal, run

WRITE_ONCE_ALL_ARE_OPEN = """
import sys
pipes = [open(name, "wb", buffering=0) for name in sys.argv[2:]]
for pipe in pipes:
    pipe.write(open(sys.argv[1], "rb").read())
"""


def test_sixteen_threads_read_sixteen_files_at_once():
    """Opening a pipe waits for its reader, so this ends only if every pipe has a thread of its own."""
    (profile,) = generate("raw10", files=1)
    pipes = [f"pipe{i}" for i in range(16)]
    for pipe in pipes:
        os.mkfifo(pipe)
    with subprocess.Popen([PROFUSE, "merge", "-j", "16", "-o", "out", *pipes]) as job:
        try:
            run(sys.executable, "-c", WRITE_ONCE_ALL_ARE_OPEN, profile, *pipes)
            assert job.wait(300) == 0
        finally:
            job.kill()
    assert Path("out").read_bytes() == merge(f"--weighted-input=16,{profile}").stdout


def test_the_default_thread_count_follows_cpu_affinity():
    one_processor = {min(os.sched_getaffinity(0))}
    said = merge("--stats", *generate("raw10"), preexec_fn=lambda: os.sched_setaffinity(0, one_processor)).stderr
    assert re.search(r"^threads +1,", said, re.M)


def test_statistics():
    said = merge("--stats", "--kernel=portable", "-j=3", ROOT / "scripts/example/profiles").stderr
    assert re.search(r"^files +3 merged of 3\n +3 in LLVM raw 10$", said, re.M)
    assert re.search(r"^threads +3, with the portable kernel$", said, re.M)
    for row in ("bytes", "throughput", "peak memory", "read", "decode", "normalise", "shard-merge", "emit"):
        assert re.search(rf"^ *{row} +\d", said, re.M)


@pytest.mark.parametrize(
    "option, complaint",
    [("--kernel=mmx", "portable"), ("--llvm-version=3", "from 4"), ("-j=x", "number"), ("--sprase", "--sparse")],
)
def test_bad_options(option, complaint):
    assert complaint in refusal(option, "input")


def test_help_and_version():
    assert b"--weighted-input" in merge("--help").stdout
    assert run(PROFUSE, "help", "help").stdout == run(PROFUSE, "--help").stdout
    assert re.fullmatch(rb"profuse \d+\.\d+\.\d+\n", run(PROFUSE, "--version").stdout)


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("mrege", "merge"),
        ("Merge", "merge"),
        ("shwo", "show"),
        ("coll", "collect"),
        ("version", "--version"),
        ("merge --threads=2", "--num-threads"),
        ("merge --max_skipped=1", "--max-skipped"),
        ("merge --no-sparse", "--sparse=false"),
        ("merge --nosparse", "--sparse=false"),
        ("show --josn", "--json"),
        ("collect --STORE=x", "--store"),
        ("frobnicate", None),
        ("merge --frobnicate", None),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(typed, meant):
    said = run(PROFUSE, *typed.split(), status=1).stderr
    assert f"'{typed.split()[-1]}'" in said and re.findall("did you mean '(.*)'", said) == [meant] * bool(meant)


def test_a_thousand_like_faults_make_a_few_lines():
    Path("junk").mkdir()
    for i in range(1000):
        Path(f"junk/{i:03}\x1b").write_bytes(b"\0junk")
    lines = refusal("junk").splitlines()
    assert lines[0].startswith(r"profuse: error: junk/000\x1b: offset 0x0: unrecognized profile format")
    assert "profuse: error: and 995 more like this" in lines
    assert len(lines) < 10


def test_trusting_build_ids_changes_nothing_for_a_format_that_has_none():
    generate("fdata")
    result = merge("--trust-build-id", "profiles")
    assert result.stderr == "" and result.stdout == merge("profiles").stdout
