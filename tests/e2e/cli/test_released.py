"""Partial merges and stores that a release wrote must open, whole, in every later one. Never write them again."""

import shutil

import pytest
from stores import collect, files_in, listing
from tools import ROOT, merge, report_of

RELEASED = ROOT / "tests/e2e/released"


@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASED.glob("*.partial")))
def test_a_stored_partial_merge_gives_what_its_inputs_give(name):
    if name.startswith("gcda"):
        for output, suffix in {"stored": "partial", "direct": "tar.xz"}.items():
            merge("--failure-mode=all", "-o", f"{output}/", RELEASED / f"{name}.{suffix}")
        assert files_in("stored") == files_in("direct") != {}
        return
    options = {
        "instr": ["--memprof-version=4", "--memprof-full-schema", "--keep-vtable-symbols"],
        "skipped": ["--failure-mode=all"],
    }.get(name.split("-")[0], [])
    assert merge(*options, RELEASED / f"{name}.partial").stdout == merge(*options, RELEASED / f"{name}.tar.xz").stdout


def test_a_stored_partial_merge_keeps_the_files_that_it_skipped():
    report, _ = report_of(RELEASED / "skipped-1.partial")
    assert [(file["path"], file["empty"], file["id"]) for file in report["skipped"]] == [
        ("skipped-1.tar.xz:cut", False, None),
        ("skipped-1.tar.xz:empty", True, None),
    ]


def test_a_stored_store_keeps_its_counts_days_builds_and_ids_and_takes_more():
    inputs = RELEASED / "store-1.tar.xz"
    shutil.copytree(RELEASED / "store-1", "store")
    assert merge("store").stdout == merge(inputs).stdout
    assert merge("--window=1d", "store").stdout == merge("--include=2026-03-02/*", inputs).stdout
    days = [(day["date"], day["ids"], len(day["builds"])) for day in listing()["days"]]
    assert days == [("2026-03-01", ["first"], 1), ("2026-03-02", ["second"], 2)]
    for name in ("second", "third"):
        collect("--keep", "--date=2026-03-02", f"--id={name}", inputs)
    assert merge("store").stdout == merge(inputs, inputs).stdout
