"""Real compilers write .gcda files for the Lua interpreter. Their runtimes, adding to one tree, are the judges."""

import json
from pathlib import Path

import pytest
from benchmark import lua
from gcda_files import ARCS, INDIRECT_CALL, IOR, TOPN, read, sites_in, tree
from stores import collect
from tools import BUILD, PROGRAMS, cached_tool, merge, missing, run, tool

RUNS = 24


def gcc_tool(name, release):
    is_in_debian = release in (11, 12)
    return tool(f"{name}-{release}") if is_in_debian else cached_tool(f"gcc-{release}", f"*-conda-linux-gnu-{name}")


def train(compiler, *flags):
    """Leaves each run's files in a root of its own below `runs`, and the runtime's sum in `oracle`."""
    lua.SOURCE.is_dir() or missing("librust-lua52-sys-dev")
    Path("build").mkdir()
    program = lua.build(Path("build"), compiler, flags)
    for number in range(RUNS):
        # The roots' names are of one length, so that the program's memory is laid out alike.
        lua.run(program, number, Path(f"runs/{number:02}"))
        lua.run(program, number, Path("oracle_"))
    Path("oracle_").rename("oracle")
    assert len(tree("oracle")) > 25
    return program


@pytest.mark.parametrize("release", [11, 12, 16])
def test_coverage_has_the_bytes_of_gcc_s_runtime(release):
    newer = ["-fcondition-coverage", "-fpath-coverage", "-fpath-coverage-limit=500"] if release == 16 else []
    train(gcc_tool("gcc", release), "--coverage", *newer)
    assert merge("-o", "build", "--roots=runs").stderr == ""
    assert tree("build") == tree("oracle")
    assert {kind for _, kind in read(tree("build")["lvm.gcda"])[1]} == ({0, 8, 9} if newer else {0})
    gcov = gcc_tool("gcov", release)
    listing = run(gcov, "-t", "-b", "-c", "lua.o", cwd="build")
    assert listing.stderr == "" and f"function main called {RUNS} ".encode() in listing.stdout
    if release == 16:
        return  # its listings are too new for Debian's lcov and gcovr
    run(tool("lcov"), "-q", "-c", "-d", "build", "--gcov-tool", gcov, "-o", "all.info")
    assert f"FNDA:{RUNS},main\n" in Path("all.info").read_text()
    report = run(tool("gcovr"), "-r", lua.SOURCE, "--gcov-executable", gcov, "--json-summary", "-", "build").stdout
    assert 30 < json.loads(report)["line_percent"] < 100


@pytest.mark.parametrize("release", [14, 22])
def test_coverage_has_the_arcs_of_clang_s_runtime_which_can_add_to_it(release):
    program = train(tool(f"clang-{release}"), "--coverage")
    assert merge("-o", "build", "--roots=runs").stderr == ""
    for root in ("build", "oracle"):
        lua.run(program, 0, Path(root))
    ours, theirs = tree("build"), tree("oracle")
    assert ours.keys() == theirs.keys() and any(ours[name] == theirs[name] for name in ours)
    # That runtime counts the runs only in the first file that it writes.
    assert all(len(ours[name]) == len(theirs[name]) and ours[name][:-16] == theirs[name][:-16] for name in ours)
    listing = run(tool(f"llvm-cov-{release}"), "gcov", "-t", "-b", "lua.gcda", cwd="build")
    assert listing.stderr == "" and f"function main called {RUNS + 1} ".encode() in listing.stdout


def optimised(release, root, names, *flags):
    """What GCC says and makes of each source with the root's profile."""
    results = []
    for name in names:
        Path("build", f"{name}.gcda").write_bytes(Path(root, f"{name}.gcda").read_bytes())
        options = ["-O2", "-fprofile-use", "-Wmissing-profile", "-Werror=coverage-mismatch", "-fopt-info-optimized"]
        own = [flag for flag in lua.FLAGS if flag != "-w"]
        said = run(gcc_tool("gcc", release), *own, *options, *flags, "-c", lua.SOURCE / f"{name}.c", cwd="build").stderr
        assert "warning" not in said
        results.append((said, Path("build", f"{name}.o").read_bytes()))
    return results


