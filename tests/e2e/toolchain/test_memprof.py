"""clang makes heap dumps and uses our merges; llvm-profdata is the oracle for one dump."""

import http.server
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import pytest
from benchmark import memprof
from benchmark.memprof import ALLOC_COUNT, TOTAL_SIZE
from tools import PROGRAMS, PROFUSE, build_id_of, dump, indexed_version, merge, profile_of, refusal, run, tool

DEBUG = ["-gmlt", "-fdebug-info-for-profiling"]
FRAMES = ["-O2", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls"]
NO_BINARY = "Path to profiled binary is empty, expected binary with one of the following build ids:\n\n BuildId: "


def build(*flags, name="app", release=22, debug=DEBUG):
    run(
        tool(f"clang++-{release}"),
        *FRAMES,
        *debug,
        "-Wl,--build-id",
        "-fmemory-profile",
        PROGRAMS / "heap.cpp",
        *flags,
        "-o",
        name,
    )
    return Path(name)


def heap_dump(name="dump", *arguments, program="app"):
    Path(name).write_bytes(run(f"./{program}", *arguments, env={"MEMPROF_OPTIONS": "log_path=stdout"}).stdout)
    return Path(name)


def ours(*arguments, **options):
    merge("-o", "ours", *arguments, **options)
    return memprof.read(Path("ours"))


def counts(heap):
    """The allocations of the test program, by their size."""
    found = {
        (block[TOTAL_SIZE] // block[ALLOC_COUNT], stack): block[ALLOC_COUNT]
        for (_, stack), block in heap.allocations.items()
    }
    return {size: sum(count for (each, _), count in found.items() if each == size) for size, _ in found}


def in_build_id_directory(binary, directory="debug"):
    build_id = build_id_of(binary)
    path = Path(directory, ".build-id", build_id[:2], build_id[2:] + ".debug")
    path.parent.mkdir(parents=True, exist_ok=True)
    run(tool("objcopy"), "--only-keep-debug", binary, path)


@pytest.mark.parametrize(
    "release, flags",
    [
        (19, []),
        (22, []),
        (22, ["-no-pie", "-gdwarf-4", "-gz"]),
        (22, ["-g", "-gsplit-dwarf"]),
        (19, ["-mllvm", "-memprof-histogram"]),
        (22, ["-mllvm", "-memprof-histogram"]),
    ],
)
def test_one_dump_gives_llvm_profdatas_records(release, flags):
    build(*flags, release=release)
    run(
        tool(f"llvm-profdata-{release}"),
        "merge",
        heap_dump(),
        "--profiled-binary=app",
        "--memprof-version=3",
        "-o",
        "theirs",
    )
    heap = ours("dump", "--profiled-binary=app")
    assert heap == memprof.read(Path("theirs"))
    assert counts(heap) == {4096: 1, 64: 10} and heap.calls and indexed_version("ours") == 12


def test_runs_add_with_weights_and_merge_again():
    build()
    dumps = [heap_dump(f"dump{i}") for i in range(6)]
    assert counts(ours("--profiled-binary=app", *dumps)) == {4096: 6, 64: 60}
    first = Path("ours").read_bytes()
    assert merge("--profiled-binary=app", "-j", 5, *reversed(dumps)).stdout == first
    Path("joined").write_bytes(b"".join(path.read_bytes() for path in dumps))
    assert merge("--profiled-binary=app", "joined").stdout == first
    assert merge("ours").stdout == first
    assert counts(ours("--profiled-binary=app", "--weighted-input=3,ours", "--weighted-input=2,dump0")) == {
        4096: 20,
        64: 200,
    }


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("schema", [[], ["--memprof-full-schema"]])
def test_each_version_is_read_by_llvm_profdata_and_by_us(version, schema):
    build()
    options = [f"--memprof-version={version}", *schema]
    third = merge("--profiled-binary=app", *schema, heap_dump()).stdout
    merge("--profiled-binary=app", *options, "-o", "ours", "dump")
    assert merge("ours").stdout == third
    Path("shown").write_bytes(run(tool("llvm-profdata-22"), "show", "--memory", "ours").stdout)
    assert merge(*schema, "shown").stdout == third
    run(tool("llvm-profdata-22"), "merge", "shown", *options, "-o", "theirs")
    assert merge("theirs").stdout == third


@pytest.mark.parametrize(
    "release, options", [(19, []), (22, []), (23, []), (19, ["--memprof-version=2"]), (22, ["--memprof-version=4"])]
)
def test_clang_finds_the_idle_context_cold_even_after_an_overflow(release, options):
    build()
    merge("--profiled-binary=app", "-o", "plain", *options, heap_dump("dump", "wait"), heap_dump("other", "wait"))
    assert "counter overflow" in merge(f"--weighted-input={2**40},plain", *options, "-o", "weighted").stderr
    for profile in ("plain", "weighted"):
        use = [f"-fmemory-profile-use={profile}", "-mllvm", "-memprof-ave-lifetime-cold-threshold=1"]
        compiler = tool("clang++-23" if release == 23 else f"clang++-{release}")
        run(compiler, "-O2", *DEBUG, *use, "-S", "-emit-llvm", PROGRAMS / "heap.cpp", "-o", "heap.ll")
        code = Path("heap.ll").read_text()
        assert len(re.findall(r'= !\{!\d+, !"cold"', code)) == 1
        assert re.search(r'= !\{!\d+, !"(notcold|hot)"', code)


def test_the_build_ids_are_listed_once_for_many_files():
    build()
    heap_dump("dump", "twice")
    said = refusal(*["dump"] * 1000)
    assert f"dump: {NO_BINARY}{build_id_of('app')}\n" in said
    listed = re.findall(r"^ BuildId: (\S+)$", said, re.M)
    assert len(listed) == len(set(listed)) > 1 and said.count("Path to profiled binary") == 1
    said = refusal("dump", "--profiled-binary", build("-O1", name="other"))
    assert (
        f"other has build id {build_id_of('other')}" in said and re.findall(r"^ BuildId: (\S+)$", said, re.M) == listed
    )


def test_several_programs_are_found_in_a_directory():
    for name, flag in (("one", "-pie"), ("two", "-no-pie")):
        in_build_id_directory(build(flag, name=name))
        heap_dump(f"{name}.dump", program=name)
    assert counts(ours("--debug-file-directory=.", "--debug-file-directory=debug", "one.dump", "two.dump")) == {
        4096: 2,
        64: 20,
    }


def test_a_stripped_program_leads_to_its_debug_file():
    build()
    expected = merge("--profiled-binary=app", heap_dump()).stdout
    run(tool("objcopy"), "--only-keep-debug", "app", "app.debug")
    run(tool("objcopy"), "--strip-debug", "--add-gnu-debuglink=app.debug", "app")
    assert merge("--profiled-binary=app", "dump").stdout == expected
    os.rename("app.debug", "elsewhere")
    assert "app has no debug info" in refusal("--profiled-binary=app", "dump")
    assert merge("--profiled-binary=app", "--profiled-binary=elsewhere", "dump").stdout == expected


def build_library(*flags, name="libheap.so"):
    source = PROGRAMS / "heap_library.c"
    run(tool("clang-22"), *FRAMES, "-g", "-Wl,--build-id", *flags, "-shared", "-fPIC", source, "-o", name)
    return Path(name).resolve()


def test_frames_in_a_library_are_kept_when_it_is_given():
    build("-Wl,--no-as-needed", build_library())
    heap_dump()

    def depths(*binaries):
        heap = ours("dump", *(f"--profiled-binary={binary}" for binary in binaries))
        return {len(stack) for (_, stack), block in heap.allocations.items() if block[TOTAL_SIZE] == 777}

    assert (depths("app"), depths("app", "libheap.so")) == ({1}, {2})
    assert "only libraries' frames" in merge("--profiled-binary=libheap.so", "dump").stderr


def test_frames_that_are_lost_are_counted():
    def said(*binaries):
        return merge(*(f"--profiled-binary={binary}" for binary in ("app", *binaries)), heap_dump()).stderr

    build("-Wl,--no-as-needed", build_library())
    library = f"{Path('libheap.so').resolve()}, with build id {build_id_of('libheap.so')}, was not found"
    assert f"dropped 1 frame of the stacks: {library}" in said() and said().count("dropped") == 1
    assert not said("libheap.so")
    build_library("-Wl,--build-id=none")
    assert "libheap.so has no build id" in said()
    run(tool("clang-22"), *FRAMES, "-c", PROGRAMS / "heap_library.c")
    build("heap_library.o")
    assert "dropped 1 frame of the stacks: part of app has no debug info" in said()


@pytest.mark.parametrize("release, link", [(19, "-no-pie"), (22, "-pie"), (22, "-static-libstdc++")])
def test_frames_of_the_runtime_and_the_system_libraries_go_in_silence(release, link):
    source = PROGRAMS / "heap_system.cpp"
    run(tool(f"clang++-{release}"), *FRAMES, *DEBUG, "-Wl,--build-id", "-fmemory-profile", link, source, "-o", "app")
    run(tool("objcopy"), "--only-keep-debug", "app", "app.debug")
    run(tool("objcopy"), "--strip-all", "--add-gnu-debuglink=app.debug", "app", "stripped")
    preload = {"LD_PRELOAD": str(build_library()), "MEMPROF_OPTIONS": "log_path=stdout"}
    Path("preloaded").write_bytes(run("./app", env=preload).stdout)
    for binary in ("app", "stripped"):
        assert not merge(f"--profiled-binary={binary}", heap_dump(), "preloaded").stderr


def test_poor_debug_info_is_named():
    build(debug=["-gmlt"])
    assert "too thin" in merge("--profiled-binary=app", heap_dump()).stderr
    build("-fno-inline", debug=["-gmlt"])
    assert "-fdebug-info-for-profiling" in refusal("--profiled-binary=app", heap_dump())


def test_counters_and_heap_data_share_a_file():
    build()
    run(tool("clang-22"), "-O1", "-fprofile-generate", PROGRAMS / "small.c", "-o", "counting")
    counters = dump("counting", "counters.profraw", 10)
    assert ours("--profiled-binary=app", heap_dump(), counters) == ours("--profiled-binary=app", "dump")
    merge("--profiled-binary=app", "-o", "both", "dump", counters)
    assert profile_of("both") == profile_of(counters)
    assert merge("both").stdout == Path("both").read_bytes()


@pytest.fixture
def server():
    """A debuginfod on loopback that has the test program."""
    Path("served").mkdir()
    shutil.copy(build(), "served")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [tool("debuginfod"), "-d", ":memory:", "-p", str(port), "-F", "served"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env={**os.environ, "DEBUGINFOD_URLS": ""}
    ) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for _ in range(300):
                try:
                    direct.open(f"{url}/buildid/{build_id_of('app')}/debuginfo").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield {
                "DEBUGINFOD_URLS": url,
                "DEBUGINFOD_CACHE_PATH": str(Path("cache").resolve()),
                "no_proxy": "127.0.0.1",
            }
        finally:
            process.terminate()


def test_debuginfod_is_asked_only_when_told(server):
    assert NO_BINARY in run(PROFUSE, "merge", heap_dump(), status=1, env=server).stderr
    assert not Path("cache").exists()
    assert merge("--debuginfod", "dump", env=server).stdout == merge("--profiled-binary=app", "dump").stdout
    assert "DEBUGINFOD_URLS" in refusal("--debuginfod", "dump", env={**server, "DEBUGINFOD_URLS": ""})


@pytest.fixture
def mock_server():
    """Gives the responses, as (status, body, length claimed) by build id, and the environment that asks for them."""
    responses = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = responses.get(self.path.split("/")[2], (404, b"", 0))
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield responses, {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(Path("cache").resolve()),
            "no_proxy": "127.0.0.1",
        }
        server.shutdown()


def test_a_server_that_fails_is_not_taken_to_lack_the_file(mock_server):
    responses, env = mock_server
    build("-Wl,--no-as-needed", build_library())
    whole = merge("--profiled-binary=app", "--profiled-binary=libheap.so", heap_dump()).stdout
    program, library = build_id_of("app"), build_id_of("libheap.so")
    for response, cause in {
        (401, b"", 0): "401",
        (503, b"", 0): "503",
        (200, b"", 0): "no file in it",
        (200, b"<html>", 6): "not an ELF file",
        (200, b"\x7fELF", 99): "95 bytes",
    }.items():
        responses[program] = responses[library] = response
        said = merge("--debuginfod", "--profiled-binary=app", "dump", env=env).stderr
        assert f"dropped 1 frame of the stacks: debuginfod did not deliver build id {library}" in said and cause in said
        said = refusal("--debuginfod", "--failure-mode=all", "dump", env=env)
        assert f"debuginfod did not deliver build id {program}" in said and cause in said

    for name in ("app", "libheap.so"):
        responses[build_id_of(name)] = (200, Path(name).read_bytes(), Path(name).stat().st_size)
    result = merge("--debuginfod", "dump", env=env)
    assert (result.stdout, result.stderr) == (whole, "")
    assert "debuginfod_find" in merge("--debuginfod", "dump", env={**env, "DEBUGINFOD_VERBOSE": "1"}).stderr
