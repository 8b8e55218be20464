"""What real pipelines pass to llvm-profdata, and what they expect back."""

import re
import shlex
import zipfile
from pathlib import Path

import pytest
from differential import ours, theirs
from tools import (
    PROFUSE,
    PROGRAMS,
    build_id_of,
    canonical,
    compile_with,
    drop_in,
    dump,
    indexed_version,
    public_samples,
    run,
    search_path,
    tool,
)


def text_of(*arguments):
    return canonical(theirs("merge", "--text", *arguments).stdout)


@pytest.fixture
def runs():
    compile_with(
        22, "-O0", "-fprofile-generate", "-ftemporal-profile", "-Wl,--build-id", PROGRAMS / "small.c", "-o", "app"
    )
    Path("dir").mkdir()
    dump("app", "dir/a.profraw", 7)
    dump("app", "dir/b.profraw", 7)
    theirs("merge", "-o", "old.profdata", "dir/a.profraw")
    Path("indexed.profraw").write_bytes(Path("old.profdata").read_bytes())
    Path("list").write_text("dir/a.profraw\nindexed.profraw\n")
    Path("args").write_text("dir/a.profraw dir/b.profraw")


@pytest.mark.parametrize(
    "command",
    [
        "-o out --sparse dir/a.profraw",  # Chromium coverage
        "-o out -sparse=true -f list",
        "-o out --temporal-profile-max-trace-length 2 dir/a.profraw indexed.profraw",  # Chromium PGO
        "-output out dir/a.profraw dir/b.profraw",  # Bazel
        "-o out dir/a.profraw dir/b.profraw",  # Firefox, LLVM
        "-sparse -f list -o out -failure-mode=all",  # cargo-llvm-cov
        "-f - -sparse -o out --num-threads 2",  # grcov
        "-o out dir",  # rustc, Android
        "-j=1 -sparse dir/a.profraw -o out",  # OSS-Fuzz
        "-sparse old.profdata indexed.profraw -o out",
        "-output=out dir/a.profraw",  # CPython
        "--sparse --output out --failure-mode=all @args",  # Fuchsia
    ],
)
def test_callers_get_upstreams_result_in_silence(runs, command):
    texts = []
    for program in (theirs, ours):
        result = program("merge", *shlex.split(command), input=Path("list").read_bytes())
        assert not result.stdout and not result.stderr
        texts.append(text_of("out"))
    assert texts[0] == texts[1]


def test_the_output_may_be_an_input_or_lie_among_them(runs):
    expected = text_of("--sparse", "dir")
    ours("merge", "-sparse", "dir/b.profraw", "old.profdata", "-o", "old.profdata")  # FuzzBench
    assert text_of("old.profdata") == expected
    texts = []
    for program in (theirs, ours):
        for _ in range(2):
            program("merge", "-o", "dir/merged.profdata", "dir")  # cargo-pgo
        texts.append(text_of("--sparse", "dir/merged.profdata"))
        Path("dir/merged.profdata").unlink()
    assert texts[0] == texts[1] != expected


def test_zipped_profiles(runs):
    with zipfile.ZipFile("profile.zip", "w") as archive:
        archive.write("dir/a.profraw")
    ours("merge", "-o", "out", "profile.zip")
    assert text_of("out") == text_of("dir/a.profraw")


def test_messages_and_exit_codes(runs):
    Path("bad").write_bytes(Path("dir/a.profraw").read_bytes()[:100])
    Path("empty").touch()
    Path("huge").write_text(f"f\n1\n1\n{2**63}\n")
    Path("longer").write_text("f\n1\n2\n1\n1\n")
    assert re.search(
        "warning: bad: .*error: no profile can be merged",
        ours("merge", "-o", "out", "bad", "dir", status=1).stderr,
        re.S,
    )
    assert "warning: bad: " in ours("merge", "--failure-mode=all", "-o", "out", "bad", "dir").stderr
    assert not ours("merge", "-o", "new", "empty").stderr and b"Total functions: 0" in theirs("show", "new").stdout
    said = ours("merge", "-o", "out", "huge", "huge").stderr
    assert "huge: f: counter overflow" in said and "Counter overflow" in said
    assert (
        "longer: f: function basic block count change detected (counter mismatch)"
        in ours("merge", "-o", "out", "huge", "longer").stderr
    )
    assert (
        "error: gone: No such file or directory"
        in ours("merge", "--failure-mode=warn", "-o", "out", "gone", "dir", status=1).stderr
    )


def test_a_release_in_the_name_chooses_the_version(runs):
    run(drop_in("llvm-profdata-16"), "merge", "-o", "out", "dir")
    assert indexed_version("out") == 9


@pytest.mark.parametrize("release, version", [(13, 7), (16, 9), (22, 13)])
def test_text_becomes_what_the_shadowed_toolchain_reads(release, version):
    Path("counts").write_text("main\n0\n1\n5\n")
    Path("samples").write_text("main:5:1\n 1: 5\n")
    real = Path(tool(f"llvm-profdata-{release}")).resolve()
    for name, options in (("counts", []), ("samples", ["--sample"])):
        ours("merge", *options, "-o", f"{name}.out", name, env=search_path(drop_in("llvm-profdata"), real))
        assert run(real, "merge", *options, "--text", f"{name}.out").stdout.startswith(b"main")
    assert indexed_version("counts.out") == version
    assert Path("samples.out").read_bytes().startswith(b"\xff") == (release < 14)
    ours("merge", "-o", "unshadowed", "counts", env=search_path(real, drop_in("llvm-profdata")))
    assert indexed_version("unshadowed") == 12


