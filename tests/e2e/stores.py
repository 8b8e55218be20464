"""Stores, and collectors that run beside a test."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tools import PROFUSE, run

# Makes a command wait until its collector has had its first look at the spool, which commits whatever it finds. The
# collector starts to watch the spool during that look, with the store locked.
AFTER_FIRST_ROUND = """until grep -qs inotify /proc/$PPID/fdinfo/*; do sleep 0.01; done
    find store -name .profuse-lock -exec flock {} true ';'"""


def collect(*arguments, store="store", **options):
    return run(PROFUSE, "collect", f"--store={store}", *arguments, **options)


def listing(store="store"):
    return json.loads(run(PROFUSE, "show", "--json", store).stdout)


def files_in(directory):
    """The contents of every file below a directory, hidden ones too, by relative path."""
    paths = (path for path in Path(directory).rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths}


def rejected(store="store"):
    """What was set aside, by its name in the spool."""
    return {name.split("/", 2)[2]: content for name, content in files_in(f"{store}/profuse-rejected").items()}


def fill(directory, files):
    for name, content in files.items():
        path = Path(directory, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(directory)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_collect(*arguments, **options):
    return subprocess.Popen([PROFUSE, "collect", "--store=store", *arguments], stderr=subprocess.PIPE, **options)


@contextmanager
def watching(*arguments, stop=signal.SIGTERM):
    """A collector that is stopped at the end, and must then exit with 0."""
    process = start_collect("--watch", *arguments)
    try:
        wait_until(lambda: os.path.exists("store/profuse-store"))
        yield process
        process.send_signal(stop)
        said = process.communicate(timeout=120)[1]
        assert process.returncode == 0, said
    finally:
        process.kill()
