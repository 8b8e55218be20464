"""`overlap` prints what llvm-profdata prints."""

import re
from pathlib import Path

import pytest
from differential import SEEDS, ours, record, same, theirs, write_counts, write_samples
from tools import PROFUSE, generate, run


@pytest.mark.parametrize("options", ["", "--value-cutoff=0", "--value-cutoff=5000", "--function=ai", "--instr --cs"])
def test_counters(options):
    for seed in SEEDS:
        header = "" if "--cs" in options else ":ir\n"
        write_counts("base", seed, header)
        write_counts("test", seed + 1, header)
        assert "Edge profile overlap" in same(f"overlap {options} base test")
    theirs("merge", "-o", "indexed", "test")
    same(f"overlap {options} base indexed")


def test_raw_profiles_and_repeated_records():
    base, test = generate("raw10", files=2, functions=2000)
    same(f"overlap --function=77 {base} {test}")
    Path("twice").write_text(record("f", 1, 3, 4) + record("f", 1, 1, 1, 1) + record("f", 1, 1, 2) + record("f", 2, 9))
    same("overlap --function=f twice twice")


def test_the_two_sorts_of_record_are_never_mixed():
    marked = 1 << 60 | 1
    Path("base").write_text(":csir\n" + record("f", marked, 30, 10) + record("f", 1, 5))
    Path("test").write_text(":csir\n" + record("f", marked, 10, 10))
    assert "75.000%" in same("overlap --cs base test")
    for options in ([], ["--cs"]):
        assert b"overlap: 1\n  Edge profile overlap: 100.000%" in ours("overlap", *options, "base", "base").stdout
    assert same("overlap base test") == ""
    assert "Sum of edge counts for profile test is 0." in ours("overlap", "base", "test").stderr


def without_ties(report):
    """llvm-profdata orders the rows of equal base weight by its hash table."""
    return [re.sub(r" .*", "", line) for line in report.splitlines()], sorted(report.splitlines())


@pytest.mark.parametrize("shape", [{}, {"has_contexts": True}, {"has_probes": True}])
@pytest.mark.parametrize(
    "options",
    [
        "--value-cutoff=0",
        "--value-cutoff=9000 --profile-summary-cutoff-hot=850000",
        "--similarity-cutoff=200000 --profile-summary-hot-count=8",
        "--function=um --profile-summary-contextless=false",
        "--value-cutoff=0 --profile-isfs --fs-discriminator-pass=Base",
    ],
)
def test_samples(options, shape):
    for seed in SEEDS:
        write_samples("base", seed, discriminators=(0, 0, 256), **shape)
        write_samples("test", seed + 1, discriminators=(0, 0, 256), **shape)
        same(f"overlap --sample {options} base test", without_ties)
    theirs("merge", "--sample", "--profile-isfs", "-o", "binary", "base")
    assert "similarity: 100.000%" in same(f"overlap --sample {options} base binary", without_ties)


def test_samples_that_sum_to_zero():
    Path("zero").write_text("f:5:1\n 1: 0\n")
    write_samples("some", 0)
    for files in ("zero some", "some zero", "zero zero"):
        assert "for profile zero is 0." in same(f"overlap --sample {files}")


def test_what_cannot_be_compared_is_refused():
    write_counts("counts", 0)
    write_samples("lines", 0)
    write_samples("contexts", 0, has_contexts=True)
    write_samples("probes", 0, has_probes=True)
    for other, words in (("contexts", "compare CS"), ("probes", "compare probe"), ("counts", "two sample")):
        result = run(PROFUSE, "overlap", "lines", other, status=1)
        assert words in result.stderr and not result.stdout
    assert "would be overwritten" in ours("overlap", "lines", "probes", "-o", "probes", status=1).stderr
