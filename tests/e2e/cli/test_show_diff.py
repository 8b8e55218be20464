"""`show` and `diff`, for every family."""

import gzip
import json
import os
import pty
from pathlib import Path

import pytest
from archives import pack
from tools import PROFUSE, drop_in, generate, merge, run

KINDS = {
    "raw10": ("LLVM raw 10", "llvm-profdata 19 to 22"),
    "heap-yaml": ("MemProf YAML", "no compiler"),
    "fdata": ("BOLT fdata", "llvm-bolt"),
    "bolt-yaml": ("BOLT YAML", "llvm-bolt"),
    "gcov3": ("GCC AutoFDO 3", "GCC 16"),
    "sample-contexts": ("LLVM sample text", "clang"),
}


def profuse(*arguments, **options):
    return run(PROFUSE, *arguments, **options).stdout.decode()


@pytest.mark.parametrize("kind", KINDS)
def test_show_describes_every_family(kind):
    (path,) = generate(kind, files=1)
    Path("packed").write_bytes(gzip.compress(path.read_bytes()))
    shown = json.loads(profuse("show", "--json", "--topn=1000", "packed"))
    counts = [function["count"] for function in shown["hottest"]]
    assert (shown["format"], shown["functions"], shown["total_count"]) == (KINDS[kind][0], len(counts), sum(counts))
    assert shown["read_by"].startswith(KINDS[kind][1]) and counts == sorted(counts, reverse=True) and counts[0] > 0

    name = shown["hottest"][0]["name"]
    text = profuse("show", "packed")
    assert KINDS[kind][0] in text and f"  {name}\n" in text.split("Hottest functions:")[1]
    assert name in [
        function["name"] for function in json.loads(profuse("show", "--json", f"--function={name}", path))["details"]
    ]

    merge("--partial", "-o", "partial", path, path)
    doubled = json.loads(profuse("show", "--json", "partial"))
    assert doubled["total_count"] == 2 * sum(counts) and "partial merge of 2 files" in doubled["format"]


@pytest.mark.parametrize("kind", KINDS)
def test_diff_compares_shares_in_every_family(kind):
    one, other = generate(kind, files=2)
    merge("--partial", "-o", "tripled", f"--weighted-input=3,{one}")
    same = json.loads(profuse("diff", "--json", "--min-overlap=100", one, "tripled"))
    assert (same["overlap"], same["new_total"], same["gained"], same["lost"]) == (100, 3 * same["old_total"], [], [])
    assert json.loads(profuse("diff", "--json", one, other))["overlap"] < 100
    assert "below the 99.9%" in run(PROFUSE, "diff", "--min-overlap=99.9%", one, other, status=1).stderr


@pytest.fixture
def old_and_new():
    Path("old").write_text("_Z1av:60:0\n 1: 60\nb:30:0\n 1: 30\ngone:10:0\n 1: 10\n")
    Path("new").write_text("_Z1av:150:0\n 1: 100\n 2: 50\nb:40:0\n 1: 40\nfresh:10:0\n 1: 10\n")
    return "old", "new"


def test_diff_says_what_changed(old_and_new):
    assert profuse("diff", "--demangle", *old_and_new).split("\n\n") == [
        "Overlap:      70.000%\nTotal count:  100 -> 200 (+100.0%)",
        "Functions that gained (1), by their share of the total:\n   +15.00%  a()  (60 -> 150)",
        "Functions that lost (1), by their share of the total:\n   -10.00%  b  (30 -> 40)",
        "Functions that appeared (1), by their share of the total:\n    +5.00%  fresh  (0 -> 10)",
        "Functions that vanished (1), by their share of the total:\n   -10.00%  gone  (10 -> 0)\n",
    ]


def test_diff_draws_bars_on_a_terminal(old_and_new):
    terminal, child = pty.openpty()
    run(PROFUSE, "diff", *old_and_new, stdout=child)
    os.close(child)
    assert [line.count("\u2588") for line in os.read(terminal, 10_000).decode().splitlines() if "->" in line] == [
        0,
        20,
        13,
        7,
        13,
    ]
    os.close(terminal)


def test_two_families_cannot_be_compared(old_and_new):
    assert "cannot be compared" in run(PROFUSE, "diff", "old", *generate("fdata", files=1), status=1).stderr


def test_a_shown_heap_profile_is_an_input():
    options = ["--memprof-version=4", "--memprof-full-schema"]
    merge(*options, "-o", "indexed", *generate("heap-yaml"))
    profuse("show", "--memory", "-o", "shown", "indexed")
    assert merge(*options, "shown").stdout == Path("indexed").read_bytes()
    assert "clang and llvm-cov 21 or later" in profuse("show", "indexed")


def test_a_text_profile_shows_targets_that_have_no_record():
    Path("text").write_text(":ir\nf\n1\n1\n1\n1\n0\n1\n1\nelsewhere:7\n")
    assert "[  0, elsewhere,          7 ]" in profuse("show", "--all-functions", "--ic-targets", "text")


