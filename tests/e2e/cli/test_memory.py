"""--max-memory holds, and more threads do not break it."""

import json
import os
import re
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from tools import PROFUSE, generate, is_sanitized, limited, merge, report_of, run, tool

MIB = 1 << 20
KINDS = {"raw10": 60_000, "fdata": 12_000, "sample-extbinary": 8_000, "bolt-yaml": 8_000}


@pytest.fixture(autouse=True)
def own_memory_only():
    if is_sanitized():
        pytest.skip("a sanitizer needs the memory for itself")


def test_a_refused_thread_or_allocation_is_an_error_and_no_crash():
    Path("one").write_text("1 f 0 1 g 0 0 1\n")

    def within(megabytes, *words):
        limit = limited(resource.RLIMIT_AS, megabytes * MIB)
        return subprocess.run([PROFUSE, *words], capture_output=True, timeout=60, **limit)

    # Up to some size, the libraries cannot be loaded, or may crash in their own constructors.
    too_small = next(megabytes for megabytes in range(200, 0, -1) if within(megabytes, "--version").returncode != 0)
    results = [within(too_small + more, "merge", "-j4", "one") for more in range(2, 48)]
    assert {result.returncode for result in results} <= {0, 1}
    assert any(b"profuse: error: " in result.stderr for result in results)


def test_threads_are_limited_to_those_that_have_room():
    generate("raw10")
    assert report_of("-j64", "--max-memory=64M", "profiles")[0]["threads"] == 4
    assert report_of("-j64", "profiles", **limited(resource.RLIMIT_AS, 300 * MIB))[0]["threads"] == 2


@pytest.mark.parametrize("processors", ["", "1", "3"])
@pytest.mark.parametrize("kind", KINDS)
def test_more_threads_than_processors_give_the_same_bytes_in_silence(kind, processors):
    generate(kind, files=20, functions=600)
    result = merge("-j64", "profiles", env={"PROFUSE_PROCESSORS": processors})
    assert result.stderr == "" and result.stdout == merge("-j1", "profiles").stdout


def test_the_cache_of_layouts_gives_way_to_a_tight_limit():
    inputs = [generate("raw10", f"binary{i}", files=1, functions=10_000 + i)[0] for i in range(40)]
    ample = report_of("-j1", *inputs)[0]["peak_memory"]
    assert merge("-j1", f"--max-memory={ample - 8 * MIB}", *inputs).stdout == Path("out").read_bytes()


def test_a_merge_that_cannot_fit_stops_near_the_limit_and_says_what_it_needed():
    generate("raw10", files=1, functions=300_000)
    Path("out").write_text("old")
    command = [tool("time"), "-f", "%M", "-o", "peak", PROFUSE, "merge", "--report=report", "-o", "out", "profiles"]
    said = run(*command, "-j4", "--max-memory=100M", status=1).stderr
    needed = re.search(r"does not fit in the 100.0 MiB of memory allowed: it needed at least ([\d.]+) MiB", said)
    assert float(needed[1]) > 100
    assert int(Path("peak").read_text().split()[-1]) <= 115 * 1024
    report = json.loads(Path("report").read_text())
    assert [group["id"] for group in report["errors"]] == ["result-too-large"]
    assert report["threads"] == 4 and report["peak_memory"] > 50 * MIB
    assert Path("out").read_text() == "old" and sorted(os.listdir()) == ["out", "peak", "profiles", "report"]
    assert "does not fit" in run(PROFUSE, "show", "--max-memory=100M", "profiles/0000", status=1).stderr


@pytest.mark.parametrize("kind", KINDS)
def test_what_fits_on_one_thread_fits_on_many(kind):
    small = generate(kind, "small", files=1)
    inputs = small * 100 + generate(kind, files=2, functions=KINDS[kind]) * 12
    limit = report_of("-j1", *inputs)[0]["peak_memory"] * 11 // 10
    expected = Path("out").read_bytes()
    merge("-j64", f"--max-memory={limit}", "-o", "out", *inputs)
    assert Path("out").read_bytes() == expected


def test_one_large_file_needs_no_more_than_a_tenth_more_on_many_threads():
    generate("raw10", files=1, functions=300_000)
    limit = report_of("-j1", "profiles")[0]["peak_memory"]
    merge("-j4", f"--max-memory={limit}", "-o", "many", "profiles")
    assert Path("many").read_bytes() == Path("out").read_bytes()


def test_an_output_that_is_larger_than_the_limit_is_written_within_it():
    name = "f" * 1000
    for i in range(50):
        Path(f"{i}.fdata").write_text("".join(f"1 {name} {i * 1000 + k:x} 1 {name} 0 0 1\n" for k in range(1000)))
    report, _ = report_of("-j1", "--max-memory=80M", *Path().glob("*.fdata"))
    assert Path("out").stat().st_size > 80 * MIB > report["peak_memory"]


def test_files_take_turns_when_there_is_no_room_for_both():
    line = b"1 " + b"f" * 1010 + b" 0 1 g 0 0 1\n"
    os.mkfifo("first")
    os.mkfifo("second")
    command = [PROFUSE, "merge", "--max-memory=128M", "-j16", "--report=report.json", "first", "second"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process, ThreadPoolExecutor() as writer:
        with open("first", "wb") as first:
            first.write(line * 34_000)
            second = writer.submit(Path("second").write_bytes, line * 4_000)
            assert not wait([second], timeout=1).done
        assert process.communicate()[0].endswith(b" 0 38000\n")
    assert json.loads(Path("report.json").read_text())["timings"]["waits"]["memory"] > 0


def test_pipes_with_one_writer_are_read_together_even_without_room():
    Path("profile").write_bytes((b"1 " + b"f" * 1010 + b" 0 1 g 0 0 1\n") * 6_000)
    os.mkfifo("first")
    os.mkfifo("second")
    with subprocess.Popen("tee first <profile >second", shell=True):
        assert merge("--max-memory=64M", "-j2", "first", "second", timeout=60).stdout.endswith(b" 0 12000\n")
