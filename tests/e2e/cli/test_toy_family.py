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
    Path("two/lib/a").write_bytes(gzip.compress(Path("two/lib/a").read_bytes()))
    with tarfile.open("two.tar", "w") as archive:
        archive.add("two/lib/a", "lib/a")
    toy("merge", "-o", "out", "one", "--weighted-input=3,two.tar")
    assert tree("out")["lib/a"] == "toy\nx 7\ny 10\nz 15\n"


def test_its_option_acts_on_the_result():
    assert b"--toy-min-count" in toy("merge", "--help").stdout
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
    assert "Is a directory" in toy("merge", "-o", "one", *raw, status=1).stderr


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
    assert json.loads(toy("diff", "--json", "one", "one").stdout)["overlap"] == 100
