"""Every way to name the inputs gives the same merge."""

import os
import shutil
from pathlib import Path

import pytest

from tools import PROFUSE, generate, merge, refusal, run, tool, unprivileged


@pytest.fixture
def files():
    return generate("raw10")


@pytest.fixture
def expected(files):
    result = merge(*files)
    assert result.stdout.startswith(b"\xfflprofi\x81") and not result.stderr
    return result.stdout


def test_directory(files, expected):
    Path("profiles/nested").mkdir()
    files[0].rename("profiles/nested/.hidden")
    assert merge("profiles").stdout == expected


def test_standard_input(files, expected):
    assert merge("-", *files[1:], input=files[0].read_bytes()).stdout == expected


def test_pipes(files, expected):
    script = '"$0" merge <(cat "$1") <(gzip -c "$2") "$3"'
    assert run("bash", "-c", script, PROFUSE, *files).stdout == expected


@pytest.mark.parametrize("compressor", ["zstd", "gzip", "bzip2", "xz"])
def test_real_compressors_with_a_member_for_each_run(files, expected, compressor):
    members = [run(tool(compressor), "-c", input=path.read_bytes()).stdout for path in files]
    Path("all.profraw").write_bytes(b"".join(members))
    assert merge("all.profraw").stdout == expected


def test_response_file(files, expected):
    Path("arguments").write_text("\n".join(["-o", "'the output'", *map(str, files)]))
    merge("@arguments")
    assert Path("the output").read_bytes() == expected


def test_list_in_a_file_or_on_standard_input(files, expected):
    listing = "".join(f"{path}\r\n" for path in files).encode()
    Path("list").write_bytes(listing)
    assert merge("-f", "list").stdout == expected
    assert merge("-f", "-", input=listing).stdout == expected


def test_a_weight_is_as_many_copies(files, expected):
    thrice = merge(*files, *files, *files).stdout
    assert thrice != expected
    assert merge("--weighted-input=3,profiles").stdout == thrice
    assert merge("profiles", "-f", "-", input=b"2,profiles\n").stdout == thrice


def test_the_output_is_no_input_of_its_own_directory(files, expected):
    for _ in range(2):
        assert not merge("-o", "profiles/merged", "profiles").stderr
        assert Path("profiles/merged").read_bytes() == expected
    with open("profiles/merged", "wb") as redirected:
        assert not merge("profiles", stdout=redirected).stderr
    assert Path("profiles/merged").read_bytes() == expected


def test_a_pipe_in_a_directory_is_passed_over_aloud(files, expected):
    os.mkfifo("profiles/pipe")
    result = merge("profiles")
    assert result.stdout == expected
    assert "warning: profiles/pipe: passed over" in result.stderr
    assert "warning: profiles/pipe: passed over" in merge("--dump-input-file-list", "profiles").stderr


def test_missing_inputs_are_errors(files):
    assert "error: absent: No such file or directory" in refusal("absent", *files)
    assert "error: absent: No such file or directory" in refusal("-f", "absent")
    assert "no input files" in refusal()
    assert "standard input is named twice" in refusal("-", "-f", "-")
    shutil.rmtree("profiles")
    Path("profiles").mkdir()
    assert "profiles: no profile can be merged: there are no files" in refusal("profiles")


def test_an_endless_stream_stops_at_the_limit():
    assert "more than 1048576 bytes" in refusal("--max-expanded-size=1M", "/dev/zero")


def test_a_directory_that_cannot_be_listed_may_be_excluded(expected):
    Path("profiles/lost+found").mkdir(mode=0)
    command = [*unprivileged(), PROFUSE, "merge", "profiles"]
    assert "lost+found: Permission denied" in run(*command, "--failure-mode=all", status=1).stderr
    for glob in ("lost+found", "lost+found/*"):
        assert run(*command, f"--exclude={glob}").stdout == expected
    Path("profiles/lost+found").rmdir()
