"""Projects that call llvm-profdata build and report the same when only the path or one variable names the drop-in."""

import json
import os
import shutil
from pathlib import Path

import pytest
from tools import PROGRAMS, cached_tool, drop_in, run, text_of, tool

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(app C)
find_program(LLVM_PROFDATA NAMES llvm-profdata-22 llvm-profdata REQUIRED)
execute_process(COMMAND ${LLVM_PROFDATA} --version OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
if(NOT version MATCHES "LLVM version 22[.]")
  message(FATAL_ERROR "${LLVM_PROFDATA} does not suit the compiler")
endif()

add_executable(training branches.c)
target_compile_options(training PRIVATE -O2 -fprofile-generate)
target_link_options(training PRIVATE -fprofile-generate)
add_custom_command(OUTPUT app.profdata summary.txt DEPENDS training
  COMMAND ${CMAKE_COMMAND} -E env LLVM_PROFILE_FILE=runs/short.profraw $<TARGET_FILE:training> 100
  COMMAND ${CMAKE_COMMAND} -E env LLVM_PROFILE_FILE=runs/long.profraw $<TARGET_FILE:training> 5000
  COMMAND ${LLVM_PROFDATA} merge -output=app.profdata runs
  COMMAND ${LLVM_PROFDATA} show --topn=2 --detailed-summary app.profdata > summary.txt
  COMMAND ${LLVM_PROFDATA} overlap runs/short.profraw app.profdata >> summary.txt)
add_custom_target(profile DEPENDS app.profdata)

add_executable(app branches.c)
add_dependencies(app profile)
target_compile_options(app PRIVATE -O2 -fprofile-use=app.profdata -Werror -Wprofile-instr-unprofiled)
"""

CRATE = """
pub fn sign(n: i32) -> &'static str { if n < 0 { "minus" } else if n == 0 { "zero" } else { "plus" } }
pub fn unused() -> u8 { 3 }
#[test] fn small() { for n in 0..5 { assert_ne!(sign(n), "minus"); } }
"""


def build_with_cmake(*options, env=None):
    shutil.rmtree("build", ignore_errors=True)
    compiler = f"-DCMAKE_C_COMPILER={tool('clang-22')}"
    run(tool("cmake"), "-S", ".", "-B", "build", "-G", "Ninja", compiler, *options, env=env)
    run(tool("cmake"), "--build", "build", env=env)
    products = [Path("build", name).read_bytes() for name in ("app", "summary.txt")]
    return *products, text_of("build/app.profdata")


@pytest.mark.parametrize("by_path", [True, False])
def test_a_cmake_project_with_pgo(by_path):
    shutil.copy(PROGRAMS / "branches.c", ".")
    Path("CMakeLists.txt").write_text(CMAKE_PROJECT)
    expected = build_with_cmake(f"-DLLVM_PROFDATA={tool('llvm-profdata-22')}")
    program = drop_in("llvm-profdata-22")
    if by_path:
        assert build_with_cmake(env={"PATH": f"{program.parent}:{os.environ['PATH']}"}) == expected
    else:
        assert build_with_cmake(f"-DLLVM_PROFDATA={program}") == expected
    assert f"={program}\n" in Path("build/CMakeCache.txt").read_text() and b"Edge profile overlap" in expected[1]


def test_a_crate_under_cargo_llvm_cov():
    for folder in ("src", "tests"):
        Path(folder).mkdir()
    Path("Cargo.toml").write_text('[package]\nname = "signs"\nversion = "0.1.0"\nedition = "2021"\n')
    Path("src/lib.rs").write_text(CRATE)
    Path("tests/large.rs").write_text('#[test] fn large() { assert_eq!(signs::sign(99), "plus"); }\n')
    folders = [cached_tool("rust", "cargo").parent, cached_tool("cargo-llvm-cov", "cargo-llvm-cov").parent]
    env = {
        "PATH": ":".join([*map(str, folders), os.environ["PATH"]]),
        "CARGO_HOME": str(Path("cargo").resolve()),
        "CARGO_NET_OFFLINE": "true",
        "RUSTFLAGS": "-Clinker=cc",
        "LLVM_COV": tool("llvm-cov-22"),
    }
    reports = []
    for program in (tool("llvm-profdata-22"), drop_in("llvm-profdata")):
        env["LLVM_PROFDATA"] = str(program)
        tested = run("cargo", "llvm-cov", "--verbose", "--json", "--output-path=report.json", env=env)
        assert f"{program} merge" in tested.stderr and "warning" not in tested.stderr
        reports.append([Path("report.json").read_text(), run("cargo", "llvm-cov", "report", "--text", env=env).stdout])
    functions = json.loads(reports[1][0])["data"][0]["totals"]["functions"]
    assert reports[0] == reports[1] and 0 < functions["covered"] < functions["count"]
