"""Each clang's dumps merge as its own llvm-profdata merges them, and it accepts the result."""

import hashlib
import re
from pathlib import Path

import pytest

from benchmark import instr_text
from tools import CLANG_RELEASES, PROGRAMS, compile_with, dump, indexed_version, merge, profile_of, run, tool

FRONT_END = ("-fprofile-instr-generate", "-fcoverage-mapping")
IR = ("-O1", "-fno-inline", "-fprofile-generate")
WITH_TOOLS = CLANG_RELEASES[:-1]  # conda-forge's clang 23 comes without llvm-profdata and llvm-cov


def dumps_of(release, program, flags):
    executable = f"{program}{release}"
    compile_with(release, *flags, PROGRAMS / f"{program}.c", "-o", executable)
    return [dump(executable, f"{executable}-{steps}.profraw", steps) for steps in (30, 70)]


def entry_counts(release, program, *flags):
    """The entry counts that clang, without complaint, gives to the program's functions."""
    source = PROGRAMS / f"{program}.c"
    result = compile_with(release, *flags, "-Wprofile-instr-missing", "-S", "-emit-llvm", "-o-", source)
    assert result.stderr == ""
    return {int(count) for count in re.findall(rb'"function_entry_count", i64 (\d+)', result.stdout)}


@pytest.mark.parametrize("release", CLANG_RELEASES)
@pytest.mark.parametrize("program", ["small", "large"])
@pytest.mark.parametrize("flags", [FRONT_END, IR])
def test_clang_uses_the_merge_of_its_dumps(release, program, flags):
    assert merge("-o", "ours", *dumps_of(release, program, flags)).stderr == ""
    use = [*IR[:-1], "-fprofile-use=ours"] if flags == IR else ["-fprofile-instr-use=ours"]
    assert {"small": 33, "large": 10}[program] in entry_counts(release, program, *use)


def test_clang_does_warn_about_the_wrong_version():
    merge("--llvm-version=21", "-o", "ours", *dumps_of(22, "large", FRONT_END))
    assert "mismatched data" in compile_with(22, "-fprofile-instr-use=ours", "-c", PROGRAMS / "large.c").stderr


@pytest.mark.parametrize("release", WITH_TOOLS)
@pytest.mark.parametrize("flags", [FRONT_END, IR])
@pytest.mark.parametrize("options", [[], ["--sparse"]])
def test_counts_and_summary_equal_upstream(release, flags, options):
    dumps = dumps_of(release, "small", flags) + dumps_of(release, "large", flags)
    profdata = tool(f"llvm-profdata-{release}")
    merge(*options, "-o", "ours", *dumps)
    run(profdata, "merge", *options, "-o", "theirs", *dumps)
    ours = profile_of("ours", release=release)
    assert instr_text.differences(ours, profile_of("theirs", release=release)) == []
    assert any(name == "never" for name, _ in ours.functions) == (not options)
    our_summary, their_summary = (summary_of(name) for name in ("ours", "theirs"))
    assert our_summary == their_summary


def summary_of(path):
    """The stored summary itself: `llvm-profdata show` computes its own."""
    data = Path(path).read_bytes()
    start = data.index((6).to_bytes(8, "little") + (16).to_bytes(8, "little"))
    return data[start:][: 8 * (2 + 6 + 3 * 16)]


@pytest.mark.parametrize("release", WITH_TOOLS)
@pytest.mark.parametrize("program", ["small", "large"])
def test_llvm_cov_reports_the_same(release, program):
    dumps = dumps_of(release, program, FRONT_END)
    merge("-o", "ours", *dumps)
    run(tool(f"llvm-profdata-{release}"), "merge", "-o", "theirs", *dumps)
    for command in ("report", "show"):
        ours, theirs = (
            run(tool(f"llvm-cov-{release}"), command, f"{program}{release}", f"-instr-profile={name}")
            for name in ("ours", "theirs")
        )
        assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)
        assert b"main" in ours.stdout or b"TOTAL" in ours.stdout


@pytest.mark.parametrize("flags", [FRONT_END, IR])
def test_all_releases_merge_together(flags):
    dumps = [path for release in CLANG_RELEASES for path in dumps_of(release, "small", flags)]
    merge("-o", "newest", *dumps)
    assert indexed_version("newest") == 14
    merge("--llvm-version=22", "-o", "ours", *dumps)
    functions = profile_of("ours").functions
    calls = sum(function.counts[0] for (name, _), function in functions.items() if name == "negate")
    assert calls == 33 * len(CLANG_RELEASES)


@pytest.mark.parametrize("release", WITH_TOOLS)
def test_a_release_reads_what_is_written_for_it(release):
    dumps = dumps_of(22, "small", IR)
    merge(f"--llvm-version={release}", "-o", "ours", *dumps)
    assert instr_text.differences(profile_of("ours", release=release), profile_of(*dumps)) == []


@pytest.mark.parametrize("release", [4, 6, *range(11, 23)])
def test_every_indexed_version_holds_the_same_counts(release):
    dumps = dumps_of(22, "small", IR)
    merge(f"--llvm-version={release}", "-o", "ours", *dumps)
    assert instr_text.differences(profile_of("ours"), profile_of(*dumps)) == []


def test_clang_23_finds_counts_behind_packed_bitmaps():
    mcdc = (*FRONT_END, "-fcoverage-mcdc")
    merge("-o", "ours", *dumps_of(23, "large", mcdc))
    assert entry_counts(23, "large", "-fprofile-instr-use=ours") == {2, 10}


def test_clang_still_matches_an_old_front_end_profile_after_a_merge():
    """Up to version 4, a function's hash has a code for its `if` and none for its returns."""
    Path("odd.c").write_text("int odd(int x) { if (x & 1) return 3; return x; }")
    Path("text").write_text("odd\n10\n2\n7\n3\n")
    merge("--llvm-version=5", "-o", "old", "text")
    assert merge("-o", "kept", "old", "old").stderr == ""
    assert "will ignore some" in merge("--llvm-version=22", "-o", "relabelled", "old").stderr
    kept, relabelled = (
        compile_with(22, f"-fprofile-instr-use={name}", "-S", "-emit-llvm", "-o-", "odd.c")
        for name in ("kept", "relabelled")
    )
    assert b'"function_entry_count", i64 14' in kept.stdout and not kept.stderr
    assert "mismatched data" in relabelled.stderr


@pytest.mark.parametrize("flags", [FRONT_END, IR])
def test_a_trusted_build_id_gives_the_same_bytes_and_spares_the_names(flags):
    functions = "".join(f"int f{hashlib.sha1(bytes(i)).hexdigest()}(int x) {{ return x; }}\n" for i in range(2000))
    Path("many.c").write_text(functions)
    dumps = dumps_of(22, "branches", (*flags, "many.c", "-Wl,--build-id"))
    expected = merge(*dumps).stdout
    assert merge("--trust-build-id", *dumps).stdout == expected
    damaged = bytearray(dumps[1].read_bytes())
    damaged[-20_000] ^= 1  # among the names
    dumps[1].write_bytes(damaged)
    merge(*dumps, status=1)
    assert merge("-j1", "--trust-build-id", *dumps).stdout == expected
