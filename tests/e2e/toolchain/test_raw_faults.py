"""Real programs whose build or whose own code makes a bad profile, and what profuse says of it."""

from pathlib import Path

import pytest
from tools import compile_with, dump, merge, profile_of, refusal

FRONT_END = "-fprofile-instr-generate"


@pytest.fixture(autouse=True)
def sources(in_scratch_directory):
    Path("main.c").write_text("int half(int); int main(int count, char **words) { return half(count); }")
    Path("half.c").write_text("int half(int x) { return x < 0 ? 0 : x / 2; }")


@pytest.mark.parametrize("library, program", [(13, 14), (14, 13), (19, 14)])
def test_objects_from_two_compilers(library, program):
    compile_with(library, FRONT_END, "-fPIC", "-c", "half.c")
    compile_with(program, FRONT_END, "half.o", "main.c", "-o", "app")
    said = refusal(dump("app", "run.profraw"))
    assert "objects from different compiler releases" in said and "the build is at fault, not the file" in said


def test_a_library_that_is_instrumented_another_way():
    compile_with(22, "-fprofile-generate", "-fPIC", "-shared", "half.c", "-o", "half.so")
    compile_with(22, FRONT_END, "main.c", Path("half.so").resolve(), "-o", "app")
    said = refusal(dump("app", "run.profraw"))
    assert "cannot mix front-end and IR instrumentation in one file" in said and "%m" in said


@pytest.mark.parametrize("flag", [FRONT_END, "-fprofile-generate"])
def test_a_dump_that_was_written_to_a_buffer(flag):
    Path("main.c").write_text(
        """
        #include <stdio.h>
        #include <string.h>
        int __llvm_profile_runtime, __llvm_profile_write_buffer(char *), half(int), (*volatile call)(int) = half;
        unsigned long __llvm_profile_get_size_for_buffer(void);
        char buffer[2000];
        int main(void) {
          call(4);
          __llvm_profile_write_buffer(memset(buffer, 'x', sizeof buffer));
          fwrite(buffer, __llvm_profile_get_size_for_buffer(), 1, fopen("exact", "w"));
          fwrite(buffer, sizeof buffer, 1, fopen("whole", "w"));
        }"""
    )
    compile_with(22, flag, "main.c", "half.c", "-o", "app")
    dump("app", "unused")
    assert ("write_buffer" in merge("-o", "ours", "exact").stderr) == (flag != FRONT_END)
    assert max(profile_of("ours")["half"].counts) == 1
    assert "__llvm_profile_get_size_for_buffer" in refusal("whole")