def test_an_empty_file_is_no_profile():
    Path("empty").touch()
    assert "nothing to show" in run(PROFUSE, "show", "empty", status=1).stderr


def test_show_says_why_its_summaries_count_functions_differently():
    Path("text").write_text("f\n1\n1\n1\n\nf\n2\n1\n1\n")
    shown = profuse("show", "text")
    assert "Total functions: 2\n" in shown and "1 by name, in the 2 records" in shown


@pytest.fixture
def parts():
    """Plain counts, context-sensitive counts and heap data, each in a file of its own, and `all` with the three."""
    Path("plain").write_text(":ir\nf\n7\n1\n10\n")
    Path("context_sensitive").write_text(f":csir\nf\n{1 << 60}\n2\n300\n100\n")
    generate("heap-yaml", files=1)[0].rename("heap")
    merge("-o", "all", "plain", "context_sensitive", "heap")


def test_show_notes_the_parts_that_it_leaves_out(parts):
    for options in ([], ["--counts"]):
        said = run(PROFUSE, "show", *options, "all").stderr
        assert "1 context-sensitive record, with a total count of 400" in said and "--memory" in said
    others = json.loads(profuse("show", "--json", "all"))["other_parts"]
    assert others["context_sensitive"] == {"functions": 1, "total_count": 400}
    assert others["heap"]["total_count"] == json.loads(profuse("show", "--json", "heap"))["total_count"]
    assert run(PROFUSE, "show", "--showcs", "all").stderr == run(drop_in("llvm-profdata"), "show", "all").stderr == ""


@pytest.mark.parametrize("lost, kept", [("context_sensitive", "heap"), ("heap", "context_sensitive")])
def test_the_gate_notices_a_lost_part(parts, lost, kept):
    merge("-o", "fewer", "plain", kept)
    result = run(PROFUSE, "diff", "--json", "--min-overlap=80", "all", "fewer", status=1)
    assert f"the overlap of the {lost.replace('_', '-')} records is 0.000%" in result.stderr
    found = json.loads(result.stdout)
    others = found["other_parts"]
    assert (found["overlap"], others[kept]["overlap"], others[lost]["overlap"]) == (100, 100, 0)
    assert "overlap 0.000%, total count 0 -> " in profuse("diff", "--min-overlap=80", "fewer", "all")


def test_the_gate_measures_drift_in_context_sensitive_counts_alone(parts):
    Path("drifted").write_text(f":csir\nf\n{1 << 60}\n2\n1\n1\n")
    assert "overlap 75.000%" in profuse("diff", "--min-overlap=75", "context_sensitive", "drifted")
    run(PROFUSE, "diff", "--min-overlap=76", "context_sensitive", "drifted", status=1)


@pytest.mark.parametrize(
    "profile",
    [":ir\nf\n{}\n1\n30\n\ng\n7\n1\n10\n", "f:30:0\n 1: 30\n !CFGChecksum: {}\ng:10:0\n 1: 10\n !CFGChecksum: 7\n"],
)
def test_diff_lists_the_functions_whose_hash_changed(profile):
    for number in (1, 2):
        Path(str(number)).write_text(profile.format(number))
    found = json.loads(run(PROFUSE, "diff", "--json", "1", "2").stdout)
    assert [each["name"] for each in found["changed"]] == ["f"] and found["stale"] == 75
    assert "Stale:        75.000%" in run(PROFUSE, "diff", "1", "2").stdout.decode()
    assert json.loads(run(PROFUSE, "diff", "--json", "1", "1").stdout)["changed"] == []


def test_a_script_can_tell_drift_from_an_error_and_from_the_first_night():
    Path("old").write_text("1 f 0 1 g 0 0 1\n")
    Path("new").write_text("1 h 0 1 g 0 0 1\n")
    Path("link").symlink_to("nowhere")
    check = [PROFUSE, "diff", "--min-overlap=50", "--drift-status=3"]
    run(*check, "old", "new", status=3)
    run(*check, "none", "new", status=1)
    assert "without --min-overlap" in run(PROFUSE, "diff", "--drift-status=3", "old", "new").stderr
    for old, new, status in [("none", "new", 0), ("old", "new", 3), ("none", "none", 1), ("link", "new", 1)]:
        run(*check, "--allow-missing-old", old, new, status=status)


def test_show_opens_a_member_of_an_archive():
    inner = pack("zip", {"a:b": "1 f 0 1 g 0 0 5\n", "a": "1 f 0 1 g 0 0 6\n"})
    Path("runs.tgz").write_bytes(pack("tar.gz", {"./one": b"1 f 0 1 g 0 0 1\n", "bad": b"\1", "in.zip": inner}))
    for member, total in [("one", 1), ("./one", 1), ("in.zip:a:b", 5), ("in.zip", 11)]:
        assert json.loads(run(PROFUSE, "show", "--json", f"runs.tgz:{member}").stdout)["total_count"] == total
    assert "no member named 'two'" in run(PROFUSE, "show", "runs.tgz:two", status=1).stderr
