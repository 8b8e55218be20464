"""Standard input and output as other programs hand them over."""

import fcntl
import os
import select
import subprocess
import time
from pathlib import Path

import pytest
from tools import PROFUSE, merge

LINES = b"".join(b"1 f%d 0 1 g 0 0 5\n" % number for number in range(2000))


def test_a_non_blocking_input_is_waited_for():
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with subprocess.Popen([PROFUSE, "merge", "-o", "out", "-"], stdin=reader) as process:
        for piece in (LINES[:100], LINES[100:]):
            os.write(writer, piece)
            while select.select([reader], [], [], 0)[0] and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.05)  # so that profuse finds the pipe empty
        os.close(writer)
    assert process.returncode == 0 and Path("out").read_bytes() == merge("-", input=LINES).stdout


@pytest.mark.parametrize("arguments", [["lines"], ["--dump-input-file-list", *["lines"] * 2000], ["--help"]])
def test_a_non_blocking_output_gets_everything(arguments):
    Path("lines").write_bytes(LINES)
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.set_blocking(writer, False)
    with subprocess.Popen([PROFUSE, "merge", *arguments], stdout=writer) as process, open(reader, "rb") as pipe:
        os.close(writer)
        select.select([reader], [], [])
        time.sleep(0.05)  # so that profuse finds the pipe full
        assert pipe.read() == merge(*arguments).stdout
    assert process.returncode == 0


def test_a_closed_standard_descriptor_is_an_error():
    assert "standard input: Bad file" in merge("-", status=1, preexec_fn=lambda: os.close(0)).stderr
    assert "Bad file" in merge("-", input=b"1 f 0 1 g 0 0 1\n", status=1, preexec_fn=lambda: os.close(1)).stderr
