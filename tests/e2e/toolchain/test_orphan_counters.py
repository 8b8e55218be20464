"""Counts that no function record covers are reported, and the gaps that linkers leave are not."""

from pathlib import Path

import pytest
from tools import compile_with, dump, merge

WEAK = "__attribute__((weak)) int shared(int x) { return x > 2 ? x : 0; }\n"
SOURCES = {
    "main.c": WEAK + "int other(int); int main(int n, char** v) { return shared(n) + (n > 1 ? other(n) : 0); }",
    "other.c": WEAK + "int other(int x) { return x > 5 ? x : 0; }",
}
BY_BINARY = "-mllvm -profile-correlate=binary"
BY_DWARF = "-mllvm -profile-correlate=debug-info"
BYTES = "-mllvm -pgo-block-coverage"


def warnings(main_flags, other_flags):
    """Of a run that stays in main.c, and of one that also reaches other.c."""
    for (name, text), flags in zip(SOURCES.items(), (main_flags, other_flags)):
        Path(name).write_text(text)
        compile_with(22, "-fprofile-generate", "-mllvm", "-disable-vp", *flags.split(), "-c", name)
    compile_with(22, "-fprofile-generate", "-Wl,--build-id", "main.o", "other.o", "-o", "app")
    return [merge("--binary-file=app", dump("app", "dump", *arguments)).stderr for arguments in ([], ["other"])]


@pytest.mark.parametrize(
    "main_flags, other_flags",
    [
        ("", BY_BINARY),
        (BYTES, f"{BYTES} {BY_BINARY}"),
        (f"{BYTES} -ftemporal-profile", f"{BYTES} -ftemporal-profile {BY_BINARY}"),
        ("", f"-g {BY_DWARF}"),
        (f"-g {BY_DWARF}", BY_DWARF),
        (BY_BINARY, f"-g {BY_DWARF}"),
    ],
)
def test_a_partly_correlated_program_warns_once_it_loses_counts(main_flags, other_flags):
    unreached, reached = warnings(main_flags, other_flags)
    assert not unreached and "that no function record covers" in reached


@pytest.mark.parametrize("flags", ["", BY_BINARY, f"-g {BY_DWARF}", BYTES, f"{BYTES} -ftemporal-profile"])
def test_a_weak_function_leaves_no_counts_behind(flags):
    assert warnings(flags, flags) == ["", ""]
