"""Real Spark, with two executor processes on loopback."""

import json
import re
import runpy
from pathlib import Path

import pytest
from afdo_builder import write
from gcda_files import arcs_in, gcda
from stores import fill
from tools import PROFUSE, ROOT, cached_tool, generate, merge, run

JOB = ROOT / "scripts/spark/profuse_spark.py"

# Does its work and then fails, once: a retry must not count that work again.
FLAKY = f"""#!/bin/sh
"{PROFUSE}" "$@" || exit
echo "$*" >> "$(dirname "$0")/calls"
case "$*" in *--input-files=-*)
  echo $PPID >> "$(dirname "$0")/workers"
  if mkdir "$(dirname "$0")/failed" 2>/dev/null; then exit 1; fi
esac
"""


def test_spark_gives_the_flat_merge_though_a_task_fails():
    python = cached_tool("pyspark", "python")
    (home,) = python.parents[1].glob("lib/python3.12/site-packages/pyspark")
    paths = generate("raw10", files=20, functions=3000)
    # The tree gets two levels, and the partial merge is larger than Spark lets a result be.
    Path("job.py").write_text(JOB.read_text().replace("= 64_000", "= 40").replace("FAN_IN = 16", "FAN_IN = 4"))
    largest_result = 60_000
    assert len(merge("--partial", "profiles").stdout) > largest_result
    Path("profiles/cut").write_bytes(paths[0].read_bytes()[:99])
    Path("flaky").write_text(FLAKY)
    Path("flaky").chmod(0o755)
    options = ["--sparse", "--max-skipped=1", f"--weighted-input=3,{paths[1]}"]
    settings = {
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "ui.enabled": "false",
        "master.rest.enabled": "false",
        "scheduler.minRegisteredResourcesRatio": "1",
        "cores.max": "2",
        "driver.maxResultSize": largest_result,
        "executor.cores": "1",
        "executor.memoryOverhead": "700",
        "local.dir": Path.cwd(),
    }
    environment = {
        "SPARK_HOME": home,
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": python,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "JAVA_HOME": python.parents[1] / "lib/jvm",
    }
    run(
        home / "bin/spark-submit",
        "--master",
        "local-cluster[2,1,1024]",
        *(f"--conf=spark.{key}={value}" for key, value in settings.items()),
        "job.py",
        "--profuse",
        Path("flaky").resolve(),
        "--partitions=7",
        "-o",
        "out",
        "--report=report",
        "profiles",
        "--",
        *options,
        env={key: str(value) for key, value in environment.items()},
    )
    assert Path("out").read_bytes() == merge(*options, "profiles").stdout
    report = json.loads(Path("report").read_text())
    assert (report["merged"], len(report["skipped"])) == (21, 1)
    workers = Path("workers").read_text().split()
    assert len(workers) == 8 and len(set(workers)) >= 2
    tasks = [call for call in Path("calls").read_text().splitlines() if "--partial" in call]
    assert len(tasks) == 8 + 2 + 1 and all("--num-threads=1 --max-memory=700M" in call for call in tasks)


@pytest.mark.parametrize(
    "settings, threads, memory",
    [
        ({"master": "yarn"}, 1, 384),
        ({"master": "yarn", "executor.memory": "20g"}, 1, 2048),
        ({"executor.cores": "8", "task.cpus": "2", "executor.memoryOverhead": "8G"}, 2, 2048),
        ({"executor.cores": "2", "executor.memory": "10240", "executor.memoryOverheadFactor": "0.5"}, 1, 2560),
        ({"executor.cores": "2", "executor.memoryOverhead": "8g", "executor.pyspark.memory": "2048mb"}, 1, 1024),
    ],
)
def test_a_task_keeps_to_its_share(settings, threads, memory):
    limits = runpy.run_path(JOB)["task_limits"]({f"spark.{name}": value for name, value in settings.items()})
    assert limits == [f"--num-threads={threads}", f"--max-memory={memory}M"]


def test_the_callers_limits_win():
    merger = runpy.run_path(JOB)["Merger"](str(PROFUSE), ["-j3", "--max-memory=1K"])
    (path,) = generate("raw10", files=1)
    with pytest.raises(RuntimeError, match="max-memory"):
        list(merger.leaf(0, [f"1,{path}".encode()]))
    with pytest.raises(RuntimeError, match="max-memory"):
        list(merger.join(0, [((0, 0), merge("--partial", path).stdout)]))


@pytest.mark.parametrize("mode", ["keep", "fold", "scale"])
def test_only_scaling_of_discriminators_reaches_a_leaf(mode, capsys):
    write("a", 2, {("f", (1, 0x400)): 10})
    option = f"--discriminators={mode}"
    merger = runpy.run_path(JOB)["Merger"](str(PROFUSE), [option])
    Path("partial").write_bytes(b"".join(data for _, data in merger.leaf(0, [b"1,a"])))
    assert "warning" not in capsys.readouterr().err
    assert merge(option, "partial").stdout == merge(option, "a").stdout


def test_a_leaf_knows_the_roots_of_its_files():
    fill("runs", {"1/a.gcda": gcda(1), "1/sub/a.gcda": gcda(10), "2/sub/a.gcda": gcda(20), "2/log": "passed"})
    merger = runpy.run_path(JOB)["Merger"](str(PROFUSE), ["--gcda", "--roots=runs"])
    for number, line in enumerate(merger.list_inputs([], ["--output=out"])):
        fill("partials", {str(number): b"".join(data for _, data in merger.leaf(number, [line]))})
    merge("-o", "out", "partials")
    assert arcs_in("out") == {"a.gcda": 1, "sub/a.gcda": 30}


def test_the_rules_know_which_options_are_final():
    final = set(
        re.findall(r"--([\w-]+)", merge("--help-all").stdout.decode().split("to the last merge:")[1].split("\n\n")[0])
    )
    assert runpy.run_path(JOB)["FINAL_OPTIONS"] == final
    assert (
        set(
            re.findall(
                r'"(.*)"', (ROOT / "scripts/bazel/defs.bzl").read_text().split("FINAL_OPTIONS = [")[1].split("]")[0]
            )
        )
        == final
    )
