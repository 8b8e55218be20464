"""A message names the real cause."""

import gzip
from pathlib import Path

import pytest
from tools import drop_in, generate, merge, refusal, report_of, run

PPROF = b"\x0a\x04\x08\x01\x10\x02\x32\x00\x32\x07samples\x32\x05count"


@pytest.mark.parametrize(
    "content, wanted",
    [
        (b"PERFILE2\x68" + bytes(99), "perf-data"),
        (gzip.compress(PPROF), "pprof-file"),
        (b"Recorded MIBs (incl. live on exit):\nMemory allocation stack id = 1\n", "memprof-text"),
        (b"MIB:1/1/64.00/64/64/0.00/0/0/0.00/0/0/0/0/0/0\nStack for id 1:\n", "memprof-text"),
        (b"==7==Process memory map follows:\n", "memprof-text"),
        (b"oncg*22B", "coverage-file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "lfs-pointer"),
        (b"<!DOCTYPE html>\n<title>Sign in</title>\n", "web-page"),
        (bytes(100), "zero-filled"),
    ],
)
def test_a_foreign_file_is_named_for_what_it_is(content, wanted):
    assert report_of("-", input=content, status=1)[0]["errors"][0]["id"] == wanted


@pytest.mark.parametrize("kind", ["raw10", "sample", "fdata"])
@pytest.mark.parametrize("heading", [b"", b"# a comment\n"])
def test_cr_line_ends_are_named(kind, heading):
    text = merge(*([] if kind == "fdata" else ["--text"]), *generate(kind, files=1, functions=3)).stdout
    report, _ = report_of("-", input=(heading + text).replace(b"\n", b"\r"), status=1)
    assert report["errors"][0]["id"] == "cr-line-ends"


@pytest.mark.parametrize("option", ["-f", "--remapping-file", "--prof-sym-list"])
def test_cr_line_ends_are_named_in_a_list(option):
    Path("list").write_bytes(b"# names\ra b\r")
    assert "list: line 1: the text has CR line ends" in refusal(option, "list", "-")


@pytest.mark.parametrize("name", ["merge-fdata", "profile_merger"])
def test_a_hint_names_only_options_that_the_program_takes(name):
    Path("junk").write_text("?")
    assert "pass --max-skipped=N" in run(drop_in("llvm-profdata"), "merge", "junk", status=1).stderr
    said = run(drop_in(name), "junk", status=1).stderr
    assert "--" not in said and "hint: `profuse merge` has options to get past this" in said
    assert "hint: see --help for the options; put -- before" in run(drop_in(name), "--wrong", status=1).stderr
    assert "unknown option '-j8'" in run(drop_in(name), "-j8", status=1).stderr
