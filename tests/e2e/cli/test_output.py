"""The output appears whole or not at all."""

import os
import pty
import resource
import stat
from pathlib import Path

import pytest

from tools import generate, merge, refusal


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
