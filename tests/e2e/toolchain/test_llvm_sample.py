"""llvm-profdata, clang and GCC judge our LLVM sample profiles."""

import re
import shutil
from pathlib import Path

import pytest
from tools import PROGRAMS, cached_tool, compile_with, drop_in, generate, merge, public_samples, run, tool

KINDS = ("sample", "sample-copies", "sample-vtables", "sample-probes", "sample-contexts", "sample-probe-contexts")
LAYOUTS = (["--compress-all-sections"], ["--split-layout"], ["--gen-partial-profile"], [])


def upstream(*arguments):
    return run(tool("llvm-profdata-22"), "merge", "--sample", *arguments).stdout


def once_each(text):
    """llvm-profdata prints a location's vtables twice if it has both a count and a callee."""
    kept, seen = [], []
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip())
        seen = [each for each in seen if len(each) - len(each.lstrip()) <= depth]
        if line not in seen:
            kept.append(line)
        if b": vtables " in line:
            seen.append(line)
    return kept


@pytest.mark.parametrize("kind", KINDS)
def test_random_profiles_merge_as_upstream_in_every_encoding(kind):
    first, *others = generate(kind, files=4, functions=80)
    inputs = [f"--weighted-input=3,{first}", *others]
    expected = once_each(upstream("--text", *inputs))
    assert merge("--text", *inputs).stdout.splitlines() == expected
    for layout in [*LAYOUTS, ["--binary"]] if kind in KINDS[:2] else LAYOUTS:
        merge(*layout, "-o", "ours", *inputs)
        assert once_each(upstream("--text", "ours")) == expected
        if layout == ["--split-layout"] and "contexts" in kind:
            continue  # llvm-profdata cannot read its own
        upstream(*layout, "--extbinary-write-vtable-type-prof", "-o", "theirs", *inputs)
        assert merge("--text", "theirs").stdout.splitlines() == expected


@pytest.mark.parametrize("kind", ["sample", "sample-contexts"])
def test_the_summary_and_the_hashes_are_upstreams(kind):
    inputs = generate(kind)
    for name, write in (("ours", merge), ("theirs", upstream)):
        write("--use-md5", "-o", name, *inputs)
    assert upstream("--text", "ours") == upstream("--text", "theirs") == merge("--text", "theirs").stdout
    summaries = [
        Path(name).read_bytes()[242:][: int.from_bytes(Path(name).read_bytes()[42:50], "little")]
        for name in ("ours", "theirs")
    ]
    assert summaries[0] == summaries[1]


@pytest.mark.parametrize(
    "kind, option",
    [
        ("sample", "--convert-sample-profile-layout=flat"),
        ("sample-probes", "--convert-sample-profile-layout=flat"),
        ("sample-contexts", "--convert-sample-profile-layout=flat"),
        ("sample-contexts", "--convert-sample-profile-layout=nest"),
        ("sample", "--function=Li1[0-9]E"),
        ("sample-contexts", "--no-function=Li[12]E"),
        ("sample", "--remapping-file=names"),
    ],
)
def test_options_act_as_upstreams(kind, option):
    Path("names").write_text("".join(f"_ZN7example8FunctionILi{i}EE3runEv renamed{i % 2}\n" for i in range(9)))
    inputs = generate(kind)
    ours, theirs = merge("--text", option, *inputs).stdout, upstream("--text", option, *inputs)
    # Which attributes llvm-profdata keeps of several depends on the order of a hash table.
    assert re.sub(rb" +!Attributes.*\n", b"", ours) == re.sub(rb" +!Attributes.*\n", b"", theirs)
    assert ours != merge("--text", *inputs).stdout


def test_symbol_lists_unite():
    (path,) = generate("sample", files=1)
    Path("one").write_text("a\nb\n")
    Path("two").write_text("c\n")
    upstream("--prof-sym-list=one", "-o", "listed", path)

    def listed(*options):
        merge(*options, "--prof-sym-list=two", "-o", "ours", "listed")
        shown = run(
            tool("llvm-profdata-22"), "show", "--sample", "--show-prof-sym-list", "--function=none", "ours"
        ).stdout
        return shown.split(b"Dump profile symbol list ========\n")[1].split()

    assert (listed(), listed("--drop-profile-symbol-list")) == ([b"a", b"b", b"c"], [b"c"])


