"""The packages, and a fresh clone, run the main job outside the checkout."""

import re
import shutil
from pathlib import Path

import pytest
from tools import BUILD, ROOT, merge, run, tool

EXAMPLE = ROOT / "scripts/example/profiles"


def check_runs_the_main_job(program):
    assert (
        run(program, "merge", shutil.copytree(EXAMPLE, "profiles", dirs_exist_ok=True)).stdout == merge(EXAMPLE).stdout
    )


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
    check_runs_the_main_job("root/usr/bin/profuse")
    check_runs_the_main_job("root/usr/lib/profuse/drop-in/llvm-profdata")
    assert b"LLVM version 19." in run("root/usr/lib/profuse/drop-in/llvm-profdata-19", "--version").stdout
    assert b"no data found" in run("root/usr/lib/profuse/drop-in-lcov/lcov", "--summary", "/dev/null").stdout
    assert b"merge-stream" in run("root/usr/lib/profuse/drop-in-gcov-tool/gcov-tool", "--help").stdout
    assert [path.name for path in Path("root/usr/bin").iterdir()] == ["profuse"]
    assert b"EXIT STATUS" in Path("root/usr/share/man/man1/profuse.1").read_bytes()

    for shell, path in {"bash": "bash-completion/completions/profuse", "zsh": "zsh/vendor-completions/_profuse"}.items():
        assert Path("root/usr/share", path).read_bytes() == (ROOT / f"scripts/package/completion.{shell}").read_bytes()


def test_the_tarball_needs_only_the_c_library():
    shutil.unpack_archive(packed("TGZ", "profuse-*.tar.gz"), "unpacked")
    (top,) = Path("unpacked").resolve().iterdir()
    check_library_paths(*top.rglob("*"))
    check_runs_the_main_job(top / "bin/profuse")
    libraries = dict(re.findall(r"(\S+) => (\S+)", run("ldd", top / "bin/profuse").stdout.decode()))
    assert {name for name, path in libraries.items() if not path.startswith(str(top))} <= {"libc.so.6", "libm.so.6"}
    assert {"libtbb12", "libarchive-dev", "libdw1"} <= {
        path.name for path in (top / "share/doc/profuse/licences").iterdir()
    }


def test_a_build_from_a_clone():
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git checkout")
    run(tool("git"), "clone", "--quiet", ROOT.as_uri(), "clone")
    run(tool("cmake"), "-S", "clone", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None")
    run(tool("cmake"), "--build", "build", timeout=1500)
    run(tool("cmake"), "--install", "build", "--prefix", Path("prefix").resolve())
    check_runs_the_main_job("prefix/bin/profuse")
