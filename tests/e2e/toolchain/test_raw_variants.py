"""Raw profiles of other shapes, from real programs and from our generator, judged by llvm-profdata."""

from pathlib import Path

import pytest

from benchmark import instr_text
from tools import PROGRAMS, compile_with, dump, generate, merge, profile_of, public_samples, refusal, run, text_of, tool

IR = "-O1 -fprofile-generate"
COVERAGE = "-fprofile-instr-generate -fcoverage-mapping"


@pytest.mark.parametrize(
    "flags",
    [
        f"{COVERAGE} -fcoverage-mcdc",
        f"{COVERAGE} -mllvm -enable-single-byte-coverage",
        f"{IR} -mllvm -enable-name-compression=false",
        f"{IR} -mllvm -pgo-instrument-entry",
        f"{IR} -mllvm -pgo-instrument-loop-entries",
        f"{IR} -mllvm -pgo-function-entry-coverage",
        f"{IR} -no-pie",
        "-O0 -fprofile-generate -mllvm -pgo-block-coverage",
        "-O1 -fcs-profile-generate",
    ],
)
def test_variant_equals_upstream(flags):
    compile_with(22, *flags.split(), "-Wl,--build-id", PROGRAMS / "small.c", "-o", "program")
    dumps = [dump("program", f"{steps}.profraw", steps) for steps in (2, 40)]
    merge("--llvm-version=22", "-o", "ours", *dumps)
    assert instr_text.differences(profile_of("ours"), profile_of(*dumps)) == []
    ours, theirs = (run(tool("llvm-profdata-22"), "show", "--binary-ids", path).stdout for path in ("ours", dumps[0]))
    assert ours.split(b"Binary IDs:")[1] == theirs.split(b"Binary IDs:")[1] != b" \n"


def test_continuous_mode_merges_although_upstream_cannot():
    compile_with(22, *IR.split(), "-fprofile-continuous", PROGRAMS / "small.c", "-o", "program")
    assert "continuous mode" in merge("-o", "ours", dump("program", "run%c.profraw", 30)).stderr
    assert profile_of("ours")["negate"].counts == [10]


def test_vtables_keep_their_names():
    flags = f"{IR} -mllvm -enable-vtable-value-profiling -fno-rtti -fno-exceptions"
    compile_with(22, *flags.split(), PROGRAMS / "virtual_calls.cpp", "-o", "program", "-lstdc++")
    merge("--keep-vtable-symbols", "-o", "ours", dump("program", "1.profraw"), dump("program", "2.profraw"))
    sites = profile_of("--keep-vtable-symbols", "ours")["count_sides"].sites
    assert sites[2, 0] == {"_ZTV6Square": 6, "_ZTV8Triangle": 4}
    assert sites[0, 0] == {"_ZNK6Square5sidesEv": 6, "_ZNK8Triangle5sidesEv": 4}


@pytest.mark.parametrize("release", [14, 22, 23])
def test_a_program_and_its_library_keep_targets_in_both_directions(release):
    Path("library.c").write_text(
        """
        void in_library(void) {}
        void call_back(void (*function)(void)) { function(); }"""
    )
    Path("program.c").write_text(
        """
        void in_library(void), call_back(void (*)(void));
        void in_program(void) {}
        void (*volatile pointer)(void) = in_library;
        int main(void) {
          for (volatile int i = 0; i < 8; ++i) pointer();
          for (volatile int i = 0; i < 5; ++i) call_back(in_program);
        }"""
    )
    compile_with(release, *IR.split(), "-fPIC", "-shared", "library.c", "-o", "library.so")
    compile_with(release, *IR.split(), "-fPIE", "-pie", "program.c", Path("library.so").resolve(), "-o", "program")
    merge("--llvm-version=22", "-o", "ours", dump("program", "1.profraw"), dump("program", "2.profraw"))
    ours = profile_of("ours")
    assert ours["main"].sites[0, 0] == {"in_library": 16}
    assert ours["call_back"].sites[0, 0] == {"in_program": 10}


def test_targets_in_another_image_reach_the_consumer():
    merge("--keep-vtable-symbols", "-o", "ours", *generate("raw-two-images", files=1))
    assert profile_of("--keep-vtable-symbols", "ours")["foo"].sites == {(0, 0): {"bar": 7}, (2, 0): {"_ZTV1A": 9}}


@pytest.mark.parametrize("release", [13, 14, 22])
@pytest.mark.parametrize("flags", [IR, COVERAGE])
def test_a_weak_function_called_twice_counts_two(release, flags):
    weak = "void target(void); void (*volatile pointer)(void); __attribute__((weak)) void weak(void) { pointer(); }"
    Path("one.c").write_text(f"{weak} void target(void) {{}}")
    Path("two.c").write_text(f"{weak} int main(void) {{ pointer = target; weak(); weak(); }}")
    compile_with(release, *flags.split(), "-fcommon", "one.c", "two.c", "-o", "program")
    merge("-o", "ours", dump("program", "run.profraw"))
    function = profile_of("ours")["weak"]
    assert function.counts == [2]
    assert function.sites == ({(0, 0): {"target": 2}} if flags == IR else {})


@pytest.mark.parametrize("kind, release", [("raw7-32", 13), ("raw10-big", 22), ("raw10", 22), ("raw10-32-big", 22)])
def test_generated_widths_and_byte_orders_equal_upstream(kind, release):
    files = generate(kind, files=4, functions=700)
    merge("-o", "ours", *files)
    ours, theirs = profile_of("ours", release=release), profile_of(*files, release=release)
    assert len(ours.functions) == 700
    assert instr_text.differences(ours, theirs) == []


def test_public_raw_samples():
    readers = {7: 13, 8: 14, 10: 22}
    samples = sorted(public_samples("llvm-instr").rglob("*.profraw"))
    assert len(samples) > 20
    for sample in samples:
        if sample.match("llvm-13/compressed.profraw"):  # labelled 7, laid out as 8
            assert "counter offset" in refusal(sample)
            continue
        merge("--llvm-version=22", "-o", "ours", sample)
        assert profile_of("ours").functions, sample
        if release := readers.get(sample.read_bytes()[8]):
            theirs = profile_of(sample, release=release)
            assert profile_of("ours").functions == theirs.functions, sample


@pytest.mark.parametrize("older", ["llvm-11", "llvm-18"])
def test_versions_with_no_packaged_reader_equal_the_same_program_in_version_10(older):
    samples = public_samples("llvm-instr")
    merge("-o", "ours", samples / older / "c-general.profraw")
    counts = [
        sorted(function.counts for function in instr_text.parse(text).functions.values())
        for text in (text_of("ours"), text_of(samples / "llvm-19/c-general.profraw"))
    ]
    assert [function[0] for function in counts[0]] == [function[0] for function in counts[1]]
    assert len(counts[0]) == 12


def test_version_4_gives_what_llvm_9_gives():
    samples = public_samples("llvm-instr") / "raw-v4"
    merge("-o", "ours", samples / "coverage.profraw")
    assert text_of("ours") == text_of(samples / "coverage.expected.proftext")
