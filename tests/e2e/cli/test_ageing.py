"""Days, weights and the current build, in the last merge."""

import json
import re
from pathlib import Path

import pytest
from stores import collect, fill, listing
from tools import PROFUSE, drop_in, generate, merge, refusal, report_of, run


def counts(**functions):
    """Each function is a count, or a hash and its counts."""
    records = ((name, each if isinstance(each, tuple) else (1, each)) for name, each in functions.items())
    return ":ir\n" + "".join("\n".join(map(str, [name, key, len(rest), *rest, "\n"])) for name, (key, *rest) in records)


def yaml(*functions, build="aa"):
    """Each function is a name, a number, a hash, a count and the number of the function that it calls."""
    text = f"---\nheader:\n  profile-version: 1\n  binary-name: a\n  binary-build-id: {build}\n"
    text += "  profile-flags: [ lbr ]\nfunctions:\n"
    for name, number, key, count, callee in functions:
        text += f"  - name: {name}\n    fid: {number}\n    hash: {key}\n    exec: {count}\n"
        text += "    nblocks: 1\n    blocks:\n"
        text += f"      - bid: 0\n        insns: 1\n        calls: [ {{ off: 0, fid: {callee}, cnt: {count} }} ]\n"
    return text + "...\n"


def store_days(*profiles, store="store"):
    for day, profile in enumerate(profiles, 1):
        if profile:
            collect(f"--date=2026-03-{day:02}", fill("spool", {"a": profile}), store=store)


def file(text, name="file"):
    Path(name).write_text(text)
    return name


def assert_gives(expected, *arguments):
    assert merge(*arguments).stdout == merge(file(expected, "expected")).stdout


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--half-life=1d"], 125 + 2500 + 100000),
        (["--half-life=2d"], 354 + 5000 + 100000),
        (["--half-life=12h"], 16 + 625 + 100000),
        (["--window=3d"], 110000),
        (["--window=4d"], 111000),
        (["--as-of=2026-03-03"], 11000),
        (["--as-of=2026-03-05", "--half-life=1d", "--window=4d"], 1250 + 50000),
    ],
)
def test_a_day_counts_by_its_age_and_an_input_with_no_day_in_full(options, expected):
    store_days(counts(f=1000), counts(f=10000), None, counts(f=100000))
    assert_gives(counts(f=expected), *options, "store")
    assert_gives(counts(f=expected + 7), *options, "store", file(counts(f=7)))


def test_the_report_counts_the_files_outside_the_window_as_excluded():
    store_days(counts(f=1), counts(f=1), counts(f=1))
    report, said = report_of("--window=1d", "store")
    assert (report["merged"], report["excluded"]) == (1, 2) and "left out 2 days" in said
    assert "no input has a day in the window" in refusal("--as-of=2020-01-01", "store")
    assert "no input has a day" in merge("--half-life=7d", file(counts(f=1))).stderr


@pytest.mark.parametrize("kind", ["raw10", "heap-yaml", "fdata", "bolt-yaml", "gcov3", "sample-contexts"])
def test_every_count_of_every_family_is_aged_and_weighted(kind):
    a, b, _ = generate(kind)
    collect("--keep", "--date=2026-03-01", a)
    collect("--keep", "--date=2026-03-03", b)
    expected = merge(a, f"--weighted-input=4,{b}").stdout
    assert merge("--half-life=1d", "--weighted-input=4,store").stdout == expected
    merge("--partial", "-o", "part", f"--weighted-input=0.25,{a}", b)
    assert merge("--weighted-input=4,part").stdout == expected


def test_a_weight_may_be_a_fraction_but_not_for_the_drop_in():
    a, b = file(counts(f=1000, rare=1), "a"), file(counts(f=10), "b")
    assert_gives(counts(f=251, rare=1), "--weighted-input=0.25,a", "-f", file("0.1,b\r\n"))
    assert merge("--dump-input-file-list", f"--weighted-input=0.250,{a}").stdout == b"0.25,a\n"
    assert "positive integer" in run(drop_in("llvm-profdata"), "merge", f"--weighted-input=0.5,{b}", status=1).stderr
    merge("--partial", "-o", "part", "--weighted-input=0.25,a", b)
    assert re.search(r"Sum of counts: +261\n", run(PROFUSE, "show", "part").stdout.decode())


def test_a_heap_context_keeps_its_averages():
    def heap(count, lifetime):
        return f"""---
HeapProfileRecords:
  - GUID: 0x1
    AllocSites:
      - Callstack:
          - {{ Function: 0x1, LineOffset: 1, Column: 1, IsInlineFrame: false }}
        MemInfoBlock: {{ AllocCount: {count}, TotalSize: {8 * count}, TotalLifetime: {lifetime} }}
...
"""

    assert_gives(heap(1, 300000), "--weighted-input=0.1," + file(heap(3, 900000)))


