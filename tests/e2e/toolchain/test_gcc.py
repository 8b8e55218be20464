"""GCC, AutoFDO's tools and llvm-profdata judge our AutoFDO profiles."""

import re
import shutil
from pathlib import Path

import pytest
from afdo_builder import write
from benchmark import afdo
from tools import PROGRAMS, cached_tool, generate, merge, public_samples, run, tool


def run_of(taken, not_taken, file="", discriminator=0):
    """A run of programs/dispatch.c, whose lines the locations count."""
    total = taken + not_taken
    dispatch, store, finish = (name + file for name in ("dispatch", "store", "finish"))
    return {
        **{(dispatch, place): total for place in ("head", (0, 0), (1, 0), (5, 0))},
        (dispatch, (2, discriminator)): taken,
        (dispatch, (4, 0), store, (1, 0)): not_taken,
        (dispatch, (5, 0), finish): total,
        (finish, "head"): total,
        (finish, (0, 0)): total,
    }


def afdo_dump(compiler, profile):
    shutil.copy(PROGRAMS / "dispatch.c", ".")
    run(compiler, "-O2", "-g", "-c", "dispatch.c", f"-fauto-profile={profile}", "-fdump-ipa-afdo-details")
    return "".join(path.read_text() for path in Path().glob("dispatch.c.*.afdo"))


def annotated(dump):
    return {int(count) for count in re.findall(r"Annotated bb \d+ with count (\d+)", dump)}


def test_gcc_12_uses_the_sums():
    merge("--gcov-version=2", "-o", "ours", write("a", 2, run_of(700, 300)), write("b", 1, run_of(50, 110)))
    dump = afdo_dump(tool("gcc-12"), "ours")
    assert {"1160", "750", "410"} <= set(re.findall(r"<bb \d+> \[count: (\d+)\]", dump))
    assert re.search(r"Indirect call -> direct call \S+ => finish", dump)


def test_gcc_16_uses_the_sums():
    merge("-o", "ours", write("a", 3, run_of(700, 300, "@dispatch.c")), write("b", 3, run_of(50, 110, "@dispatch.c")))
    dump = afdo_dump(cached_tool("gcc-16", "gcc"), "ours")
    assert {1160, 750, 410} <= annotated(dump)
    assert re.search(r"Indirect call -> direct call \S+ => finish", dump)


@pytest.mark.parametrize("mode, is_used", [("keep", False), ("fold", True)])
def test_a_count_under_a_multiplicity_reaches_gcc_16_once_folded(mode, is_used):
    merge(f"--discriminators={mode}", "-o", "ours", write("a", 3, run_of(700, 300, discriminator=0x400)))
    assert (700 in annotated(afdo_dump(cached_tool("gcc-16", "gcc"), "ours"))) == is_used


def dump_gcov(version, path):
    return run(tool("dump_gcov"), f"--gcov_version={version}", "--dump_cutoff_percent=0", path).stdout.decode()


@pytest.mark.parametrize("name, version", [("gzip-407.afdo", afdo.VERSION_407), ("gzip-v1.afdo", 1)])
def test_real_profiles_merge_as_in_profile_merger(name, version):
    path = public_samples("gcc-autofdo") / name
    merge("-o", "ours", path, path)
    run(tool("profile_merger"), f"--gcov_version={version}", "--output_file=theirs", path, path)
    assert afdo.differences(Path("ours"), Path("theirs")) == []
    ours, theirs = (re.sub(r"  \S+:\d+", "", dump_gcov(version, each)) for each in ("ours", "theirs"))
    assert ours.startswith(theirs) and "longest_match" in theirs  # hottest first, and it may drop the coldest


def test_llvm_profdata_reads_407():
    inputs = generate("gcov1")
    merge("--gcov-version=407*", "-o", "ours", *inputs)
    for path in inputs:
        path.write_bytes(b"adcg*704" + path.read_bytes()[8:])
    as_text = [tool("llvm-profdata-22"), "merge", "--sample", "--text", "-o", "-"]
    assert run(*as_text, "ours").stdout == run(*as_text, *inputs).stdout != b""
