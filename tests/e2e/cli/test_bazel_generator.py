"""profuse with the arguments that Bazel gives its report generator."""

import os
import subprocess
from pathlib import Path

from tools import PROFUSE, run
from tracefiles import section, write


def generate_report(listing, *flags, **options):
    write("list", listing)
    return run(PROFUSE, "--reports_file=list", "--output_file", "report", *flags, **options)


def test_links_empty_files_and_baselines_with_no_environment():
    write("real", "TN:dropped\n", section("DA:1,2"))
    Path("#2,a test").mkdir()
    os.symlink("../real", "#2,a test/coverage.dat")
    write("failed.dat")
    write("baseline.dat", section(""), section("", "unused.c"))
    write("list", "#2,a test/coverage.dat\nfailed.dat\nreal\nbaseline.dat")
    command = [PROFUSE, "--reports_file=list", "--output_file=report", "--parse_parallelism=3"]
    result = subprocess.run(command, env={}, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    expected = section("FNF:0;FNH:0;DA:1,4;LH:1;LF:1") + section("FNF:0;FNH:0;LH:0;LF:0", "unused.c")
    assert Path("report").read_text() == expected


def test_no_coverage_is_an_empty_report():
    for listing in ("", f"{write('empty')}\n{write('blank', chr(10))}\n"):
        write("report", section("DA:1,1"))
        assert generate_report(listing).stderr == "" and Path("report").read_bytes() == b""


def test_what_cannot_be_done_is_status_1():
    assert "absent" in generate_report("absent\n", status=1).stderr
    assert "--no_such_flag" in generate_report("", "--no_such_flag", status=1).stderr
    for_one_test = ["--coverage_dir=.", "--output_file=report", "--filter_sources=/usr/.+", "--source_file_manifest=x"]
    assert "--coverage_output_generator" in run(PROFUSE, *for_one_test, status=1).stderr
    assert not Path("report").exists()
