"""Bad files, reports and shards."""

import json
import os
from pathlib import Path

import pytest
from tools import drop_in, generate, merge, refusal, report_of, run, tool


@pytest.mark.parametrize(
    "option", ["--failure-mode=all", "--failure-mode=warn", "--max-skipped=2", "--max-skipped=20%"]
)
def test_a_bad_file_contributes_nothing_and_is_reported(good, option):
    report, said = report_of(option, "profiles")
    assert Path("out").read_bytes() == good
    assert (report["schema_version"], report["status"], report["merged"]) == (1, "ok", 8)
    assert [(file["path"], "truncated" in file["reason"]) for file in report["skipped"]] == [
        ("profiles/cut", True),
        ("profiles/empty", False),
    ]
    assert report["inputs"]["formats"] == {"LLVM raw 10": 8}
    assert said.endswith("profuse: merged 8 of 10 files; skipped 1 bad and 1 empty\n")


@pytest.mark.parametrize(
    "options", [[], ["--max-skipped=1"], ["--max-skipped=19.9%"], ["--max-skipped=9", "--failure-mode=any"]]
)
def test_past_the_limit_the_old_output_stays_and_the_report_says_why(good, options):
    Path("out").write_text("old")
    report, _ = report_of(*options, "profiles", status=1)
    assert (report["status"], len(report["skipped"]), Path("out").read_text()) == ("failed", 2, "old")
    assert "nothing was written" in json.dumps(report["errors"])


def test_a_percentage_also_applies_to_bytes():
    paths = generate("raw10", files=9)
    Path("profiles/large").write_bytes((paths[0].read_bytes() * 9)[:-1])
    assert "bytes, where --max-skipped allows 10%" in refusal("--max-skipped=10%", "profiles")


def test_only_warn_survives_when_nothing_is_good():
    Path("bad").write_bytes(b"\x81rforpl\xff")
    assert "no profile can be merged" in refusal("--failure-mode=all", "bad")
    assert merge("--failure-mode=warn", "bad").stdout.startswith(b"\xfflprofi\x81")


@pytest.mark.parametrize("mode", ["all", "warn"])
def test_some_faults_are_fatal_in_every_mode(good, mode):
    Path("other").write_text("1 f 0 1 g 0 0 1\n")
    assert "No such file" in refusal(f"--failure-mode={mode}", "profiles", "missing")
    assert "cannot mix two families" in refusal(f"--failure-mode={mode}", "profiles", "other")


def test_messages_are_grouped_the_same_way_on_any_number_of_threads(good):
    for i in range(40):
        Path(f"profiles/bad{i:02}").write_bytes(b"junk" if i % 2 else Path("profiles/cut").read_bytes())
    said = {merge("--failure-mode=all", "-j", threads, "profiles").stderr for threads in (1, 2, 16)}
    assert len(said) == 1 and len((text := said.pop()).splitlines()) < 20
    assert "and 15 more like this" in text and "and 16 more like this" in text


def test_faults_of_one_wording_keep_their_own_ids_and_hints():
    Path("cut").write_text("1 f 0 1 g 0 0 5\n1 f 0 1 g\n")
    Path("joined").write_text("1 f 0 1 g 0 0 5\n1 f 0 1 f 0 1 g 0 0 5\n")
    cut, joined, verdict = report_of("cut", "joined", status=1)[0]["errors"]
    assert (cut["id"], joined["id"], verdict["id"]) == ("truncated-file", "fdata-lines-joined", "bad-input")
    assert "killed" in cut["hint"] and "several processes" in joined["hint"]


def test_the_report_is_json_for_any_name(good):
    Path(os.fsdecode(b'profiles/\xff"\n\x1b')).write_text("junk")
    report, said = report_of("--failure-mode=all", "profiles")
    assert 'profiles/\ufffd"\n\x1b' in [file["path"] for file in report["skipped"]]
    assert "\\x0a\\x1b" in said and "\x1b" not in said


def test_the_report_sorts_what_happened():
    Path("a").write_text(f":ir\nf\n1\n1\n{2**63}\ng\n1\n1\n5\n$1\n3\n")
    Path("b").write_text(":ir\nf\n1\n2\n1\n1\n")
    report, _ = report_of("a", "a", "b", "--llvm-version=14")
    first = {topic: report[topic][0]["examples"][0] for topic in ("conflicts", "saturations", "dropped")}
    assert first["conflicts"]["paths"] == ["b"] and "counter mismatch" in first["conflicts"]["message"]
    assert "f: counter overflow" in first["saturations"]["message"] and "bitmap" in first["dropped"]["message"]
    assert report["output"] == {"format": "LLVM indexed 7", "functions": 2, "bytes": Path("out").stat().st_size}
    assert set(report["timings"]["stages"]) >= {"read", "decode", "emit"}


def test_a_failure_before_the_merge_is_reported_too():
    report, _ = report_of("-f", "no-such-list", status=1)
    assert report["status"] == "failed" and "no-such-list" in json.dumps(report["errors"])


