"""A build for another processor, under its emulator, gives the bytes of this host's build."""

import os
import shlex

import pytest
from every_job import FAMILIES, check_every_job
from tools import PROFUSE, ROOT, missing, public_samples, run


@pytest.fixture
def emulated():
    return shlex.split(os.environ.get("PROFUSE_EMULATED") or missing("a cross build"))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_command(emulated, family):
    check_every_job(*emulated, families=[family])


def check_same_merges(emulated, paths):
    """Files that are refused must be refused in the same words."""
    merged = 0
    for path in paths:
        for options in ([], ["--partial"]):
            script = '"$@" 2>&1; echo status $?'
            ours, theirs = (
                run("sh", "-c", script, "sh", *program, "merge", *options, path, path).stdout
                for program in ([PROFUSE], emulated)
            )
            assert ours == theirs, path
            merged += ours.endswith(b"status 0\n")
    assert merged > 8


def test_what_releases_have_stored(emulated):
    check_same_merges(emulated, sorted((ROOT / "tests/e2e/released").iterdir()))


@pytest.mark.parametrize("folder", ["llvm-instr", "bolt", "gcc-autofdo", "lcov"])
def test_the_profiles_of_real_programs(emulated, folder):
    check_same_merges(emulated, sorted(path for path in public_samples(folder).rglob("*") if path.is_file()))