@pytest.mark.parametrize("options, total", [([], 7168), (["--half-life=1d"], 2032)])
def test_an_edited_or_new_function_is_as_hot_as_its_neighbour(options, total):
    today = counts(same=1024, edited=(2, 1024), reshaped=(1, 1024, 0), new=1024)
    store_days(*[counts(same=1024, edited=1024, reshaped=1024, gone=1024)] * 6, today)
    current = "--current=" + file(counts(same=0, edited=(2, 0), reshaped=(1, 0, 0), new=0))
    expected = counts(same=total, edited=(2, total), reshaped=(1, total, 0), new=total)
    assert_gives(expected, *options, current, "store")
    report, said = report_of(*options, current, "store")
    assert "dropped 18 records" in said and report["conflicts"] == []
    assert [group["id"] for group in report["dropped"]] == ["stale-records-dropped"]


def test_samples_are_stale_by_checksum_but_not_for_being_absent():
    def samples(checksum, inlined, scale=1):
        n = 10 * scale
        callee = f" 2: g:{n}\n  1: {n}\n  !CFGChecksum: {inlined}\n"
        return f"main:{2 * n}:0\n 1: {n}\n{callee} !CFGChecksum: 1\nf:{n}:0\n 1: {n}\n !CFGChecksum: {checksum}\n"

    rare = "rare:5:0\n 1: 5\n !CFGChecksum: 9\n"
    store_days(samples(2, 4) + rare, samples(2, 4), samples(3, 5))
    text = merge("--text", "--current=" + file(samples(3, 5)), "store").stdout.decode()
    assert "f:30:0\n 1: 30\n !CFGChecksum: 3\n" in text and rare in text
    assert "  1: 10\n  !CFGChecksum: 5\n" in text and "CFGChecksum: 4" not in text


def test_a_new_function_of_fdata_is_scaled():
    old, new = "1 f 0 1 g 0 0 10\n", "1 h 0 1 g 0 1 10\n"
    store_days(old, old, old + new)
    assert_gives("1 f 0 1 g 0 0 30\n1 h 0 1 g 0 3 30\n", "--current=" + file(new), "store")


def test_yaml_of_two_builds_is_renumbered():
    def today(count):
        return yaml(("new", 1, 9, count, 0), ("f", 2, 5, count, 3), ("g", 3, 7, count, 2), build="bb")

    store_days(yaml(("f", 1, 5, 10, 2), ("g", 2, 6, 10, 1)), today(10))
    assert "mismatch" in refusal("store")
    assert_gives(today(20), "--current=" + file(today(1)), "store")


def test_a_current_profile_that_does_not_fit_is_an_error():
    store_days(counts(f=1))
    assert "none of the inputs' functions" in refusal("--current=" + file(counts(g=1)), "store")
    assert "cannot mix two families" in refusal("--current=" + file("1 f 0 1 g 0 0 1\n"), "store")
    assert "--current: missing: No such file" in refusal("--current=missing", "store")


def test_binary_id_chooses_among_files_and_within_a_day():
    fill("spool", {build: yaml(("f", 1, 5, 10**i, 0), build=build) for i, build in enumerate(["aa", "bb", "cc"])})
    collect("--keep", "spool")
    expected = merge("spool/aa", "spool/cc").stdout
    for source in ("spool", "store"):
        assert merge("--binary-id=AA", "--binary-id=cc", source).stdout == expected
        assert report_of("--binary-id=aa", source)[0]["excluded"] == 2
        assert merge("--binary-id=aa", source).stderr == ""
        assert "build dd is merged" in merge("--binary-id=aa", "--binary-id=dd", source).stderr
        assert "no input is from a build" in refusal("--binary-id=dd", source)
    assert listing()["binary_ids"] == ["aa", "bb", "cc"]
    blamed = json.loads(run(PROFUSE, "blame", "--json", "spool", "store").stdout)["inputs"]
    assert [row["binary_ids"] for row in blamed] == [["aa", "bb", "cc"], ["cc"], ["bb"], ["aa"]]


def test_a_day_keeps_32_builds_apart_and_pools_the_others():
    files = {f"{i:02}": yaml(("f", 1, 5, 1, 0), build=f"a{i:03}") for i in range(40)}
    for first in (0, 20):
        collect("-j1", fill("spool", dict(list(files.items())[first:][:20])))
    assert [build["files"] for build in listing()["days"][0]["builds"]] == [8] + [1] * 32
    assert merge("store").stdout == merge(fill("all", files)).stdout
    assert merge("--binary-id=a003", "store").stdout == merge("all/03").stdout
    assert "32 builds apart" in refusal("--binary-id=a039", "store")