@pytest.mark.parametrize("release", [11, 12, 16])
def test_value_profiles_have_the_runtime_s_totals_and_give_the_same_code(release):
    train(gcc_tool("gcc", release), "-O2", "-fprofile-generate")
    assert merge("-o", "ours", "--roots=runs").stderr == ""
    with_sites, lossy_sites = set(), 0
    for name, content in tree("oracle").items():
        (summary, ours), (their_summary, theirs) = read(tree("ours")[name]), read(content)
        assert (summary, list(ours)) == (their_summary, list(theirs))
        for key, counters in theirs.items():
            if key[1] == IOR:
                assert [bits % 4096 for bits in ours[key]] == [bits % 4096 for bits in counters]
            elif key[1] not in (TOPN, INDIRECT_CALL):
                assert ours[key] == counters
            else:
                for site, (total, values) in zip(sites_in(ours[key]), sites_in(counters), strict=True):
                    assert site[0] == total and (total < 0 or site[1] == values)
                    lossy_sites += total < 0
                    with_sites |= {Path(name).stem} if total else set()
    assert lossy_sites > 0
    names = sorted(with_sites)
    made = optimised(release, "ours", names)
    assert made == optimised(release, "oracle", names)
    assert any("Indirect call -> direct call" in said for said, _ in made)
    if release == 12:
        merge("-o", "weighted", "--roots=3,runs", "--weighted-input=7,runs/05")
        optimised(release, "weighted", names)
        assert "-fprofile-correction" in merge("-o", "rounded", "--roots=0.3,runs").stderr
        optimised(release, "rounded", names, "-fprofile-correction")


@pytest.mark.parametrize("release", [9, 10])
def test_the_older_sites_give_the_same_code(release):
    gcc, source = gcc_tool("gcc", release), PROGRAMS / "small.c"
    run(gcc, "-O2", "-fprofile-generate", "-c", source)
    run(gcc, "-fprofile-generate", "small.o", "-o", "program")
    for rounds in range(100, 120):
        for root in (f"runs/{rounds}", "oracle"):
            run("setarch", "-R", "./program", rounds, env=lua.writing_into(Path(root), Path()))
    assert merge("-o", "ours", "--roots=runs").stderr == ""
    made = []
    for root in ("ours", "oracle"):
        Path("small.gcda").write_bytes(tree(root)["small.gcda"])
        assert run(gcc, "-O2", "-fprofile-use", "-Wmissing-profile", "-c", source).stderr == ""
        summary, records = read(tree(root)["small.gcda"])
        (site,) = (counters for (_, kind), counters in records.items() if kind == INDIRECT_CALL and counters)
        made.append((summary, sorted(site), Path("small.o").read_bytes()))
    assert made[0] == made[1] and sum(range(100, 120)) in made[0][1]


@pytest.mark.parametrize("compiler", ["gcc-11", "gcc-12", "clang-22"])
def test_collect_gives_parallel_tests_their_own_files(compiler):
    run(tool(compiler), "--coverage", PROGRAMS / "small.c", "-o", "program")
    suite = ["sh", "-c", "seq 20 | xargs -P 4 -n 1 ./program"]
    run(*suite)
    ((name, expected),) = tree(".").items()
    Path(name).unlink()
    assert collect("--", *suite).stderr == "" and tree(".") == {}
    merge("-o", "/", "store")
    assert tree(".") == {name: expected}
    files = json.loads(run(BUILD / "profuse", "show", "--json", "store").stdout)["files"]
    assert files == (1 if compiler.startswith("clang") else 20)


def test_a_firmware_stream_gives_what_gcov_tool_makes_of_it():
    flags = ["--coverage", "-fprofile-info-section", "-w", f"-Wl,-T,{PROGRAMS / 'gcov_info.ld'}"]
    run(gcc_tool("gcc", 16), *flags, PROGRAMS / "firmware.c", "-o", "firmware")
    streams = [run("./firmware", rounds).stdout for rounds in (10, 300)]
    for one in streams:
        run(gcc_tool("gcov-tool", 16), "merge-stream", input=one)
    ((name, expected),) = tree(".").items()
    assert 310 in next(counters for (_, kind), counters in read(expected)[1].items() if kind == ARCS)
    Path(name).unlink()
    run(BUILD / "drop-in-gcov-tool/gcov-tool", "merge-stream", input=b"".join(streams))
    assert tree(".") == {name: expected}
    assert b"function work called 2 " in run(gcc_tool("gcov", 16), "-t", "-b", name).stdout


def test_the_drop_in_gives_gcov_tool_s_arcs():
    train(tool("gcc-12"), "--coverage")
    for arguments in map(str.split, ["merge runs/01 runs/02", "merge -w 2,3 runs/01 runs/02", "rewrite -s 4 oracle"]):
        run(tool("gcov-tool-12"), *arguments, "-o", "theirs")
        run(BUILD / "drop-in-gcov-tool/gcov-tool-12", *arguments, "-o", "ours")
        ours, theirs = ({name: read(data)[1] for name, data in tree(root).items()} for root in ("ours", "theirs"))
        assert ours == theirs and len(ours) > 25
