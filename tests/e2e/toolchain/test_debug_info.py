"""However a binary's debug info is stored, heap dumps are symbolised and counters correlated alike."""

import struct
from pathlib import Path

import pytest
from tools import PROGRAMS, compile_with, merge, refusal, run, tool

HEAP = ["-O2", "-g", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-fmemory-profile"]
CORRELATED = ["-O1", "-g", "-fprofile-generate", "-mllvm", "-profile-correlate=debug-info", "-mllvm", "-disable-vp"]


def build(kind, *flags, sources=None):
    """Links `app`, and returns the arguments that merge its dump. Builds of the same code share their first dump."""
    sources = sources or ["heap_library.c", "heap.cpp" if kind is HEAP else "small.c"]
    compile_with(22, *kind, *flags, "-c", *(PROGRAMS / source for source in sources))
    objects = [Path(source).with_suffix(".o") for source in sources]
    run(tool("clang++-22"), *kind, "-Wl,--build-id=0x0123456789abcdef", *objects, "-o", "app")
    if not Path("dump").exists():
        heap = run("./app", 9, env={"LLVM_PROFILE_FILE": "dump", "MEMPROF_OPTIONS": "log_path=stdout"}).stdout
        if kind is HEAP:
            Path("dump").write_bytes(heap)
    return ["--profiled-binary=app" if kind is HEAP else "--debug-info=app", "dump"]


def silent_merge(arguments):
    result = merge(*arguments)
    assert not result.stderr
    return result.stdout


def compress(path, method):
    objcopy = "objcopy" if method == "zlib-gnu" else "llvm-objcopy-22"
    run(tool(objcopy), f"--compress-debug-sections={method}", path)


def section_offset(path, name):
    line = next(line for line in run(tool("readelf"), "-SW", path).stdout.decode().splitlines() if f" {name} " in line)
    return int(line.split(name)[1].split()[2], 16)


def patch(path, offset, replacement):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(replacement)


@pytest.mark.parametrize("kind", [HEAP, CORRELATED], ids=["heap", "correlated"])
def test_compressed_sections_are_read(kind):
    arguments = build(kind)
    expected, plain = silent_merge(arguments), Path("app").read_bytes()
    for method in ("zstd", "zlib", "zlib-gnu"):
        Path("app").write_bytes(plain)
        compress("app", method)
        assert Path("app").read_bytes() != plain and silent_merge(arguments) == expected


@pytest.mark.parametrize("method", ["zstd", "zlib"])
def test_the_size_that_a_section_claims_is_checked(method):
    arguments = build(CORRELATED)
    compress("app", method)
    size_field = section_offset("app", ".debug_info") + 8
    patch("app", size_field, struct.pack("<Q", 1 << 30))
    assert ".debug_info of app would expand to 1.0 GiB" in refusal("--max-memory=500M", *arguments)
    for size in (7, 1 << 20):
        patch("app", size_field, struct.pack("<Q", size))
        assert ".debug_info of app cannot be decompressed" in refusal(*arguments)


def pack(packer):
    run(tool(packer), "-e", "app", "-o", "app.dwp")
    for path in Path().glob("*.dwo"):
        path.unlink()


@pytest.mark.parametrize("kind", [HEAP, CORRELATED], ids=["heap", "correlated"])
@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gdwarf-4 -fsplit-dwarf-inlining", "-gdwarf-5 -ffunction-sections"])
def test_split_debug_info_is_read(kind, flags):
    flags = flags.split()
    arguments = build(kind, *flags)
    expected = merge(*arguments).stdout
    assert silent_merge(build(kind, *flags, "-gsplit-dwarf=single")) == expected
    assert silent_merge(build(kind, *flags, "-gsplit-dwarf")) == expected
    for path in ("app", *Path().glob("*.dwo")):
        compress(path, "zstd")
    assert silent_merge(arguments) == expected
    build(kind, *flags, "-gsplit-dwarf")
    pack("dwp" if "-gdwarf-4" in flags else "llvm-dwp-22")
    assert silent_merge(arguments) == expected
    compress("app.dwp", "zstd")
    assert silent_merge(arguments) == expected


@pytest.mark.parametrize("version", [4, 5])
def test_an_inlined_call_with_several_ranges_is_found_in_a_split_unit(version):
    def merged(*flags):
        return silent_merge(build(HEAP, f"-gdwarf-{version}", *flags, sources=["heap_library.c", "heap_ranges.c"]))

    expected = merged()
    assert b"DW_AT_ranges" in run(tool("readelf"), "--debug-dump=info", "app").stdout
    assert merged("-gsplit-dwarf") == expected


def test_split_debug_info_may_move_with_the_binary():
    Path("build").mkdir()
    with pytest.MonkeyPatch.context() as inside:
        inside.chdir("build")
        expected = silent_merge(build(CORRELATED, "-gsplit-dwarf"))
        run(tool("llvm-dwp-22"), "-e", "app", "-o", "../app.dwp")
    Path("build").rename("moved")
    assert silent_merge(["--debug-info=moved/app", "moved/dump"]) == expected
    Path(".debug").mkdir()
    run(tool("objcopy"), "--only-keep-debug", "moved/app", ".debug/symbols")
    run(tool("objcopy"), "--strip-debug", "--add-gnu-debuglink=.debug/symbols", "moved/app", "app")
    assert silent_merge(["--debug-info=app", "moved/dump"]) == expected


def test_a_missing_stale_or_damaged_half_is_named():
    arguments = build(CORRELATED, "-gsplit-dwarf=single")
    Path("small.o").unlink()
    assert "small.o is missing" in refusal(*arguments)
    build(CORRELATED, "-gsplit-dwarf")
    compile_with(22, "-g", "-gsplit-dwarf", "-c", PROGRAMS / "small.c")
    assert "lacks this build's small.dwo" in refusal(*arguments)
    build(CORRELATED, "-gsplit-dwarf")
    pack("llvm-dwp-22")
    patch("app.dwp", section_offset("app.dwp", ".debug_cu_index") + 12, b"\xff" * 4)
    assert "the package app.dwp cannot be read" in refusal(*arguments)


def test_split_debug_info_of_a_32_bit_target():
    Path("f.c").write_text("int f(int x) { return x > 1 ? x : 0; }")
    compile_with(22, "--target=i386-linux-gnu", *CORRELATED, "-O0", "-gsplit-dwarf", "-fPIC", "-c", "f.c")
    run(tool("ld"), "-m", "elf_i386", "-shared", "f.o", "-o", "app")
    pack("llvm-dwp-22")
    compress("app.dwp", "zstd")
    header = struct.pack("<16Q", 0xFF6C70726F665281, 10 | 1 << 56, 0, 0, 0, 2, *[0] * 9, 2)
    Path("dump").write_bytes(header + struct.pack("<2Q", 7, 5))
    assert silent_merge(["--text", "--debug-info=app", "dump"]).endswith(b"# Counter Values:\n7\n5\n\n")
