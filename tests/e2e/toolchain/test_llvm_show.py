"""`show` prints what llvm-profdata prints."""

import json
from pathlib import Path

import pytest
from differential import SEEDS, ours, record, same, theirs, write_counts, write_samples
from tools import PROFUSE, compile_with, dump, generate, merge, run, tool


@pytest.mark.parametrize("header", ["", ":ir\n", ":csir\n:entry_first\n"])
@pytest.mark.parametrize(
    "options",
    [
        "--all-functions --counts --ic-targets --memop-sizes --show-vtables --show-format=text",
        "--text --all-functions",
        "--text --function=a --showcs",
        "--text --covered --function=ai",
        "--value-cutoff=900 --all-functions --counts --ic-targets --topn=3",
        "--value-cutoff=900 --list-below-cutoff --all-functions --topn=2 --hot-func-list",
        "--value-cutoff=9 --covered --list-below-cutoff",
        "--hot-func-list --topn=1 --value-cutoff=2 --memop-sizes --all-functions",
        "--hot-func-list --profile-summary-cutoff-hot=450000",
        "--hot-func-list --profile-summary-hot-count=70",
        "--detailed-summary --detailed-summary-cutoffs=999000,5 --detailed-summary-cutoffs=600000 --hot-func-list",
        "--profile-version --binary-ids --temporal-profile-traces --show-prof-sym-list --show-sec-info-only",
    ],
)
def test_counters(options, header):
    write_counts("text", len(options), header)
    more = record("marked", 1, 2**64 - 2, 0) + record("main", 1 << 60, 4, 4)
    Path("text").write_text(Path("text").read_text() + more)
    theirs("merge", "--keep-vtable-symbols", "-o", "indexed", "text")
    same(f"show {options} text")
    same(f"show {options} indexed")


def test_raw_profiles_and_those_with_no_records():
    (raw,) = generate("raw10", files=1, functions=20_000)
    Path("header").write_text(":ir\n:temporal_prof_traces\n2\n9\n5\nb,a\n1\na\n")
    for path in (raw, "header"):
        same(f"show --all-functions --counts --profile-version --temporal-profile-traces --value-cutoff=5 {path}")
        same(f"show --text --all-functions {path}")


def test_a_text_listing_keeps_bitmaps_and_may_be_made_again():
    Path("in").write_text(record("plain", 1, 3) + record("conditions", 2, 9) + "$2\n0x1d\n2\n")
    assert "0x1d" in same("show --text --all-functions in")
    Path("in").write_text(Path("in").read_text() + record("later", 3, 1))
    for _ in range(2):
        ours("show", "--text", "--all-functions", "in", "-o", "again")
    assert Path("again").read_text().count("$") == 1 and merge("again").stdout == merge("in").stdout
    assert "an input" in run(PROFUSE, "show", "--text", "in", "-o", "./in", status=1).stderr
    merge("-o", "indexed", "in")
    write_samples("samples", 0)
    Path("fdata").write_text("1 main 0 1 foo 0 0 5\n")
    for source, target in (("in", "indexed"), ("in", "samples"), ("in", "fdata"), ("samples", "again")):
        assert "holds a profile" in run(PROFUSE, "show", "--text", source, "-o", target, status=1).stderr


@pytest.mark.parametrize("shape", [{}, {"has_contexts": True}, {"has_probes": True}])
@pytest.mark.parametrize(
    "options",
    [
        "--all-functions --counts",
        "--json",
        "--show-format=json --detailed-summary",
        "--function=pump --hot-func-list --profile-summary-cutoff-hot=500000",
        "--function=pum --topn=2",
        "--detailed-summary --profile-summary-contextless=false",
        "--detailed-summary --profile-isfs --fs-discriminator-pass=Base",
    ],
)
def test_samples(options, shape):
    for seed in SEEDS[:2]:
        write_samples("text", seed, discriminators=(0, 1, 256), **shape)
        theirs("merge", "--sample", *(["--use-md5"] if seed else []), "--profile-isfs", "-o", "binary", "text")
        same(f"show --sample {options} text")
        same(f"show --sample {options} binary")


def test_vtables_and_odd_names_in_samples():
    body = " 1: 5 g:3\n 1: vtables _ZTV1B:9 _ZTV1A:2\n 2: h:4\n  1: 4\n 2: vtables _ZTV1C:1\n"
    Path("in").write_text('a"\\é:9:1\n' + body)
    assert "2: vtables: _ZTV1C:1" in same("show --sample in")
    assert json.loads(same("show --sample --json in"))[0]["name"] == 'a"\\é'