def entry_count(release, profile):
    compile_with(
        release,
        "-O2",
        "-gmlt",
        "-fdebug-info-for-profiling",
        f"-fprofile-sample-use={profile}",
        "-S",
        "-emit-llvm",
        PROGRAMS / "dispatch.c",
        "-o",
        "out.ll",
    )
    code = Path("out.ll").read_text()
    node = re.search(r"define .*@dispatch\(.* !prof (!\d+)", code)[1]
    return int(re.search(rf'^{node} = !{{!"function_entry_count", i64 (-?\d+)', code, re.M)[1]) - (release < 22)


RUN = "dispatch:3000:700\n 1: 700\n 2: 400\n 5: 700 finish:700\n 4: store:300\n  1: 300\nfinish:700:700\n 0: 700\n"


@pytest.mark.parametrize("release", [14, 19, 22, 23])
def test_clang_takes_the_merged_entry_counts_from_each_encoding(release):
    Path("run").write_text(RUN)
    for options in (["--text"], ["--binary"], ["--use-md5"], *LAYOUTS):
        merge(*options, "-o", "ours", "run", "--weighted-input=2,run")
        assert entry_count(release, "ours") == 2100, options
    merge("--use-md5", "-o", "hashed", "run")
    merge("-o", "ours", "hashed", "hashed")
    assert entry_count(release, "ours") == 1400


def test_clang_finds_a_hashed_name_with_a_unique_suffix():
    Path("unique.c").write_text(
        "volatile int sink;\n__attribute__((noinline)) static void f(void) {\n  sink = 1;\n}\nvoid g(void) { f(); }\n"
    )
    flags = ["-O2", "-gmlt", "-funique-internal-linkage-names", "-S", "-emit-llvm", "unique.c", "-o", "-"]
    name = re.search(r"@(\S*__uniq\S*)\(", compile_with(22, *flags).stdout.decode())[1]
    Path("run").write_text(f"{name}:77:77\n 1: 77\n")
    merge("--use-md5", "-o", "hashed", "run")
    merge("-o", "ours", "hashed")
    assert b'"function_entry_count", i64 77' in compile_with(22, "-fprofile-sample-use=ours", *flags).stdout


def test_text_becomes_a_profile_that_gcc_16_uses():
    Path("run").write_text(RUN)
    merge("--gcov-version=3", "-o", "ours", "run", "run")
    shutil.copy(PROGRAMS / "dispatch.c", ".")
    run(cached_tool("gcc-16", "gcc"), "-O2", "-g", "-c", "dispatch.c", "-fauto-profile=ours", "-fdump-ipa-afdo-details")
    assert re.search(r"Annotated bb \d+ with count 800\b", next(Path().glob("dispatch.c.*.afdo")).read_text())


def test_a_real_gcc_profile_converts_as_upstream():
    path = public_samples("gcc-autofdo") / "gzip-407.afdo"
    assert merge("--text", path).stdout == upstream("--text", path)


def test_a_profile_made_with_perf_merges_as_upstream():
    compile_with(22, "-O2", "-gdwarf-4", "-no-pie", PROGRAMS / "branches.c", "-o", "program")
    if (
        run("sh", "-c", f"{tool('perf')} record -q -e cpu-clock:u -o perf.data ./program 30000000 >&2; echo $?").stdout
        != b"0\n"
    ):
        pytest.skip("this kernel does not let perf sample")
    run(tool("create_gcov"), "--binary=program", "--profile=perf.data", "--gcov=sampled", "--use_lbr=false")
    upstream("-o", "real", "sampled")
    assert merge("--text", "real", "real").stdout == upstream("--text", "real", "real") != b""


def test_the_callers_invocations():
    """ChromeOS, LLVM's training scripts and the Linux kernel's manual."""
    a, b = generate("sample", files=2)
    Path("a.bz2").write_bytes(run(tool("bzip2"), "-c", a).stdout)
    shutil.copy(b, "b.profraw")
    expected = upstream("--text", f"--weighted-input=3,{a}", b)
    for arguments in (
        ["-sample", "-output=out"],
        ["-sample", "-output=out", "--extbinary"],
        ["-o", "out", "--sample"],
        ["-o", "out"],
    ):
        assert not run(drop_in("llvm-profdata"), "merge", *arguments, "-weighted-input=3,a.bz2", "b.profraw").stderr
        assert upstream("--text", "out") == expected
    assert run(drop_in("llvm-profdata"), "merge", "-sample", "-text", "out").stdout == expected
    hottest = merge("--text", "--keep-hottest=5", "out").stdout
    assert expected.startswith(hottest) and len(re.findall(rb"^\S", hottest, re.M)) == 5