def test_a_shadowed_tool_that_names_no_release_is_passed_over():
    Path("counts").write_text("main\n0\n1\n5\n")
    Path("llvm-profdata").write_text("#!/bin/sh\necho no >&2; while :; do echo noise; done")
    Path("llvm-profdata").chmod(0o755)
    path = search_path(drop_in("llvm-profdata"), Path("llvm-profdata").resolve())
    assert ours("merge", "-o", "out", "counts", env=path).stderr == "" and indexed_version("out") == 12


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-topn 1000",
        "--binary-ids",
        "--all-functions --counts --ic-targets --memop-sizes --show-vtables",
        "--function=ne --counts",
        "--detailed-summary",
        "--temporal-profile-traces",
        "--covered",
    ],
)
def test_show_prints_upstreams_text(runs, options):
    compile_with(22, "-fprofile-instr-generate", PROGRAMS / "large.c", "-o", "front")
    vtables = ["-mllvm", "-enable-vtable-value-profiling", "-fno-rtti", "-Wl,--no-as-needed", "-lstdc++"]
    compile_with(22, "-O0", "-fprofile-generate", *vtables, PROGRAMS / "virtual_calls.cpp", "-o", "virtual")
    for path in (
        "dir/a.profraw",
        "old.profdata",
        dump("front", "front.profraw", 5),
        dump("virtual", "virtual.profraw", 5),
    ):
        assert (
            ours("show", *options.split(), path).stdout.decode()
            == theirs("show", *options.split(), path).stdout.decode()
        )


def test_the_overlap_is_upstreams(runs):
    dump("app", "other.profraw", 2)
    expected = re.search(rb"Edge profile overlap: (\S+)", theirs("overlap", "dir/a.profraw", "other.profraw").stdout)[1]
    assert run(PROFUSE, "diff", "dir/a.profraw", "other.profraw").stdout.split()[1] == expected != b"100.000%"


def test_show_memory_prints_the_build_id_once():
    run(
        tool("clang++-22"),
        "-g",
        "-fmemory-profile",
        "-mllvm",
        "-memprof-histogram",
        "-Wl,--build-id",
        PROGRAMS / "heap.cpp",
        "-o",
        "app",
    )
    Path("dump").write_bytes(run("./app", "twice", env={"MEMPROF_OPTIONS": "log_path=stdout"}).stdout)
    line = f"BuildId: {build_id_of('app')}\n"
    shown = ours("show", "--memory", "dump", "--profiled-binary", "app", "-o", "-").stdout.decode()
    assert shown.count(line) == 1 and "SymbolName: _Z10busy_blockv" in shown and "AccessHistogramValues: " in shown
    assert ours("show", "--memory", "dump", "-o", "-", status=1).stderr.count(line) == 1


def test_every_public_sample_reads_as_upstream_reads_it():
    releases = {"llvm-13": 13, "llvm-14": 14, "llvm-15": 14, "llvm-19": 22, "misc": 14, "multibin_merge": 14}
    refused = set()
    for path in sorted(public_samples("llvm-instr").rglob("*.prof*")):
        result = run("sh", "-c", '"$0" merge --failure-mode=any -o out "$1"; echo $?', drop_in("llvm-profdata"), path)
        release = releases.get(path.parent.name) if path.suffix == ".profraw" else 22
        if result.stdout != b"0\n":
            refused.add(f"{path.parent.name}/{path.name}")
        elif release and "mismatch" not in result.stderr and "overflow" not in result.stderr:
            assert (
                ours("merge", "--text", path).stdout
                == run(tool(f"llvm-profdata-{release}"), "merge", "--text", path).stdout
            ), path
    assert refused <= {"llvm-13/compressed.profraw"}


@pytest.mark.parametrize("options", [[], ["--split-layout"]])
def test_flat_marks_are_upstreams(options):
    Path("in").write_text("outer:10:1\n 2: inner:5\n  1: 5\nleaf:7:1\n 1: 7\n !Attributes: 2\nold:1:1\n 1: 1\n !Flat\n")
    mine, upstream = (program("merge", "--sample", "--text", *options, "in") for program in (ours, theirs))
    assert (mine.stdout, mine.stderr) == (upstream.stdout, "")


@pytest.mark.parametrize("options", [[], ["--use-md5"], ["--compress-all-sections"]])
def test_extbinary_for_llvm_13_is_read_by_it(options):
    Path("samples").write_text("main:100:1\n 1: 100\n")
    run(drop_in("llvm-profdata-13"), "merge", "--sample", "--extbinary", *options, "-o", "out", "samples")
    assert b"1: 100" in run(tool("llvm-profdata-13"), "show", "--sample", "out").stdout
