"""A family that is added with its own folder and one line gets all that the pipeline offers."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest
from tools import BUILD, generate, merge, run


def toy(*arguments, **options):
    return run(BUILD / "profuse_toy", *arguments, **options)


def tree(root):
    return {str(path.relative_to(root)): path.read_text() for path in Path(root).rglob("*") if path.is_file()}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture(autouse=True)
def runs(in_scratch_directory):
    write("one/lib/a", "toy\nx 1\ny 10\n")
    write("one/b", "toy\nx 100\n")
    write("two/lib/a", "toy\nz 5\nx 2\n")


MERGED = {"lib/a": "toy\nx 3\ny 10\nz 5\n", "b": "toy\nx 100\n"}


def test_files_match_by_path_and_the_output_is_a_tree():
    toy("merge", "--report=report.json", "-o", "out", "one", "two")
    assert tree("out") == MERGED
    report = json.loads(Path("report.json").read_text())
    assert (report["merged"], report["output"]["bytes"]) == (3, sum(map(len, MERGED.values())))


def test_other_files_in_the_output_stay():
    write("out/b", "old")
    write("out/notes", "mine")
    toy("merge", "-o", "out", "one", "two")
    assert tree("out") == {**MERGED, "notes": "mine"}


def test_weights_compression_and_archives():
    Path("two/lib/a.gz").write_bytes(gzip.compress(Path("two/lib/a").read_bytes()))
    Path("two/lib/a").unlink()
    with tarfile.open("two.tar", "w") as archive:
        archive.add("two/lib/a.gz", "./lib/a.gz")
    toy("merge", "-o", "out", "one", "two", "--weighted-input=2,two.tar")
    assert tree("out") == {**MERGED, "lib/a": "toy\nx 7\ny 10\nz 15\n"}


def test_its_option_acts_on_the_result():
    assert b"--toy-min-count" in toy("merge", "--help-all").stdout
    warning = toy("merge", "--partial", "--toy-min-count=4", "-o", "part", "one").stderr
    assert "--toy-min-count does not act on a partial merge" in warning
    toy("merge", "--toy-min-count=3", "-o", "out", "part", "two")
    assert tree("out") == MERGED
    toy("merge", "--toy-min-count=4", "-o", "out", "part", "two")
    assert tree("out")["lib/a"] == "toy\ny 10\nz 5\n"


def test_options_and_files_of_two_families_do_not_mix():
    raw = generate("raw10")
    assert "--toy-min-count is for toy profiles" in toy("merge", "--toy-min-count=1", *raw, status=1).stderr
    assert "--sparse is for LLVM instrumentation" in toy("merge", "--sparse", "-o", "out", "one", status=1).stderr
    assert "cannot mix two families" in toy("merge", "-o", "out", "one", *raw, status=1).stderr
    assert toy("merge", *raw).stdout == merge(*raw).stdout


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_each_family_refuses_the_other_kind_of_output(options):
    for inputs in (generate("raw10"), ["missing.profraw"]):
        assert "Is a directory" in toy("merge", *options, "-o", "one", *inputs, status=1).stderr
    assert "Not a directory" in toy("merge", *options, "-o", "one/b", "two", status=1).stderr


def test_a_dry_run_writes_nothing():
    toy("merge", "--dry-run", "one")
    toy("merge", "--dry-run", "-o", "out", "one")
    assert not Path("out").exists()


@pytest.mark.parametrize("output", ["out/", "one/out"])
def test_a_second_run_gives_the_same_tree(output):
    for _ in range(2):
        toy("merge", "-o", output, "one", "two")
        assert tree(output) == MERGED


def test_the_output_may_be_named_as_an_input():
    toy("merge", "-o", "one", "one", "two")
    assert tree("one") == MERGED


@pytest.mark.parametrize(
    "arguments, what",
    [
        (["-f", "out/b"], "a list or a report"),
        (["--report=out/../out/lib/a", "one"], "a list or a report"),
        (["--max-skipped=1", "out", "one"], "an input that was skipped"),
        (["out/lib/c", "three"], "an input that is merged under another path"),
    ],
)
def test_a_tree_replaces_no_file_that_it_does_not_hold(arguments, what):
    write("out/b", "one\n")
    write("out/lib/c", "toy\nx 1\n")
    write("three/lib/c", "toy\nx 2\n")
    before = tree("out")
    assert f"this is {what}" in toy("merge", "-o", "out", *arguments, status=1).stderr
    assert tree("out").items() >= before.items()


def test_a_tree_replaces_no_archive():
    with tarfile.open("two/b", "w") as archive:
        archive.add("one/b", "b")
    assert "two/b: this is an archive" in toy("merge", "-o", "two", "two/b", status=1).stderr
    assert tarfile.is_tarfile("two/b")


def test_a_bad_file_is_named_or_skipped():
    write("two/c", "toy\nx 1\nnonsense\n")
    assert "two/c: line 3: this is not NAME COUNT" in toy("merge", "-o", "out", "one", "two", status=1).stderr
    assert not Path("out").exists()
    toy("merge", "--max-skipped=1", "-o", "out", "one", "two")
    assert tree("out") == MERGED


def test_a_file_that_two_families_claim_equally_is_refused():
    write("both", "toy\n7\n1\n5\n")  # also the text profile of a function named toy
    said = toy("merge", "-o", "out", "both", status=1).stderr
    assert "could be from LLVM instrumentation or from toy" in said


def test_a_tree_goes_only_into_its_directory():
    assert "cannot go to a stream" in toy("merge", "one", status=1).stderr
    with tarfile.open("up.tar", "w") as archive:
        archive.add("one/b", "../escaped")
    assert "'../escaped' is not the path of a file" in toy("merge", "-o", "out", "up.tar", status=1).stderr
    assert not Path("escaped").exists()


def test_show_and_diff():
    assert json.loads(toy("show", "--json", "one").stdout)["hottest"][0] == {"name": "x", "count": 101}
    assert json.loads(toy("show", "--json", "one").stdout)["read_by"] == "toy compilers"
    assert json.loads(toy("diff", "--json", "one", "one").stdout)["overlap"] == 100
