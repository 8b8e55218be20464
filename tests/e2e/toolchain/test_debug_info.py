"""However a binary's debug info is stored, heap dumps are symbolised and counters correlated alike."""

import struct
from pathlib import Path

import pytest
from tools import PROGRAMS, compile_with, dump, merge, refusal, run, tool

HEAP = ["-O2", "-g", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-fmemory-profile"]
CORRELATED = ["-O1", "-g", "-fprofile-generate", "-mllvm", "-profile-correlate=debug-info", "-mllvm", "-disable-vp"]


def build(kind, *flags, link=()):
    """Links `app` from two objects, runs it, and returns the arguments that merge its dump."""
    sources = ["heap_library.c", "heap.cpp" if kind is HEAP else "small.c"]
    compile_with(22, *kind, *flags, "-c", *(PROGRAMS / source for source in sources))
    objects = [Path(source).with_suffix(".o") for source in sources]
    run(tool("clang++-22"), *kind, "-Wl,--build-id", *link, *objects, "-o", "app")
    if kind is HEAP:
        Path("dump").write_bytes(run("./app", env={"MEMPROF_OPTIONS": "log_path=stdout"}).stdout)
        return ["--profiled-binary=app", "dump"]
    return ["--debug-info=app", dump("app", "dump", 9)]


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
