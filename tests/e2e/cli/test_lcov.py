"""Tracefiles through the commands, and through all that every family gets."""

import gzip
import json
import re
import tarfile
from pathlib import Path

import pytest
from benchmark.tracefiles import counts_of
from stores import collect, files_in, rejected
from tools import PROFUSE, generate, merge, public_samples, refusal, report_of, run
from tracefiles import data_of, section, totals_of, write


@pytest.fixture
def runs():
    write("runs/1.info", "TN:one\n", section("FN:1,f;FNDA:4,f;DA:1,4;DA:2,4;DA:3,0;BRDA:2,0,0,4;BRDA:2,0,1,0"))
    write("runs/2.info", "TN:two\n", section("FN:9,g;DA:1,2;DA:9,0"), section("DA:1,0;DA:2,0;DA:3,1", "b.c"))
    return "runs"


def test_every_public_sample_merges_alone_and_with_itself():
    folder = public_samples("lcov")
    rows = re.findall(r"(?m)^\| `(\S+)` \|.*\| ((?:\d+/\d+(?:, )?){3}) \|$", (folder / "SOURCES.md").read_text())
    assert {name for name, _ in rows} == {path.name for path in folder.iterdir()} - {"SOURCES.md"}
    for name, totals in rows:
        for inputs in ([folder / name], [folder / name] * 2):
            said = merge("-o", "out", *inputs).stderr
            assert "has totals but no lines" in said if "summary" in name else said == "", name
            assert counts_of(Path("out")) == counts_of(*inputs), name
            assert ", ".join(f"{hit}/{found}" for hit, found in totals_of("out")) == totals, name
            assert merge("out").stdout == Path("out").read_bytes(), name


def test_compression_archives_weights_and_empty_files(runs):
    Path("1.gz").write_bytes(gzip.compress(Path("runs/1.info").read_bytes()))
    with tarfile.open("2.tar.xz", "w:xz") as archive:
        archive.add("runs/2.info")
    empties = [write("empty"), write("blank", "\r\n# nothing ran\n"), write("named", "TN:idle\n")]
    assert merge("1.gz", "2.tar.xz", *empties).stdout == merge("--lcov", runs, *empties).stdout == merge(runs).stdout
    weighted = merge("--forget-test-names", "--weighted-input=0.5,1.gz", "--weighted-input=10,2.tar.xz").stdout
    assert data_of(weighted).startswith("SF:a.c;FN:1,f;FN:9,g;FNDA:2,f;FNDA:0,g;BRDA:2,0,0,2;BRDA:2,0,1,0;DA:1,22;")


def test_a_bad_file_is_named_and_adds_nothing(runs):
    write("bad/cut", section("DA:1,9"), "SF:b.c\nDA:1,9\n")
    write("bad/new", section("DA:1,9"), section("DA:1,9;PATH:1,2", "b.c"))
    write("bad/two", section("DA:1,9,x"), section("DA:1,9,y"))
    said = refusal(runs, "bad")
    assert "bad/cut: line 4: truncated" in said and "bad/new: line 6: 'PATH:1,2'" in said and "bad/two: line 5:" in said
    report, _ = report_of("--max-skipped=3", runs, "bad")
    assert [file["id"] for file in report["skipped"]] == ["truncated-file", "unknown-record", "file-has-two-sources"]
    assert Path("out").read_bytes() == merge(runs).stdout


def test_a_changed_source_names_both_files_and_a_partial_merge_leaves_it_to_the_last():
    inputs = write("new", section("DA:1,1;DA:2,1,y")), write("old", section("DA:2,1,x"))
    named = "new and old: line 2 of a.c has two checksums, 'y' and 'x' (line 3 of the first file, and line 2 of"
    assert named in refusal("--failure-mode=all", *inputs)
    assert f"warning: {named}" in merge("--partial", "-o", "part", *inputs).stderr
    assert "--allow-changed-sources" in refusal("part")
    assert data_of(merge("--allow-changed-sources", "part").stdout) == "SF:a.c;DA:1,1;DA:2,2,x"


def test_the_options_act_on_partial_merges_too(runs):
    merge("--partial", "--path-prefix-map=a.c=src/a.c", "-o", "part", runs)
    result = merge("--forget-test-names", "--include-source=*.c", "--exclude-source=b.?", "--lcov-version=1", "part")
    assert data_of(result.stdout).startswith("SF:src/a.c;FN:1,f") and b"b.c" not in result.stdout
    assert "is for lcov coverage profiles" in refusal("--forget-test-names", *generate("raw10"))


def test_no_option_takes_anything_out_of_what_is_stored(runs):
    merge("--partial", "-o", "part", "runs/1.info")
    options = ["--partial", "--include-source=none", "--forget-test-names"]
    said = merge(*options, "-o", "part", "part", "runs/2.info").stderr
    assert "--include-source does not act on a partial merge" in said
    collect("--keep", "runs/1.info")
    collect("--keep", "--forget-test-names", "runs/2.info")
    collect("--keep", "--include-source=none", "runs/2.info", status=1)
    write("runs/2.info", Path("runs/2.info").read_text().replace("TN:two", "TN:"))
    assert merge("part").stdout == merge("store").stdout == merge(runs).stdout


