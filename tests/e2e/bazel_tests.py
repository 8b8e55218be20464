"""C tests for `bazel coverage`, in a workspace that needs no network."""

import shlex
import shutil
from pathlib import Path

from benchmark import tracefiles
from offline_bazel import bazel, set_up_offline
from tools import PROGRAMS, missing, script, tool

COVERAGE = ["--combined_report=lcov", "--instrument_test_targets", "--extra_toolchains=@bazel_tools//tools/test:any"]

# rules_cc would be downloaded. This rule does as it does for clang: each test exports its run as a tracefile, which
# Bazel's own generator turns into the test's coverage.dat.
C_TEST = """
def _impl(ctx):
    program = ctx.actions.declare_file(ctx.label.name + ".bin")
    flags = ["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-compilation-dir=.", "-o", program.path]
    ctx.actions.run(executable = "{clang}", arguments = flags + [ctx.file.src.path], inputs = [ctx.file.src],
                    outputs = [program], env = {{"PATH": "/usr/bin:/bin"}})
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(script, is_executable = True, content = \"\"\"#!/bin/sh -e
LLVM_PROFILE_FILE=$TEST_TMPDIR/raw ./%s %s
{profdata} merge -o $TEST_TMPDIR/indexed $TEST_TMPDIR/raw
{cov} export -format=lcov -instr-profile=$TEST_TMPDIR/indexed %s | sed "s,^SF:$PWD/,SF:," > $COVERAGE_DIR/run.dat
exit %d
\"\"\" % (program.short_path, ctx.attr.input, program.short_path, ctx.attr.status))
    sources = coverage_common.instrumented_files_info(ctx, source_attributes = ["src", "unused"])
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles([program])), sources]

c_test = rule(implementation = _impl, test = True, attrs = {{
    "src": attr.label(allow_single_file = True),
    "unused": attr.label_list(allow_files = True),
    "input": attr.string(),
    "status": attr.int(),
    "_lcov_merger": attr.label(default = "@bazel_tools//tools/test:lcov_merger", executable = True, cfg = "exec"),
}})
"""

TESTS = """
load("@rules_profuse//:defs.bzl", "coverage_report_generator")
load(":c_test.bzl", "c_test")

platform(name = "host")

[c_test(name = "branches_%d" % number, src = "branches.c", input = str(number)) for number in [0, 7, 30]]
c_test(name = "small", src = "small.c", input = "3", unused = ["dispatch.c"])
c_test(name = "failing", src = "small.c", input = "9", status = 1)

coverage_report_generator(
    name = "filtered",
    options = ["--exclude-source=s*.c", "--exclude-source=it's not there"],
    tool = "profuse/bin/profuse",
)
"""

# What tests need of Bazel's own tools. The scripts are the real ones.
TEST_TOOLS = """
load(":rules.bzl", "empty_toolchain", "program")

package(default_visibility = ["//visibility:public"])

toolchain_type(name = "default_test_toolchain_type")
empty_toolchain(name = "empty")
toolchain(name = "any", toolchain = ":empty", toolchain_type = ":default_test_toolchain_type")
[filegroup(name = name, srcs = ["test-setup.sh"]) for name in ["runtime", "test_setup", "test_wrapper", "xml_writer"]]
filegroup(name = "test_xml_generator", srcs = ["generate-xml.sh"])
filegroup(name = "coverage_support", srcs = ["collect_coverage.sh"])
program(name = "collect_coverage", src = "collect_coverage.sh")
[program(name = name, src = "generator.sh") for name in ["coverage_report_generator", "lcov_merger"]]
"""

TEST_RULES = """
def _program(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.file.src, is_executable = True)
    return [DefaultInfo(executable = link)]

program = rule(implementation = _program, executable = True, attrs = {"src": attr.label(allow_single_file = True)})
empty_toolchain = rule(implementation = lambda ctx: platform_common.ToolchainInfo())
"""


def set_up_tests(top):
    generator = tracefiles.bazel_generator() or missing("the source of Bazel's generator")
    set_up_offline(top)
    installed = bazel(top / "base", "info", "install_base").stdout.decode().strip()
    tools = Path("stubs/bazel_tools/tools/test")
    shutil.copytree(Path(installed, "embedded_tools/tools/test"), tools, copy_function=shutil.copy)
    script(tools, f'exec {shlex.join(generator)} "$@"', "generator.sh")
    (tools / "BUILD").write_text(TEST_TOOLS)
    (tools / "rules.bzl").write_text(TEST_RULES)
    paths = {"clang": tool("clang-22"), "profdata": tool("llvm-profdata-22"), "cov": tool("llvm-cov-22")}
    Path("c_test.bzl").write_text(C_TEST.format(**paths))
    Path("BUILD.bazel").write_text(TESTS)
    for name in ("branches.c", "small.c", "dispatch.c"):
        shutil.copy(PROGRAMS / name, ".")
