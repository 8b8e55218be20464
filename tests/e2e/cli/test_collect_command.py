"""collect runs a command, and takes the profiles that it writes."""

import glob
import os
import signal
from pathlib import Path

import pytest
from stores import AFTER_FIRST_ROUND, collect, files_in, fill, listing, rejected, start_collect, wait_until
from tools import generate, merge

DUMP = 'cp profiles/* "$PROFUSE_SPOOL"'


def test_the_command_keeps_its_words_its_streams_and_its_status():
    generate("raw10")
    Path("words").write_text("expanded")
    script = f'{DUMP}; cat; echo "$@"; exit 7'
    result = collect("--", "sh", "-c", script, "sh", "@words", "--", "--help", input=b"in ", status=7)
    assert result.stdout == b"in @words -- --help\n" and result.stderr == ""
    assert merge("store").stdout == merge("profiles").stdout
    assert not list(Path("store").glob(".profuse-run*"))


def test_the_runtimes_are_pointed_at_the_spool():
    old = {"LLVM_PROFILE_FILE": "x%c.profraw", "MEMPROF_OPTIONS": "verbosity=1"}
    result = collect("--", "env", env=old)
    variables = dict(line.split("=", 1) for line in result.stdout.decode().splitlines() if "=" in line)
    spool = variables["PROFUSE_SPOOL"]
    assert spool.startswith(f"{Path.cwd()}/store/") and variables["LLVM_PROFILE_FILE"] == f"{spool}/%p-%m%c.profraw"
    assert variables["MEMPROF_OPTIONS"] == f'verbosity=1:log_path="{spool}/memprof"'
    assert "no profile of the command" in result.stderr
    assert "cannot write to a path with %" in collect("--", "env", store="100%", status=1).stderr


@pytest.mark.parametrize(
    "command, status", [(["no-such-program"], 127), (["/"], 126), (["sh", "-c", "kill -PIPE $$"], 128 + signal.SIGPIPE)]
)
def test_the_status_is_the_one_that_a_shell_gives(command, status):
    collect("--", *command, status=status)


@pytest.mark.parametrize("name", ["TERM", "HUP", "USR1"])
def test_a_signal_reaches_the_command_whose_last_profiles_count(name):
    generate("raw10")
    script = f"trap '{DUMP}; exit 5' {name}; touch ready; while sleep 0.01; do :; done"
    process = start_collect("--", "sh", "-c", script)
    wait_until(Path("ready").exists)
    process.send_signal(getattr(signal, f"SIG{name}"))
    assert process.wait(120) == 5 and listing()["files"] == 3


def test_a_retried_command_counts_once():
    generate("raw10")
    collect("--keep", "--date=2020-01-01", "profiles")
    for _ in range(2):
        collect("--id=job", "--retain=7d", "--", "sh", "-c", DUMP)
    assert merge("store").stdout == merge("profiles").stdout and listing()["days"][0]["ids"] == ["job"]


def waiting_after_many_dumps(*options, then="true"):
    """A collector whose command has written 40 MB, and a cut dump, and now waits for its input to end."""
    paths = generate("raw-binaries", files=60, functions=8000)
    Path("profiles/0000-cut").write_bytes(paths[1].read_bytes()[:-100])
    assert sum(path.stat().st_size for path in paths) > 30 << 20
    ends = os.pipe()
    script = f"{AFTER_FIRST_ROUND}; {DUMP}; touch ready; cat; {then}"
    process = start_collect(*options, "--", "sh", "-c", script, stdin=ends[0])
    wait_until(lambda: Path("ready").exists() and glob.glob("store/.profuse-run*/spool/.profuse-*/bases/0"))
    return process, ends[1], merge(*paths).stdout


@pytest.mark.parametrize("options, is_killed", [([], False), ([], True), (["--id=job"], False)])
def test_dumps_that_wait_as_deltas_count_once_and_are_set_aside_whole(options, is_killed):
    process, pipe, flat = waiting_after_many_dumps(*options)
    if is_killed:
        process.kill()
        process.wait()
    os.close(pipe)
    process.communicate()
    os.mkdir("empty")
    collect("empty")
    assert merge("store").stdout == flat and rejected()["0000-cut"] == Path("profiles/0000-cut").read_bytes()
    assert not [name for name in files_in("store") if name.startswith(".profuse-run")]


def test_dumps_that_arrive_while_a_full_batch_is_merged_count_once():
    """An indexed profile is not shrunk, so its copies fill a batch."""
    merge("-o", "profiles/indexed", *generate("raw10", files=1, functions=30000))
    assert 40 * Path("profiles/indexed").stat().st_size > 100 << 20
    script = 'for i in $(seq 40); do for f in 0000 indexed; do cp profiles/$f "$PROFUSE_SPOOL/$i$f"; done; done'
    collect("--", "sh", "-c", script)
    assert merge("store").stdout == merge("--weighted-input=40,profiles").stdout


def test_dumps_that_conflict_are_set_aside_whole():
    Path("other").write_text(":ir\nf\n1\n1\n5\n")
    process, pipe, _ = waiting_after_many_dumps(then='cp other "$PROFUSE_SPOOL"')
    os.close(pipe)
    assert b"nothing is collected" in process.communicate()[1] and process.returncode == 1
    assert rejected().items() > files_in("profiles").items()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_an_attempt_that_was_interrupted_is_set_aside_and_leaves_its_id_to_the_retry(stop):
    process, pipe, flat = waiting_after_many_dumps("--id=job")
    process.send_signal(stop)
    process.wait()
    os.close(pipe)
    process.communicate()
    for name, file in [("another", "0001"), ("job", "0002")]:
        collect(f"--id={name}", "--", "sh", "-c", f'cp profiles/{file} "$PROFUSE_SPOOL"')
    assert merge("store").stdout == merge("profiles/0001", "profiles/0002").stdout
    assert merge(*Path("store/profuse-rejected").rglob("*.partial")).stdout == flat


def test_a_process_that_outlives_the_command_counts_only_with_the_attempt_that_counted():
    generate("raw10")
    os.mkdir("empty")
    for _ in range(2):
        spool = collect("--id=job", "--", "sh", "-c", 'cp profiles/0000 "$PROFUSE_SPOOL"; echo "$PROFUSE_SPOOL"').stdout
        fill(spool.decode().strip(), {"late": Path("profiles/0001").read_bytes()})
        collect("empty")
    both = merge("profiles/0000", "profiles/0001").stdout
    assert merge("store").stdout == merge(*Path("store/profuse-rejected").rglob("*.partial")).stdout == both