@pytest.mark.parametrize("kind, share", [("lines", 42.8), ("functions", 50), ("branches", 50), ("conditions", 0)])
def test_a_minimum_fails_the_command_after_its_output_is_written(runs, kind, share):
    merge(f"--fail-under-{kind}={share}", runs)
    report, said = report_of(f"--fail-under-{kind}={share + 0.1}%", runs, status=1)
    assert f"--fail-under-{kind} asks for" in said and Path("out").read_bytes() == merge(runs).stdout
    assert report["errors"][0]["id"] == "low-coverage" and report["output"]["functions"] == 2
    assert report["coverage"]["lines"] == {"hit": 3, "found": 7}
    assert b"Lines:" in run(PROFUSE, "show", f"--fail-under-{kind}={share + 0.1}", "out", status=1).stdout


def test_a_minimum_is_never_passed_by_a_file_of_another_family():
    assert "no coverage" in run(PROFUSE, "show", "--fail-under-lines=1", generate("raw10")[0], status=1).stderr


def test_show_sums_the_test_names_and_lists_the_least_covered_files(runs):
    merge("-o", "all", runs)
    assert run(PROFUSE, "show", "--function=f", "all").stdout.decode().split("\n", 2)[2] == (
        "Source files:     2\n"
        "Lines:            42.9% (3 of 7)\n"
        "Functions:        50.0% (1 of 2)\n"
        "Branches:         50.0% (1 of 2)\n"
        "\nLeast covered files:\n"
        "  Lines           Functions       Branches        File\n"
        "  33.3% (1 of 3)  none            none            b.c\n"
        "  50.0% (2 of 4)  50.0% (1 of 2)  50.0% (1 of 2)  a.c\n"
        "\nf:\n  a.c:1: 4 calls\n"
    )
    shown = json.loads(run(PROFUSE, "show", "--json", "--exclude-source=b*", "all").stdout)
    assert [source["path"] for source in shown["coverage"]["least_covered"]] == ["a.c"]
    write("odd", section("DA:1,0", "\x1b[2J.c"))
    assert b"\\x1b[2J.c" in run(PROFUSE, "show", "odd").stdout


def test_diff_gives_the_lines_that_gained_and_lost_coverage(runs):
    write("new", section("DA:1,1;DA:2,0;DA:3,1;DA:4,1;DA:7,1", "/b/a.c"))
    command = [PROFUSE, "diff", "--path-prefix-map=/b=", "runs/1.info", "new"]
    text = run(*command).stdout.decode()
    assert "Lines:            66.7% (2 of 3) -> 80.0% (4 of 5)\n" in text
    assert text.endswith("gained coverage (3):\n  a.c: 3-4, 7\n\nLines that lost coverage (1):\n  a.c: 2\n")
    change = json.loads(run(*command, "--json").stdout)["coverage"]
    assert (change["gained"][0]["lines"], change["lost"]) == ([3, 4, 7], [{"path": "a.c", "lines": [2]}])
    assert "overlap" in run(*command, "--min-overlap=50", status=1).stderr
    assert b"none -> 80.0%" in run(PROFUSE, "diff", "--allow-missing-old", "absent", "new").stdout
    assert "cannot be compared" in run(PROFUSE, "diff", "new", generate("raw10")[0], status=1).stderr


def test_blame_finds_the_test_that_ran_a_function(runs):
    def blamed(*options):
        inputs = json.loads(run(PROFUSE, "blame", "--json", *options, runs).stdout)["inputs"]
        return [(file["path"], file["total"], round(file["overlap"])) for file in inputs]

    assert blamed() == [("runs/1.info", 16, 25), ("runs/2.info", 3, 25)]
    assert blamed("--function=f") == [("runs/1.info", 4, 25)]


def test_a_store_takes_tracefiles_ages_them_and_drops_old_versions():
    write("spool/old", section("VER:1;DA:1,8"), section("DA:1,8", "kept.c"), section("DA:1,8", "gone.c"))
    write("spool/cut", "TN:\nSF:a.c\n")
    collect("--date=2026-03-01", "spool")
    today = write("today", section("VER:2;DA:2,1"), section("DA:1,1", "kept.c"))
    write("spool/new", today.read_text())
    collect("--date=2026-03-02", "spool")
    assert files_in("spool") == {} and "cut" in rejected()
    assert "a.c has two versions" in refusal("store")
    aged = merge("--half-life=1d", "--current=today", "store").stdout
    assert data_of(aged).startswith("SF:a.c;VER:2;DA:2,") and data_of(aged).endswith(";SF:kept.c;DA:1,5")
    assert b"gone.c" not in aged
    assert "a.c has two versions" in refusal("--current=today", today, write("same-day", section("VER:1;DA:1,8")))
