"""Real programs write to a collector, and clang uses what a week of it gives."""

import configparser
import json
import os
import re
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from stores import collect, files_in, listing, wait_until, watching
from tools import BUILD, PROFUSE, PROGRAMS, ROOT, build_id_of, compile_with, dump, merge, run, text_of, tool

# It calls work() as often as its argument says, once at its start and once for each byte of its input.
SERVER = """
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) void work(void) { __asm__ volatile(""); }
int main(int argc, char** argv) {
  char byte = '!';
  do {
    for (int i = atoi(argv[1]); i > 0; --i) work();
  } while (write(1, &byte, 1) == 1 && read(0, &byte, 1) == 1);
  return 0;
}
"""


def build_server(*flags):
    Path("server.c").write_text(SERVER)
    compile_with(22, "-O1", "-fprofile-instr-generate", "-fprofile-update=atomic", *flags, "server.c", "-o", "server")


def calls_of_work(*inputs):
    text = merge("--text", *inputs).stdout.decode()
    return int(re.search(r"^work\n(?:.*\n){5}(\d+)", text, re.M)[1])


@pytest.mark.parametrize("pattern", ["%p", "%m", "%3m", "%p%c", "%m%c"])
def test_no_count_is_lost_between_running_programs_and_a_watcher(pattern):
    build_server(*(["-mllvm", "-runtime-counter-relocation"] if "%c" in pattern else []))
    os.mkdir("spool")
    environment = {"LLVM_PROFILE_FILE": f"spool/{pattern}.profraw"}
    with watching("spool"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        lasting = subprocess.Popen(["./server", "1000000"], env=environment, **pipes)
        lasting.stdout.read(1)
        with ThreadPoolExecutor(4) as pool:
            runs = [pool.submit(run, "./server", 1, env=environment) for _ in range(300)]
            # Further collectors claim files as fast as they can, to meet the programs at every point.
            while collect("spool") and not all(each.done() for each in runs):
                pass
        assert "%c" not in pattern or "still being written" in collect("spool").stderr
        lasting.communicate(b"xx")
        wait_until(lambda: not list(Path("spool").glob("*.profraw")))
    assert calls_of_work("store") == 3000000 + len(runs) and files_in("spool") == {}


def test_a_mapped_file_on_overlayfs_waits():
    build_server("-mllvm", "-runtime-counter-relocation")
    script = f"""
        mkdir lower upper work spool
        mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work spool || exit 77
        mkfifo in out
        LLVM_PROFILE_FILE=spool/%m%c.profraw ./server 5 <in >out &
        exec 3>in 4<out
        head -c 1 <&4
        {PROFUSE} collect --store=store spool
        printf x >&3; exec 3>&-; wait
        {PROFUSE} collect --store=store spool
        touch finished"""
    subprocess.run([tool("unshare"), "--mount", "sh", "-ec", script], timeout=120)
    if not Path("in").exists():
        pytest.skip("this user cannot mount overlayfs")
    assert Path("finished").exists() and calls_of_work("store") == 10


def test_a_command_gives_the_bytes_of_the_flat_merge_with_its_call_targets():
    compile_with(22, "-O1", "-fprofile-generate", "-Wl,--build-id", PROGRAMS / "branches.c", "-o", "app")
    dumps = [dump("app", f"{size}.profraw", size) for size in (10, 500, 3000)]
    collect("--", "sh", "-c", "./app 10 & ./app 500 & ./app 3000; wait")
    assert merge("store").stdout == merge(*dumps).stdout and listing()["binary_ids"] == [build_id_of("app")]


def test_heap_dumps_of_a_command_are_symbolised_as_they_are_collected():
    flags = ["-O1", "-gmlt", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-Wl,--build-id"]
    run(tool("clang++-22"), *flags, "-fmemory-profile", PROGRAMS / "heap.cpp", "-o", "app")
    collect("--profiled-binary=app", "--", "sh", "-c", "./app; ./app")
    run("./app", env={"MEMPROF_OPTIONS": "log_path=saved/heap"})
    assert "--profiled-binary" in collect("saved", status=1).stderr and len(os.listdir("saved")) == 1
    blamed = run(PROFUSE, "blame", "--json", "--profiled-binary=app", "--function=main", "store", "saved").stdout
    assert [row["overlap"] for row in json.loads(blamed)["inputs"]] == [100, 100]
    os.remove("app")
    assert listing()["files"] == 2 and b"AllocCount" in run(PROFUSE, "show", "--memory", "store").stdout


def source(edits):
    """Three functions that are called equally often. An edit gives one of them another branch."""
    text = "volatile int sink;\n"
    for name in ("first", "second", "third"):
        more = "if (i % 5 == 0) sink = 2; " if name in edits else ""
        text += f"__attribute__((noinline)) void {name}(int i) {{ if (i % 3) sink = 1; {more}}}\n"
    return text + "int main(void) { for (int i = 0; i < 3000; ++i) first(i), second(i), third(i); }\n"


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.S)


def shell(script, **variables):
    return run("sh", "-ec", script, env={"PATH": f"{BUILD}:/usr/bin:/bin", **variables})


def build_app(instrumentation, edits=()):
    Path("app.c").write_text(source(edits))
    compile_with(22, "-O1", f"-fprofile{instrumentation}-generate", "-Wl,--build-id", "app.c", "-o", "app")


@pytest.mark.parametrize("instrumentation", ["", "-instr"])
def test_a_week_with_two_edits_gives_a_profile_that_clang_finds_fresh(instrumentation):
    edits = []
    for day in range(1, 8):
        edits += {4: ["first"], 7: ["second"]}.get(day, [])
        build_app(instrumentation, edits)
        for _ in range(3):
            dump("app", "spool/%p.profraw")
        shell(recipes("sh")[0].replace("collect ", f"collect --date=2026-03-0{day} "))
        if day == 6:
            yesterday = Path("app.profdata").read_bytes()
    strict = ["-O1", "-Werror", "-Wprofile-instr-out-of-date", "-Wprofile-instr-missing", "-Wbackend-plugin", "-S"]
    use = [*strict, "-emit-llvm", f"-fprofile{instrumentation}-use=app.profdata", "app.c", "-o", "-"]
    code = compile_with(22, *use).stdout.decode()
    entries = dict(re.findall(r'^!(\d+) = !{!"function_entry_count", i64 (\d+)', code, re.M))
    heats = [int(entries[number]) for number in re.findall(r"@(?:first|second|third)\(.*!prof !(\d+)", code)]
    assert len(heats) == 3 and heats == [pytest.approx(sum(9000 * 0.5 ** (age / 7) for age in range(7)), abs=2)] * 3
    assert text_of("app.profdata").count("Func Hash") == text_of("today.profraw").count("Func Hash")
    Path("app.profdata").write_bytes(yesterday)
    assert re.search("mismatch", run(tool("clang-22"), *use, status=1).stderr)


def test_a_function_that_was_edited_late_in_the_day_is_as_hot_as_its_neighbour():
    for day, edits, runs in [(1, [], 5), (2, [], 4), (2, ["first"], 1)]:
        build_app("-instr", edits)
        collect(f"--date=2026-03-0{day}", *(dump("app", f"{i}.profraw") for i in range(runs)))
    text = merge("--text", f"--current={dump('app', 'today.profraw')}", "store").stdout.decode()
    assert re.findall(r"^(?:first|second)\n(?:.*\n){5}(\d+)", text, re.M) == ["30000", "30000"]


def test_no_count_that_llvm_cov_derives_from_scaled_ones_is_negative():
    Path("app.c").write_text(
        "int f(int a) { if (a == 0) return 1; if (a == 1) return 2; return 3; }\n"
        "int main(void) { for (int i = 0; i < 2002; ++i) f(0), f(1); }\n"
    )
    compile_with(22, "-fprofile-instr-generate", "-fcoverage-mapping", "app.c", "-o", "app")
    collect(dump("app", "run.profraw"))
    merge("--llvm-version=22", "--weighted-input=0.75,store", "-o", "aged")
    exported = json.loads(run(tool("llvm-cov-22"), "export", "app", "-instr-profile=aged").stdout)
    (function,) = (each for each in exported["data"][0]["functions"] if each["name"] == "f")
    assert function["count"] == 3003 and max(region[4] for region in function["regions"]) == 3003


def test_the_manuals_shell_recipes_run_as_written_from_the_first_night():
    build_app("")
    for night in (1, 2):
        dump("app", "spool/%p.profraw")
        dump("app", "saved/%p.profraw")
        for recipe in recipes("sh"):
            shell(recipe)
        assert listing()["files"] == night and Path("app.profdata").exists()


def test_the_manuals_systemd_unit():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(recipes("ini")[0])
    state = Path.cwd() / "state"
    for name in unit["Service"]["StateDirectory"].split():
        (state / name).mkdir(parents=True, exist_ok=True)
    build_app("")
    words = shlex.split(unit["Service"]["ExecStart"].replace("%S", str(state)))
    process = subprocess.Popen(words, env={"PATH": str(BUILD)})
    try:
        wait_until((state / "profiles/store/profuse-store").exists)
        dump("app", f"{state}/profiles/spool/%p.profraw")
    finally:
        process.send_signal(signal.SIGTERM)
    assert process.wait(120) == 0 and listing(state / "profiles/store")["files"] == 1


def test_the_manuals_ci_job_and_its_retry():
    build_app("")
    Path("Makefile").write_text("check:\n\t./app\n\t./app\n")
    steps = re.findall(r"- run: (.*)", recipes("yaml")[0])
    for run_id, files in [("1", 2), ("1", 2), ("2", 4)]:
        shell("\n".join(steps), HOME=str(Path.cwd()), GITHUB_RUN_ID=run_id, GITHUB_JOB="profile")
        assert listing("store")["files"] == files
    assert Path("app.profdata").read_bytes() == merge("store").stdout
