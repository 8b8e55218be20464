"""Every command on every family, for judging one build or installation of profuse against another."""

import os
import shutil
from pathlib import Path

from gcda_files import INDIRECT_CALL, gcda
from stores import files_in, fill
from tools import BUILD, PROFUSE, generate, run
from tracefiles import section
from traces import write_traces

GENERATED = """raw10 raw7-32 raw10-big raw-giant heap-yaml fdata bolt-yaml gcov1 gcov3 sample-extbinary sample-vtables
    sample-probe-contexts""".split()
FAMILIES = [*GENERATED, "heap-dumps", "traces", "tracefiles", "gcda"]

# Each of these succeeds and prints something, or writes `out`. A and B are two of the inputs in `in`.
COMMON = """
    merge -o out in
    merge -o out --weighted-input=3,A --weighted-input=0.37,B
    merge -o out --partial in
    merge -o sum --partial --weighted-input=0.25,A B; merge -o out sum in
    collect --store=store --keep --date=2026-03-01 A; collect --store=store --keep --date=2026-03-04 B; \
        merge -o out --half-life=2d store
    show A
    show --json --all-functions A
    diff --json A B
    blame --json in
"""
PARTICULAR = {
    "raw10": "merge --text in\n overlap --function=1 A B\n show --counts --all-functions --detailed-summary A",
    "heap-yaml": "merge -o out --memprof-version=4 --memprof-full-schema in",
    "gcov3": "merge --text in\n merge -o out --discriminators=scale in",
    "sample-extbinary": "merge -o out --use-md5 --compress-all-sections in\n merge --text --output-size-limit=20K in",
    "sample-probe-contexts": "merge --text --sample-merge-cold-context in\n overlap --similarity-cutoff=900000 A B",
    "traces": "order A\n order --num-test-traces=5 B",
}


def make_inputs(family):
    """Fills `in`, and returns the options that every command then needs."""
    if family in GENERATED:
        generate(family, "in", files=3, functions=300)
    elif family == "heap-dumps":
        generate("heap-dump", "in", files=3)
        return [f"--profiled-binary={BUILD / 'libprofuse_heap_program.so'}"]
    elif family == "traces":
        Path("in").mkdir()
        for seed in range(3):
            write_traces(f"in/{seed}", seed, 2000, 12)
    elif family == "tracefiles":
        records = "FN:1,f\u00e9;FN:4,g;FNDA:{0},f\u00e9;FNDA:1,g;BRDA:2,0,0,{0};BRDA:2,0,1,-;DA:1,{0};DA:2,2.5"
        fill("in", {f"{n}.info": section(records.format(n), "\u00e9.c") + section(f"DA:{n},1") for n in (1, 2, 3)})
    else:
        for n in (1, 2, 3):
            fill(f"in/{n}", {"\u00e9/a.gcda": gcda(n, 2**40, others=[(INDIRECT_CALL, [7, 2, -n, 4, 9, 3])])})
    return []


def take_output(path):
    """Removes a file or a tree, and gives its contents."""
    contents = Path(path).read_bytes() if Path(path).is_file() else files_in(path)
    run("rm", "-rf", path)
    return contents


def results_of(program, family):
    """Gives for each job what it printed and wrote. `program` is the first words of a command."""
    shutil.rmtree("jobs", ignore_errors=True)
    os.mkdir("jobs")
    os.chdir("jobs")
    options = make_inputs(family)
    first, second, _ = sorted(Path("in").iterdir())
    results = {}
    for job in filter(None, map(str.strip, (COMMON + PARTICULAR.get(family, "")).splitlines())):
        printed = b""
        for line in job.replace("A", str(first)).replace("B", str(second)).split(";"):
            command, *words = line.split()
            if family == "gcda" and command != "collect":
                words = ["--roots=in" if word == "in" else word for word in words]
            printed += run(*program, command, *options, *words).stdout
        written = take_output("out")
        assert printed or written, job
        results[job] = printed, written
    os.chdir("..")
    return results


def check_every_job(*program, families=FAMILIES):
    for family in families:
        ours, theirs = results_of([PROFUSE], family), results_of(program, family)
        assert [job for job in ours if ours[job] != theirs[job]] == [], family
