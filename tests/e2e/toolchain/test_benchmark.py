"""The benchmark that users run, on corpora too small for its figures to mean anything."""

import importlib.util
import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

from benchmark import axes, compare as benchmark, corpora, inspecting
from benchmark.measure import Goals
from tools import BUILD, ROOT, generate, missing, run, script, tool


def compare(*arguments, env=(), **options):
    tool("/usr/bin/time")
    environment = {"PYTHONPATH": str(ROOT / "scripts"), "PROFUSE_BUILD": str(BUILD), "PROFUSE_CACHE": "cache"}
    environment.update(env)
    return run(sys.executable, "-m", "benchmark.compare", "--runs=1", *arguments, env=environment, **options)


def test_a_directory_and_a_generated_corpus_give_a_table_json_and_a_chart():
    tool("llvm-profdata-22")
    importlib.util.find_spec("matplotlib") or missing("matplotlib")
    generate("raw10")
    table = compare("profiles", "--generate", 6, 2, 50, "--sweep", "--json=all.json", "--chart=all.svg").stdout
    assert b"| profiles | 3 |" in table and b"| synthetic-6-2-50 | 6 |" in table and b"met" not in table
    for result in json.loads(Path("all.json").read_text())["results"]:
        assert {"1", "2"} <= result["ours"].keys() == result["floor"].keys() and len(result["peer"]["seconds"]) == 1
    assert "synthetic-6-2-50" in ElementTree.parse("all.svg").getroot().itertext()


def test_every_axis_has_inputs_on_which_both_tools_agree():
    for peer in ("llvm-profdata-22", "merge-fdata-22", "profile_merger"):
        tool(peer)
    result = compare("--powers=1", "--axes", timeout=900)
    rows = [line.split(" | ") for line in result.stdout.decode().splitlines()[3:]]
    assert result.stderr == "" and len(rows) == sum(len(axis.formats) for axis in axes.AXES)
    assert [row[:2] for row in rows if row[5] == "not run"] == [["| binaries", "memprof"]]


def test_show_overlap_and_order_are_rows(monkeypatch, capsys):
    tool("llvm-profdata-22")
    monkeypatch.setattr(corpora, "files", lambda _: generate("raw-giant", files=4, functions=400))
    inspecting.measure(["giant"], Path(), 2, 1, Goals())
    rows = [line.split(" | ")[0] for line in capsys.readouterr().out.splitlines()[3:]]
    assert rows == ["| `show`", "| `overlap`", "| `show`", "| `overlap`", "| `order`"]


def test_a_missed_goal_fails_only_if_the_goals_are_checked(monkeypatch, capsys):
    tool("llvm-profdata-22")
    monkeypatch.setenv("PROFUSE_CACHE", "cache")
    monkeypatch.setattr(corpora, "files", lambda _: generate("raw-giant", files=2, functions=400))
    monkeypatch.setattr(inspecting, "MIN_SPEEDUP", float("inf"))
    for status, options in enumerate([[], ["--check-goals"]]):
        monkeypatch.setattr(sys, "argv", ["compare", "--runs=1", *options, "--inspect", "suite"])
        assert benchmark.main() == status and ("missed" in capsys.readouterr().out) == bool(options)


def test_outputs_that_disagree_fail():
    generate("fdata")
    peer = script("peer", 'echo "1 f 0 1 g 0 0 1" > "$2"', "merge-fdata-22")
    assert "disagree" in compare("profiles", env={"PATH": f"{peer.parent}:{os.environ['PATH']}"}, status=1).stderr


def test_what_cannot_be_measured_is_refused_in_words():
    Path("empty").mkdir()
    assert compare("empty", status=2).stderr == "empty has no files\n"
    last = generate("raw10")[-1]
    last.write_bytes(last.read_bytes()[:200])
    refusal = compare("profiles", "--peer-runs=0", status=2).stderr
    assert f"{last}: offset" in refusal and "Traceback" not in refusal
    assert "no directory" in compare("profiles", "--json=nowhere/all.json", status=2).stderr
