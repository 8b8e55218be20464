"""Real Make and Ninja rebuild when a profile is added, changed or removed, and not otherwise."""

import os
import shutil
import time
from pathlib import Path

import pytest
from gcda_files import arcs_in, gcda
from stores import fill
from tools import BUILD, PROFUSE, ROOT, generate, merge, run, tool


def check_rebuilds(build, output, folder="deep #1: $x"):
    paths = generate("raw10", f"test runs/{folder}", files=4)

    def rebuilds():
        before = output.stat().st_mtime_ns if output.exists() else None
        time.sleep(0.02)  # past the file system's clock tick
        build()
        time.sleep(0.02)
        assert output.read_bytes() == merge("--sparse", "test runs").stdout
        return output.stat().st_mtime_ns != before

    assert rebuilds() and not rebuilds()
    for change in (
        lambda: shutil.copy(paths[0], paths[0].with_name("new one")),
        lambda: paths[1].write_bytes(paths[2].read_bytes()),
        paths[3].unlink,
    ):
        change()
        assert rebuilds() and not rebuilds()
    return rebuilds


def make(*arguments):
    return run(tool("make"), "-j4", f"PROFUSE={PROFUSE}", *arguments)


def test_the_example(monkeypatch):
    shutil.copytree(ROOT / "scripts/make", "make")
    monkeypatch.chdir("make/example")
    rebuilds = check_rebuilds(make, Path("out/app.profdata"))
    Path("Makefile").write_text(Path("Makefile").read_text().replace("10%", "20%"))
    assert rebuilds() and not rebuilds()


def test_a_hundred_thousand_inputs():
    Path("runs").mkdir()
    for number in range(100_000):
        if number % 50_000 == 0:
            (original := Path(f"{number}.fdata")).write_text("1 f 0 1 g 0 0 1\n")
        os.link(original, f"runs/{number}")
    Path("Makefile").write_text(
        f"include {ROOT}/scripts/make/profuse.mk\n$(call profuse_merge,my\\ sum,$(wildcard runs/*))\n"
    )
    make("-r")
    assert Path("my sum").read_text() == "1 f 0 1 g 0 0 100000\n"
    make("-r", "--question")
    os.unlink("runs/7")
    make("-r")
    assert Path("my sum").read_text() == "1 f 0 1 g 0 0 99999\n"


def configure(rules, generator="Ninja", output="app.profdata"):
    run(tool("cmake"), "--install", BUILD, "--prefix", Path("prefix").resolve())
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user NONE)\nfind_package(profuse REQUIRED)\n"
        f"{rules}\nadd_custom_target(profile ALL DEPENDS {output})\n"
    )
    run(tool("cmake"), "-G", generator, "-B", "build", f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}")


def test_the_installed_cmake_function():
    configure('profuse_merge(OUTPUT app.profdata INPUTS "test runs" OPTIONS --sparse)')
    # CMake rewrites the depfile, and keeps the escapes of spaces only.
    check_rebuilds(lambda: run(tool("cmake"), "--build", "build"), Path("build/app.profdata"), "deep 1")


TRAINING = {
    "target": "add_custom_target(train COMMAND sh ../train)",
    "target with a stamp": (
        "add_custom_target(train DEPENDS trained)\n"
        "add_custom_command(OUTPUT trained COMMAND sh ../train COMMAND touch trained\n"
        "  DEPENDS ${PROJECT_SOURCE_DIR}/train.fdata)"
    ),
}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("training", TRAINING)
def test_cmake_merges_in_the_build_that_trains(generator, training):
    Path("train").write_text('mkdir -p "the runs" && cp -u ../train.fdata "the runs"')
    Path("fixed").write_text("1 f 0 1 g 0 0 100\n")
    configure(
        'set(runs "${CMAKE_BINARY_DIR}/the runs")\n'
        'profuse_merge(OUTPUT app.profdata INPUTS "${runs}" "${CMAKE_BINARY_DIR}/made" DEPENDS train)\n'
        f"add_custom_command(OUTPUT made COMMAND cp ../fixed made)\n{TRAINING[training]}",
        generator,
    )
    output = Path("build/app.profdata")
    for count in (1, 2, 3):
        Path("train.fdata").write_text(f"1 f 0 1 g 0 0 {count}\n")
        run(tool("cmake"), "--build", "build")
        assert output.read_text() == f"1 f 0 1 g 0 0 {100 + count}\n"
    written = output.stat().st_mtime_ns
    run(tool("cmake"), "--build", "build")
    assert output.stat().st_mtime_ns == written


@pytest.mark.parametrize("system", ["make", "cmake"])
def test_the_output_may_be_a_tree(system):
    fill("runs", {"1/sub/a.gcda": gcda(1), "2/sub/a.gcda": gcda(10), "2/log": "passed"})
    if system == "make":
        rule = "$(call profuse_merge,build/counts,,--roots=runs)"
        Path("Makefile").write_text(f"include {ROOT}/scripts/make/profuse.mk\n{rule}\n")
    else:
        configure("profuse_merge(OUTPUT counts ROOTS runs)", output="counts")
    output = Path("build/counts/sub/a.gcda")

    def build():
        time.sleep(0.02)  # past the file system's clock tick
        make() if system == "make" else run(tool("cmake"), "--build", "build")
        time.sleep(0.02)
        return arcs_in("build/counts")["sub/a.gcda"], output.stat().st_mtime_ns

    for change, count in (({}, 11), ({"3/sub/a.gcda": gcda(100)}, 111), ({"1/sub/a.gcda": gcda(2)}, 112)):
        fill("runs", change)
        built = build()
        assert built[0] == count and build() == built


def test_a_path_that_cannot_be_spelt_is_always_out_of_date():
    generate("raw10", "day=1")
    assert "rebuilt every time" in merge("--depfile=out.d", "-o", "out", "day=1").stderr
    assert Path("out.d").read_text() == "out: \\\n  profuse-always-out-of-date\nprofuse-always-out-of-date:\n"


def test_options_arrive_as_written_and_the_output_may_lie_among_the_inputs():
    Path("runs").mkdir()
    Path("runs/one").write_text("f.x:1:1\n 1: 1\nfax:1:1\n 1: 1\nf.xy:1:1\n 1: 1\n")
    rule = "$(call profuse_merge,runs/sum,runs,--function=^f\\.x$$ --text)"
    Path("Makefile").write_text(f"include {ROOT}/scripts/make/profuse.mk\n{rule}\n")
    make()
    make("--question")
    assert Path("runs/sum").read_text() == "f.x:1:1\n 1: 1\n"


def test_options_may_have_commas():
    for name in ("a", "b,,c", "d, e"):
        Path(name).write_text("1 f 0 1 g 0 0 1\n")
    options = '--weighted-input=10,b,,c "--weighted-input=100,d, e"' + " --weighted-input=1000,a" * 60
    Path("Makefile").write_text(
        f"include {ROOT}/scripts/make/profuse.mk\noutput := sum,1\nall: $(output) nested\n"
        f"$(call profuse_merge,$(output),a,{options})\n"
        "wrapper = $(call profuse_merge,$1,$2,--weighted-input=$3,$4)\n$(call wrapper,nested,a,2,a,unused,unused)\n"
    )
    assert not make("--warn-undefined-variables").stderr
    make("--question")
    assert Path("sum,1").read_text() == "1 f 0 1 g 0 0 60111\n"
    assert Path("nested").read_text() == "1 f 0 1 g 0 0 3\n"