def test_a_dry_run_checks_and_writes_no_profile(good):
    report, _ = report_of("--dry-run", "--max-skipped=2", "profiles")
    assert report["merged"] == 8 and not Path("out").exists()
    assert "truncated" in refusal("--dry-run", "profiles")


def test_a_report_in_the_input_directory_is_no_input():
    generate("raw10")
    for _ in range(2):
        assert not merge("--report=profiles/report.json", "profiles").stderr


def test_the_trace_has_each_stage_of_each_file():
    paths = generate("raw10")
    merge("--trace=trace.json", "-j", 2, *paths)
    spans = [event for event in json.loads(Path("trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    seen = {(span["name"], span.get("args", {}).get("file")) for span in spans}
    assert seen >= {(stage, str(path)) for path in paths for stage in ("read", "decode", "normalise", "accumulate")}
    assert seen >= {("list", None), ("shard-merge", None), ("emit", None), ("write", None)}
    assert all(span["ts"] >= 0 and span["dur"] >= 0 and span["tid"] in (1, 2) for span in spans)


@pytest.mark.parametrize("suffix, program", [("zst", "zstd"), ("gz", "gzip"), ("xz", "xz"), ("bz2", "bzip2")])
def test_the_output_is_compressed_by_its_name(suffix, program):
    paths = generate("raw10", functions=2000)
    merge("-o", f"out.{suffix}", *paths)
    assert run(tool(program), "-dc", f"out.{suffix}").stdout == merge(*paths).stdout


def test_shards_are_stable_and_cover_the_inputs_once():
    paths = generate("fdata", files=30, functions=3)

    def listed(shard):
        return set(merge("--dump-input-file-list", f"--shard={shard}/4", "profiles").stdout.decode().split())

    shards = [listed(shard) for shard in range(4)]
    assert all(shards) and sorted(line for shard in shards for line in shard) == [f"1,{path}" for path in paths]
    for shard in range(40):
        merge("--partial", f"--shard={shard}/40", "-o", f"part{shard}", "profiles")
    assert merge(*Path().glob("part*")).stdout == merge("profiles").stdout
    paths[0].unlink()
    assert [listed(shard) for shard in range(4)] == [shard - {f"1,{paths[0]}"} for shard in shards]


def test_a_final_option_on_a_partial_merge_is_called_out():
    paths = generate("raw10")
    result = merge("--partial", "--sparse", *paths)
    assert (
        "--sparse does not act on a partial merge" in result.stderr
        and result.stdout == merge("--partial", *paths).stdout
    )


@pytest.mark.parametrize("mode, is_final", [("keep", True), ("fold", True), ("scale", False)])
def test_only_scaling_of_discriminators_acts_on_a_partial_merge(mode, is_final):
    Path("a").write_text("f:10:1\n 1.1024: 10\n")
    result = merge("--partial", f"--discriminators={mode}", "a")
    assert ("--discriminators does not act on a partial merge" in result.stderr) == is_final
    assert (result.stdout == merge("--partial", "a").stdout) == is_final


def test_a_side_file_that_cannot_be_written_is_in_the_report():
    assert report_of("--trace=nowhere/trace", *generate("raw10"), status=1)[0]["status"] == "failed"


def test_the_list_of_inputs_leaves_out_an_earlier_result():
    (path,) = generate("raw10", files=1)
    merge("-o", "profiles/out", "profiles")
    assert merge("--dump-input-file-list", "-o", "profiles/out", "profiles").stdout.decode() == f"1,{path}\n"


def test_a_partial_merge_carries_the_ids_of_what_it_skipped(good):
    merge("--partial", "--failure-mode=all", "-o", "part", "profiles")
    assert [file["id"] for file in report_of("part")[0]["skipped"]] == ["truncated-file", "empty-file"]
    assert Path("part").read_bytes()[8] == 2 and merge("--partial", "profiles/0000").stdout[8] == 1


def test_llvm_profdata_skips_a_stray_file_of_another_family():
    paths = generate("raw10")
    samples = generate("sample", "samples", files=1)
    Path("stray").write_text("1 f 0 1 g 0 0 1\n")
    command = [drop_in("llvm-profdata"), "merge", "--failure-mode=all", "--text"]
    result = run(*command, "stray", *paths, *samples)
    assert result.stdout == merge("--text", *paths).stdout and "skipped 2 bad" in result.stderr
    assert run(*command, *samples).stdout == merge("--text", *samples).stdout
    assert "cannot mix two families" in run(*command, "stray", *samples, status=1).stderr


def test_a_payload_that_needs_version_2_gets_it():
    Path("flat").write_text("f:7:1\n 1: 7\n !Flat\n")
    partial = merge("--partial", "flat").stdout
    assert partial[8] == 2 and b"!Flat" in merge("--text", "-", input=partial).stdout
