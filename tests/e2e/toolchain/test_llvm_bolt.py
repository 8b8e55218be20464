"""llvm-bolt makes the inputs and judges the outputs."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from benchmark.bolt_text import sorted_lines, yaml_counts
from tools import PROGRAMS, compile_with, merge, run, tool


def bolt(*arguments):
    result = run(tool("llvm-bolt-22"), "program", *arguments)
    return result.stdout.decode() + result.stderr


def instrumented_runs(*flags):
    compile_with(22, "-O2", "-g", *flags, "-Wl,--emit-relocs", PROGRAMS / "branches.c", "-o", "program")
    bolt("-instrument", "--instrumentation-file=run.fdata", "-o", "instrumented")
    for steps in (1000, 3000):
        run("./instrumented", steps)
        yield Path("run.fdata").rename(f"{steps}.fdata")


def as_yaml(fdata, *options):
    """llvm-bolt 22 may crash on pseudo probes once it has written the YAML, so the file is judged, not the status."""
    path = Path(f"{fdata}.yaml")
    command = [tool("llvm-bolt-22"), "program", "-data", fdata, "-w", path, "-o", os.devnull, *options]
    subprocess.run(command, capture_output=True, check=False)
    assert path.read_text().endswith("\n...\n")
    return path


def check_optimises_with(profile, *options):
    log = bolt(
        "-data", profile, "-o", "optimised", "-reorder-blocks=ext-tsp", "--print-cfg", "--print-only=walk", *options
    )
    assert "invalid profile data" not in log and "possibly stale" not in log
    assert re.search(r"Exec Count +: 4000\n", log)
    assert run("./optimised", 500).stdout == run("./program", 500).stdout


def test_fdata_equals_merge_fdatas_and_is_used():
    runs = list(instrumented_runs())
    merge("-o", "ours", *runs)
    run(tool("merge-fdata-22"), "-o", "theirs", *runs)
    assert Path("ours").read_bytes().splitlines() == sorted_lines(Path("theirs"))
    check_optimises_with("ours")


@pytest.mark.parametrize("has_probes", [False, True])
def test_merging_commutes_with_conversion_to_yaml(has_probes):
    runs = list(instrumented_runs(*["-fpseudo-probe-for-profiling"] * has_probes))
    options = ["--profile-write-pseudo-probes"] * has_probes
    merge("-o", "merged.fdata", *runs)
    merge("-o", "ours", *(as_yaml(path, *options) for path in runs))
    assert yaml_counts(Path("ours")) == yaml_counts(as_yaml("merged.fdata", *options))
    assert ("pseudo_probe_desc" in Path("ours").read_text()) == has_probes
    check_optimises_with("ours", *["--infer-stale-profile", "--stale-matching-with-pseudo-probes"] * has_probes)
    run(tool("merge-fdata-22"), "ours")


def test_llvm_bolt_reads_both_headers_as_we_order_them():
    compile_with(22, "-O2", "-Wl,--emit-relocs", PROGRAMS / "branches.c", "-o", "program")
    Path("samples").write_text("boltedcollection\nno_lbr cycles:u\n4 walk 0 4 steps 0 3\n1 walk 0 700\n")
    merge("-o", "ours", "samples", "samples")
    log = bolt("-data", "ours", "-o", os.devnull)
    assert "invalid profile data" not in log
    assert re.search(r"\b1 out of \d+ functions in the binary .* have non-empty execution profile", log)
