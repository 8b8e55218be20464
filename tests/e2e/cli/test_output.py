"""The output appears whole or not at all."""

import json
import os
import pty
import resource
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest

from tools import PROFUSE, generate, merge, refusal, run, tool, unprivileged


@pytest.fixture
def expected():
    return merge(*generate("raw10")).stdout


def test_a_bad_input_leaves_the_old_output_and_nothing_else(expected):
    Path("out").write_text("old")
    Path("profiles/cut").write_bytes(Path("profiles/0000").read_bytes()[:200])
    said = refusal("-o", "out", "profiles")
    assert "profuse: error: profiles/cut: offset 0x90: truncated file" in said
    assert "profuse: hint: " in said
    assert Path("out").read_text() == "old"
    assert sorted(os.listdir()) == ["out", "profiles"]


def test_a_failed_write_leaves_the_old_output_and_nothing_else(expected):
    Path("out").write_text("old")
    said = refusal("-o", "out", "profiles", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert "out: cannot write the output: File too large" in said
    assert Path("out").read_text() == "old"
    assert sorted(os.listdir()) == ["out", "profiles"]


def test_an_output_that_cannot_be_made_is_found_before_the_merge():
    said = refusal("-o", "absent/out", "missing.profraw")
    assert said == "profuse: error: absent/out: cannot write the output: No such file or directory\n"
    assert "Is a directory" in refusal("-o", ".", "missing.profraw")


def test_a_link_is_followed_and_the_mode_is_kept(expected):
    Path("target").write_text("old")
    Path("target").chmod(0o640)
    Path("link").symlink_to("target")
    merge("-o", "link", "profiles")
    assert Path("link").is_symlink()
    assert Path("target").read_bytes() == expected
    assert stat.S_IMODE(Path("target").stat().st_mode) == 0o640


def test_devices_are_written_in_place(expected):
    assert merge("-o", "/dev/stdout", "profiles").stdout == expected
    assert merge("-o", "/dev/null", "profiles").stdout == b""
    assert Path("/dev/null").is_char_device()
    assert "No space left on device" in refusal("-o", "/dev/full", "profiles")


def test_a_closed_pipe_is_an_error(expected):
    reader, writer = os.pipe()
    os.close(reader)
    assert "standard output: cannot write the output: Broken pipe" in refusal("profiles", stdout=writer)


def test_binary_output_does_not_go_to_a_terminal(expected):
    _, terminal = pty.openpty()
    assert "name a file with -o" in refusal("profiles", stdout=terminal)


def test_a_dry_run_checks_the_output_and_leaves_it_alone(expected):
    assert "absent/out: cannot write the output" in refusal("--dry-run", "-o", "absent/out", "profiles")
    with open(__file__) as read_only:
        assert "Bad file descriptor" in merge("--dry-run", "profiles", stdout=read_only, status=1).stderr
    os.mkfifo("unread")
    merge("--dry-run", "-o", "unread", "profiles")
    merge("--dry-run", "-o", "out", "profiles")
    assert sorted(os.listdir()) == ["profiles", "unread"]


def test_the_owner_and_the_acl_are_kept(expected):
    Path("out").write_text("old")
    run(tool("setfacl"), "-m", "u:4242:r", "out")
    if os.geteuid() == 0:
        os.chown("out", 12345, 23456)
    before = run(tool("getfacl"), "-n", "out").stdout
    merge("-o", "out", "profiles")
    assert Path("out").read_bytes() == expected and run(tool("getfacl"), "-n", "out").stdout == before


def test_a_file_in_a_read_only_directory_is_overwritten(expected):
    Path("published").mkdir()
    Path("published/out").write_bytes(old := b"old" * len(expected))
    Path("published").chmod(0o555)
    command = [*unprivileged(), PROFUSE, "merge", "profiles", "-o"]
    run(*command, "published/out", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert Path("published/out").read_bytes() == old
    run(*command, "published/out")
    assert Path("published/out").read_bytes() == expected
    assert "no file can be made in the directory published" in run(*command, "published/new", status=1).stderr


def test_a_bind_mounted_file_is_overwritten(expected):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode != 0:
        pytest.skip("this system lets no user mount")
    Path("host").write_text("old")
    Path("out").touch()
    run("unshare", "-rm", "sh", "-c", 'mount --bind host out && "$0" merge -o out profiles', PROFUSE)
    assert Path("host").read_bytes() == expected and sorted(os.listdir()) == ["host", "out", "profiles"]


def test_the_directory_is_synced_after_the_rename(expected):
    tracing = [tool("strace"), "-fy", "-e", "trace=/^rename,fsync"]
    said = run(*tracing, PROFUSE, "merge", "-o", "out", "profiles", env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr
    assert f"<{Path.cwd()}>" in said.split("rename")[-1].split("fsync")[1]


def test_a_signal_after_the_rename_is_not_swallowed(expected):
    os.mkfifo("trace")  # which nobody reads, so the run waits there
    command = [PROFUSE, "merge", "-o", "out", "--trace=trace", "--report=report", "profiles"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("out").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert "after the whole output was written" in process.communicate()[1]
    assert process.returncode == -signal.SIGTERM and Path("out").read_bytes() == expected
    assert json.loads(Path("report").read_text())["errors"][0]["id"] == "interrupted-after-output"
