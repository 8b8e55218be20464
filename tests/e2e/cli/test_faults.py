"""What goes wrong around a merge: signals, disks, descriptors, memory, and files that change."""

import fcntl
import json
import os
import pty
import resource
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from tools import PROFUSE, generate, is_sanitized, limited, merge, refusal, run, tool


def waiting_on_a_pipe(*arguments, **options):
    """Starts a merge whose first input is a pipe. Once that can be opened, the inputs have been listed."""
    os.mkfifo("pipe")
    options.setdefault("stderr", subprocess.PIPE)
    process = subprocess.Popen(
        [PROFUSE, "merge", "-j", "1", "-o", "output/out", "pipe", *arguments], text=True, **options
    )
    return process, open("pipe", "wb")


@pytest.fixture(autouse=True)
def old_output():
    """No fault may touch the old output, or leave another file beside it."""
    Path("output").mkdir()
    Path("output/out").write_text("old")
    yield
    assert os.listdir("output") == ["out"] and Path("output/out").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_a_message_and_a_report(number):
    process, pipe = waiting_on_a_pipe("--report=report.json", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    with pipe:
        process.send_signal(number)
        assert f"interrupted by {number.name}" in process.communicate()[1] and process.returncode == -number
    assert json.loads(Path("report.json").read_text())["status"] == "failed"


@pytest.mark.parametrize("call", ["write", "sync", "rename"])
def test_sigkill_at_any_step_of_writing_leaves_the_old_output(call):
    Path("out").write_text("old")
    killing = [tool("strace"), "-f", "-o", os.devnull, "-e", f"inject=/{call}:signal=KILL"]
    run(*killing, PROFUSE, "merge", "-o", "out", *generate("raw10"), status=-signal.SIGKILL)
    assert Path("out").read_text() == "old"


@pytest.mark.parametrize("is_named", [False, True])
def test_only_a_file_that_was_found_in_a_directory_may_vanish(is_named):
    paths = generate("raw10")
    process, pipe = waiting_on_a_pipe("--dry-run", "--report=report.json", *(paths if is_named else ["profiles"]))
    with pipe:
        pipe.write(paths[0].read_bytes())
        paths[1].unlink()
    said = process.communicate()[1]
    (skipped,) = json.loads(Path("report.json").read_text())["skipped"]
    if is_named:
        assert f"error: {paths[1]}: No such file" in said and process.returncode == 1
    else:
        assert f"warning: {paths[1]}: it vanished" in said and process.returncode == 0
        assert skipped["id"] == "vanished-file" and said.endswith("skipped 0 bad and 0 empty; 1 vanished\n")


def test_a_link_that_leads_nowhere_has_not_vanished():
    generate("raw10")
    os.symlink("unmounted/run", "profiles/link")
    assert "profiles/link: No such file" in refusal("--failure-mode=all", "profiles")


def test_a_pool_file_is_read_under_the_lock_of_its_writer():
    (path,) = generate("raw10", files=1)
    whole, expected = path.read_bytes(), merge(path).stdout
    with open(path, "wb", buffering=0) as pool:
        fcntl.lockf(pool, fcntl.LOCK_EX)
        process = subprocess.Popen([PROFUSE, "merge", path], stdout=subprocess.PIPE)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        pool.write(whole)
    assert process.communicate()[0] == expected


def test_the_caller_may_hold_a_lock_on_a_merged_profile():
    merge("-o", "sum", *generate("raw10"))
    with open("sum", "r+b") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        assert not merge("-o", "sum", "sum", "profiles").stderr


def test_an_input_that_is_shorter_than_its_size():
    # Files in sysfs claim a page, and hold less: what a reader sees of a file that shrinks.
    assert "shrank from" in refusal("-o", "output/out", "/sys/devices/system/cpu/online")


def test_a_full_disk():
    paths = generate("raw10", functions=500)
    assert "cannot write the output" in refusal("-o", "output/out", *paths, **limited(resource.RLIMIT_FSIZE, 1000))
    assert "No space left on device" in refusal("-o", "/dev/full", *paths)


@pytest.mark.parametrize("option", ["-o", "--report", "--trace"])
def test_an_unwritable_output_is_found_before_any_input_is_read(option):
    os.mkfifo("never-written")
    assert "nowhere/out: cannot write" in refusal("-o", "output/out", option, "nowhere/out", "never-written")


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in merge(*generate("raw10"), stdout=writer, status=1).stderr
    os.close(writer)


def test_a_loop_of_links():
    generate("raw10")
    os.symlink(".", "profiles/loop")
    os.symlink("self", "self")
    assert "leads back" in refusal("-o", "output/out", "profiles")
    assert "Too many levels of symbolic links" in refusal("-o", "output/out", "self")


def test_many_inputs_need_few_descriptors():
    Path("one").write_text("1 f 0 1 g 0 0 1\n")
    Path("list").write_text("one\n" * 5000)
    assert merge("-j", 16, "-f", "list", **limited(resource.RLIMIT_NOFILE, 64)).stdout == b"1 f 0 1 g 0 0 5000\n"


def test_small_files_that_claim_terabytes_are_refused_in_a_gigabyte():
    # A sanitizer needs the address space for itself.
    cap = {} if is_sanitized() else limited(resource.RLIMIT_AS, 1 << 30)
    Path("raw").write_bytes((b"\x81rforpl\xff" + struct.pack("<QQQ", 10, 0, 1 << 40)).ljust(1024, b"\0"))
    assert "truncated" in refusal("raw", **cap)
    blocks = (b"\x02\x00\x10\x00" * 80_000)[:-4] + b"\x03\x00\x10\x00"  # each repeats one byte 128 KiB times
    Path("unstated").write_bytes(b"\x28\xb5\x2f\xfd\x00\x58" + blocks)
    Path("stated").write_bytes(b"\x28\xb5\x2f\xfd\xc0\x58" + struct.pack("<Q", 80_000 << 17) + blocks)
    for name in ("unstated", "stated"):
        assert "more than" in refusal("--max-expanded-size=2G", name, **cap)


@pytest.mark.parametrize("option", ["-f", "-r", "--prof-sym-list"])
def test_a_list_is_held_to_the_memory_limit(option):
    Path("list").write_bytes(run(tool("zstd"), input=b"\n" * (40 << 20)).stdout)
    assert "list: the file takes more than" in refusal("--max-memory=64M", option, "list", "-")


def test_progress_is_shown_on_a_terminal_and_erased():
    terminal, child = pty.openpty()
    process, pipe = waiting_on_a_pipe("--dry-run", stderr=child)
    os.close(child)
    with pipe:
        assert b"\rprofuse: 0 of 1 file, " in os.read(terminal, 100)
        pipe.write(b"1 f 0 1 g 0 0 1\n")
    assert process.wait() == 0 and os.read(terminal, 10_000).endswith(b"\r\x1b[K")
    os.close(terminal)
