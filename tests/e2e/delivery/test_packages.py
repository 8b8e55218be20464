"""The packages, and a fresh clone, run every command on every family outside the checkout."""

import re
import shutil
from pathlib import Path

import pytest
from every_job import check_every_job, take_output
from gcda_files import gcda
from manual import broken_links
from stores import fill
from tools import BUILD, ROOT, generate, run, tool
from tracefiles import section, write

EXAMPLE = ROOT / "scripts/example/profiles"


def check_installation(prefix):
    """Every command gives the bytes of the build on every family, and so does every drop-in."""
    prefix = Path(prefix).resolve()
    check_every_job(prefix / "bin/profuse")
    links = prefix / "lib/profuse"
    tracefile = write("a.info", section("DA:1,2"))
    fill("trees", {"1/a.gcda": gcda(1), "2/a.gcda": gcda(2)})
    for link, options, inputs in [
        ("drop-in/llvm-profdata", ["merge", "-o", "out"], [EXAMPLE]),
        ("drop-in/merge-fdata", ["-o", "out"], generate("fdata", "fdata")),
        ("drop-in/profile_merger", ["--output_file=out"], generate("gcov1", "gcov")),
        ("drop-in-lcov/lcov", ["-o", "out", "-a"], [tracefile, tracefile]),
        ("drop-in-gcov-tool/gcov-tool", ["merge", "-o", "out"], ["trees/1", "trees/2"]),
    ]:
        results = []
        for folder in (BUILD, links):
            run(folder / link, *options, *inputs)
            results.append(take_output("out"))
        assert results[0] and results[0] == results[1], link
    assert b"LLVM version 19." in run(links / "drop-in/llvm-profdata-19", "--version").stdout
    assert [path.name for path in (prefix / "bin").iterdir()] == ["profuse"]
    assert b"EXIT STATUS" in (prefix / "share/man/man1/profuse.1").read_bytes()
    for shell, path in [("bash", "bash-completion/completions/profuse"), ("zsh", "zsh/vendor-completions/_profuse")]:
        assert (prefix / "share" / path).read_bytes() == (ROOT / f"scripts/package/completion.{shell}").read_bytes()
    assert broken_links(prefix / "share/doc/profuse") == []


def is_elf(path):
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"


def check_library_paths(*files):
    """An empty or relative entry would load libraries from the working directory."""
    binaries = [path for path in files if path.is_file() and is_elf(path)]
    assert binaries
    for binary in binaries:
        for path in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", run(tool("readelf"), "-d", binary).stdout.decode()):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), f"{binary}: {path}"


def packed(generator, pattern):
    run(tool("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", Path.cwd())
    return next(Path().glob(pattern))


def test_no_program_of_the_build_or_the_installation_searches_the_working_directory():
    check_library_paths(*BUILD.iterdir())
    run(tool("cmake"), "--install", BUILD, "--prefix", Path("prefix").resolve())
    check_library_paths(*Path("prefix").rglob("*"))


def test_the_deb():
    package = packed("DEB", "profuse_*.deb")
    assert b"libtbb12" in run(tool("dpkg-deb"), "--field", package, "Depends").stdout
    run(tool("dpkg-deb"), "--extract", package, "root")
    check_library_paths(*Path("root").rglob("*"))
    check_installation("root/usr")


def test_the_tarball_needs_only_the_c_library():
    shutil.unpack_archive(packed("TGZ", "profuse-*.tar.gz"), "unpacked")
    (top,) = Path("unpacked").resolve().iterdir()
    check_library_paths(*top.rglob("*"))
    check_installation(top)
    libraries = dict(re.findall(r"(\S+) => (\S+)", run("ldd", top / "bin/profuse").stdout.decode()))
    assert {name for name, path in libraries.items() if not path.startswith(str(top))} <= {"libc.so.6", "libm.so.6"}
    assert {"libtbb12", "libarchive-dev", "libiberty-dev", "libdw1"} <= {
        path.name for path in (top / "share/doc/profuse/licences").iterdir()
    }


def test_a_build_from_a_clone():
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git checkout")
    run(tool("git"), "clone", "--quiet", ROOT.as_uri(), "clone")
    run(tool("cmake"), "-S", "clone", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")
    run(tool("cmake"), "--build", "build", timeout=1500)
    run(tool("cmake"), "--install", "build", "--prefix", Path("prefix").resolve())
    check_installation("prefix")