@pytest.mark.parametrize("has_contexts", [False, True])
@pytest.mark.parametrize(
    "options", ["", "--use-md5 --compress-all-sections", "--gen-partial-profile --profile-isfs", "--split-layout"]
)
def test_sections_and_symbol_lists(options, has_contexts):
    write_samples("in", 0, has_contexts=has_contexts, has_probes=has_contexts)
    Path("symbols").write_text("zinc\nbrass\n")
    for program in (ours,) if has_contexts and "split" in options else (ours, theirs):
        program("merge", "--sample", *options.split(), "--prof-sym-list=symbols", "-o", "out", "in")
        assert "LBRProfileSection" in same("show --sample --show-sec-info-only out")
        assert same("show --sample --show-prof-sym-list out").endswith("brass\nzinc\n")


def test_what_crashes_upstream_is_shown_as_empty():
    write_samples("in", 0)
    assert ours("show", "--sample", "--show-prof-sym-list", "in").stdout.endswith(b"symbol list ========\n")


def test_profuse_keeps_its_own_layout_for_samples_unless_asked():
    write_samples("in", 0)
    assert run(PROFUSE, "show", "--topn=2", "--function=pump", "in").stdout.startswith(b"Format:")
    assert run(PROFUSE, "show", "--hot-func-list", "in").stdout.decode() == same("show --sample --hot-func-list in")
    assert b"9 out of 9" in run(PROFUSE, "show", "--hot-func-list", "--profile-summary-hot-count=0", "in").stdout


@pytest.mark.parametrize("dwarf", [4, 5])
def test_debug_info(dwarf):
    correlating = ["-fprofile-generate", "-mllvm", "-profile-correlate=debug-info", "-mllvm", "-disable-vp"]
    Path("shared.h").write_text("inline int twice(int n) { return n > 1 ? 2 * n : 0; }\n")
    Path("a.cc").write_text('#include "shared.h"\nstatic int own() { return 1; }\nint a() { return twice(own()); }\n')
    Path("b.cc").write_text('#include "shared.h"\nint main(int n, char**) { return twice(n); }\n')
    compile_with(22, f"-gdwarf-{dwarf}", *correlating, "a.cc", Path("b.cc").resolve(), "-o", "app")
    assert same("show --debug-info=app") == "Found 4 functions\n"
    same("show --debug-info=app --detailed-summary --show-prof-sym-list")
    same("show --debug-info=app --show-format=yaml")
    compile_with(22, "-g", "-fprofile-generate", "b.cc", "-o", "uncorrelated")
    for binary in ("uncorrelated", tool("llvm-nm-22")):
        command = ("show", f"--debug-info={binary}")
        assert theirs(*command, status=1).stderr in ours(*command, status=1).stderr


def test_heap_profiles():
    Path("heap.c").write_text(
        "#include <stdlib.h>\n"
        "static inline __attribute__((always_inline)) char *inner(int n) { return malloc(n); }\n"
        "char *zinc(int n) { char *p = inner(n); *p = 1; return p; }\n"
        "char *brass(int n) { return malloc(n); }\n"
        "void twice(void) { free(zinc(8)); free(brass(64)); }\n"
        "int main(void) { free(brass(3)); twice(); free(zinc(5)); free(malloc(24)); }\n"
    )
    compile_with(22, "-g", "-fdebug-info-for-profiling", "-fmemory-profile", "-Wl,--build-id", "heap.c", "-o", "app")
    Path("dump").write_bytes(run("./app", env={"MEMPROF_OPTIONS": "log_path=stdout"}).stdout)
    assert "Total contexts: 5" in same("show --memory dump --profiled-binary=app")
    for version in (2, 3, 4):
        theirs("merge", "dump", "--profiled-binary=app", f"--memprof-version={version}", "-o", "indexed")
        Path("yaml").write_text(same("show --memory --show-format=yaml indexed"))
        same("show indexed")
        assert merge("yaml").stdout == merge("indexed").stdout
    assert run(PROFUSE, "show", "--memory", "indexed").stdout.startswith(b"---\nHeapProfileRecords:")


def test_mcdc_bitmaps_of_a_raw_profile():
    Path("app.c").write_text("int main(int n, char** words) { return n > 2 && words[2][0]; }\n")
    compile_with(22, "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc", "app.c", "-o", "app")
    assert "Bitmap" in same(f"show --text --function=main {dump('app', 'raw', 5)}")


def test_data_accesses():
    Path("yaml").write_text(
        "---\nDataAccessProfiles:\n  SampledRecords:\n    - {Symbol: abc, AccessCount: 10}\n"
        "    - {Symbol: zed, AccessCount: 100, Locations: [{FileName: a.c, Line: 4}, {FileName: b.h, Line: 1}]}\n"
        "    - {Hash: 101010, AccessCount: 50}\n  KnownColdSymbols: [foo, bar]\n  KnownColdStrHashes: [999]\n...\n"
    )
    for program in (ours, theirs):
        program("merge", "--memprof-version=4", "yaml", "-o", "indexed")
        assert "Num known cold symbols: 2" in same("show --memory indexed")
