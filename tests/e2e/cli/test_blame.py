"""blame finds the inputs that weigh on a merge."""

import json
from pathlib import Path

import pytest
from archives import pack
from stores import collect, fill
from tools import PROFUSE, generate, merge, report_of, run


def blame(*arguments):
    return json.loads(run(PROFUSE, "blame", "--json", *arguments).stdout)["inputs"]


def counts(**functions):
    return ":ir\n" + "".join(f"{name}\n1\n1\n{count}\n\n" for name, count in functions.items())


@pytest.mark.parametrize("kind", ["raw10", "heap-yaml", "fdata", "bolt-yaml", "gcov1", "sample-probe-contexts"])
def test_totals_and_overlaps_are_those_of_diff_against_the_rest(kind):
    paths = list(map(str, generate(kind, files=4)))
    merge("--partial", "-o", "part", paths.pop())
    merge("-o", "merged", paths.pop())
    paths += ["part", "merged"]
    rows = blame(*paths)
    assert [row["total"] for row in rows] == sorted((row["total"] for row in rows), reverse=True)
    assert sum(row["share"] for row in rows) == pytest.approx(100) and len(rows) == 4
    for row in rows:
        merge("--partial", "-o", "rest", *(path for path in paths if path != row["path"]))
        compared = json.loads(run(PROFUSE, "diff", "--json", row["path"], "rest").stdout)
        assert (row["total"], row["overlap"]) == (compared["old_total"], pytest.approx(compared["overlap"]))


@pytest.mark.parametrize(
    "odd, marks",
    [(counts(f=2**64 - 9, g=2**64 - 9), ["heavy"]), (counts(f=1, h=200), ["unusual"])],
)
def test_only_the_outlier_is_marked(odd, marks):
    fill("runs", {"odd": odd, **{f"run{i}": counts(f=100 + i, g=100 - 2 * i) for i in range(20)}})
    assert {row["path"]: row["marks"] for row in blame("runs") if row["outlier"]} == {"runs/odd": marks}
    marked = [line for line in run(PROFUSE, "blame", "runs").stdout.decode().splitlines() if "outlier" in line]
    assert len(marked) == 1 and "runs/odd" in marked[0]


@pytest.mark.parametrize(
    "ran, did_not",
    [
        (counts(main=1, _Z5parsev=3), counts(main=1, _Z5parsev=0, _Z9parse_allv=4)),
        ("main:4:0\n 1: 1\n 2: _Z5parsev:3\n  1: 3\n", "main:1:0\n 1: 1\n"),
        ("1 main 0 1 _Z5parsev/1 0 0 3\n", "1 main 0 1 other 0 0 3\n"),
    ],
)
def test_function_lists_the_inputs_that_ran_it(ran, did_not):
    Path("runs.zip").write_bytes(pack("zip", {"a": did_not, "b": ran}))
    for name in ("parse", "_Z5parsev"):
        assert [(row["path"], row["total"]) for row in blame(f"--function={name}", "runs.zip")] == [("runs.zip:b", 3)]
    assert "no input ran" in run(PROFUSE, "blame", "--function=pars", "runs.zip").stderr


def test_weights_days_and_bad_files():
    fill(".", {"a": counts(f=100), "bad": ":ir\nf\nx\n", "new\nline": counts(f=1)})
    collect("--keep", "--date=2026-03-01", "a")
    rows = blame("--weighted-input=0.5,a", "store", "bad")
    assert [(row["path"], row["total"]) for row in rows] == [("store/2026-03-01.partial", 100), ("a", 50)]
    assert run(PROFUSE, "blame", "--topn=1", "new\nline", "new\nline").stdout.count(b"\n") == 2


def test_a_pipe_and_an_output_that_is_an_input_are_refused():
    path = generate("raw10")[0]
    assert "twice" in run(PROFUSE, "blame", "-", input=path.read_bytes(), status=1).stderr
    assert "overwritten" in run(PROFUSE, "blame", "-o", path, "profiles", status=1).stderr


def test_the_report_lists_the_merged_inputs_if_asked():
    Path("runs.zip").write_bytes(pack("zip", {"a": counts(f=1), "empty": "", "b": counts(f=2)}))
    listed = report_of("--report-inputs", "--weighted-input=0.5,runs.zip")[0]["merged_inputs"]
    assert [(file["path"], file["weight"]) for file in listed] == [("runs.zip:a", 0.5), ("runs.zip:b", 0.5)]
    assert "merged_inputs" not in report_of("runs.zip")[0]
