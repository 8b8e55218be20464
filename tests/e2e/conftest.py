"""Runs each test in a directory of its own, and tells CTest when a whole file was skipped."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
pytest.register_assert_rewrite("tools")

ALL_SKIPPED = 77
os.environ["PROFUSE_PROCESSORS"] = "1024"  # so that every thread of -j runs, however small the machine


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def good():
    """Eight good files, and beside them one that is cut short and one that is empty. Gives the good ones' merge."""
    from tools import generate, merge

    paths = generate("raw10", files=8)
    Path("profiles/cut").write_bytes(paths[0].read_bytes()[:200])
    Path("profiles/empty").touch()
    return merge(*paths).stdout


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
