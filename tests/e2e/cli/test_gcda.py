"""Trees of .gcda files: what is a root, what is passed over, and what the output touches."""

import gzip
import itertools
import json
import os
import resource
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from gcda_files import TIME_PROFILER, TOPN, arcs_in, gcda, stream, tree
from stores import files_in, fill
from tools import PROFUSE, generate, limited, merge, refusal, report_of, run, tool, unprivileged
from tracefiles import section

MERGED = {"a.gcda": gcda(3, runs=2), "sub/a.gcda": gcda(30, runs=2, stamp=8), "only.gcda": gcda(100)}
CLUTTER = {
    "a.gcno": b"oncg*22B" + bytes(50),
    "sub/a.o": b"\x7fELF" + bytes(1 << 20),
    "a.c": "int main() {}\n",
    "started": "12:30:45\n",
    "empty": "",
    "disk.img": bytes(4096) + b"data",
    "a.gcda.orig": gcda(1000),
    "coverage.info": section("DA:1,1"),
}


@pytest.fixture(autouse=True)
def runs(in_scratch_directory):
    fill("runs/1", {"a.gcda": gcda(1), "sub/a.gcda": gcda(10, stamp=8)})
    fill("runs/2", {"a.gcda": gcda(2), "sub/a.gcda": gcda(20, stamp=8), "only.gcda": gcda(100)})


def pack(name, directory, top="."):
    with tarfile.open(name, "w:gz") as archive:
        archive.add(directory, top)
    return name


def test_files_match_by_their_path_in_a_root():
    report, said = report_of("runs/1", "runs/2/")
    assert files_in("out") == MERGED and said == ""
    assert (report["merged"], report["output"]["format"], report["output"]["functions"]) == (5, "gcda B22*", 3)


def test_a_root_may_be_an_archive_or_a_stream_and_its_files_compressed():
    Path("runs/1/a.gcda.gz").write_bytes(gzip.compress(gcda(1)))
    Path("runs/1/a.gcda").unlink()
    with zipfile.ZipFile("3.zip", "w") as archive:
        archive.writestr("/sub/a.gcda", gcda(400))
    Path("board").write_bytes(gzip.compress(stream(("/sub/a.gcda", 5000), ("new.gcda", 7), ("/sub/a.gcda", 5000))))
    report, _ = report_of("runs/1", pack("2.tgz", "runs/2"), "3.zip", "--weighted-input=2,board")
    assert arcs_in("out") == {"a.gcda": 3, "sub/a.gcda": 20430, "only.gcda": 100, "new.gcda": 14}
    assert report["merged"] == 9


def test_every_child_may_be_a_root():
    assert "with --roots" in merge("-o", "flat", "runs").stderr
    pack("runs/2.tgz", "runs/2")
    shutil.rmtree("runs/2")
    for number, roots in enumerate(["runs", pack("all.tgz", "runs"), pack("top.tgz", "runs", "ci/runs") + ":ci/runs"]):
        assert merge("-o", f"out{number}", f"--roots={roots}").stderr == "" and tree(f"out{number}") == MERGED
    merge("-o", "out0", "out0", "--roots=10,runs")
    assert arcs_in("out0")["sub/a.gcda"] == 330


def test_only_the_named_folder_of_an_archive_is_read():
    shutil.copytree("runs", "ci/a")
    shutil.copytree("runs", "ci/ab")
    pack("ci.tgz", "ci")
    merge("-o", "out", "--roots=ci.tgz:a")
    assert tree("out") == MERGED
    merge("-o", "out", "--roots=ci.tgz:a", "--roots=ci.tgz:ab")
    assert arcs_in("out") == {"a.gcda": 6, "sub/a.gcda": 60, "only.gcda": 200}
    said = refusal("--max-skipped=1", "-o", "out", "runs/1", "--roots=ci.tgz:b")
    assert "ci.tgz: it has no file in a folder 'b/'" in said


def test_a_root_is_excluded_by_its_name():
    for roots in ("runs", pack("all.tgz", "runs"), pack("top.tgz", "runs", "ci/runs") + ":ci/runs"):
        merge("-o", "out", "--exclude=2", "--exclude=sub", f"--roots={roots}")
        assert tree("out") == tree("runs/1")


def test_a_child_that_is_no_root_gives_a_warning():
    fill("runs", {"board": b"boot ok\n" + stream(("a.gcda", 1)), "1/coverage.info": section("DA:1,1")})
    Path("runs/3").symlink_to("/unmounted/3")
    said = merge("-o", "out", "--failure-mode=all", "--roots=runs").stderr
    assert "runs/3: passed over" in said and "runs/board: passed over" in said and files_in("out") == MERGED


def test_a_run_is_not_taken_for_an_earlier_result():
    before = files_in("runs")
    assert "runs/1: this is one of the roots" in refusal("-o", "runs/1", "--roots=runs")
    assert "an input that its directory holds" in refusal("-o", "runs/1/a.gcda", "runs/1", "runs/2")
    assert files_in("runs") == before
    for _ in range(2):
        merge("-o", "runs/sum", "--exclude=sum", "--roots=runs")
        assert tree("runs/sum") == MERGED
    merge("-o", "runs/sum", "runs/sum", "--roots=runs")
    assert arcs_in("runs/sum")["a.gcda"] == 6


def test_a_directory_that_a_link_leads_to_counts_once():
    for link, target in {"runs/latest": "2", "runs/1/alias": "sub", "runs/1/source": "../.."}.items():
        Path(link).symlink_to(target)
    assert merge("-o", "out", "--roots=runs").stderr == "" and tree("out") == MERGED
    merge("-o", "runs/1", "runs/1", "runs/latest")
    assert Path("runs/1/sub/a.gcda").read_bytes() == MERGED["sub/a.gcda"]


def test_two_links_to_one_directory_count_once():
    Path("farm").mkdir()
    Path("farm/1").symlink_to("../runs/1")
    Path("farm/latest").symlink_to("1")
    merge("-o", "out", "--roots=farm")
    assert tree("out") == tree("runs/1")
    for shard in range(5):
        merge("--partial", f"--shard={shard}/5", "-o", f"part{shard}", "--roots=farm", "--roots=farm")
    merge("-o", "out", *Path().glob("part*"))
    assert arcs_in("out") == {"a.gcda": 2, "sub/a.gcda": 20}


def test_directories_that_link_to_one_another_do_not_hang_the_listing():
    for own, other in itertools.permutations(range(20), 2):
        Path(f"runs/1/modules/{own}").mkdir(parents=True, exist_ok=True)
        Path(f"runs/1/modules/{own}/{other}").symlink_to(f"../{other}")
    merge("-o", "out", "--roots=runs")
    assert tree("out") == MERGED and "leads back" in refusal("-o", "out", "runs/1/modules")


def test_what_would_count_twice_is_named():
    pack("backup.tgz", "runs/1")
    merge("--partial", "-o", "earlier", "runs/1")
    for name in ("backup.tgz", "earlier"):
        shutil.copy(name, "runs/1")
        for root in ("runs/1", pack("1.tgz", "runs/1")):
            said = merge("-o", "out", root).stderr
            assert name in said and "this is counted too" in said and arcs_in("out")["a.gcda"] == 2
        Path("runs/1", name).unlink()
    fill("runs/1", {"b.gcda.gz": gzip.compress(gcda(5))})
    assert "b.gcda.gz: this input would stay beside its sum" in refusal("-o", "runs/1", "runs/1", "runs/2")


def test_a_named_file_has_its_base_name_unless_its_root_is_marked():
    merge("-o", "bare", "runs/1/sub/a.gcda", "runs/2/a.gcda")
    assert arcs_in("bare") == {"a.gcda": 12}
    listing = merge("--dump-input-file-list", "--roots=runs").stdout
    assert b"1,runs/1/./sub/a.gcda\n" in listing
    merge("-o", "out", "-f", "-", input=listing)
    assert tree("out") == MERGED


def test_an_output_that_is_named_as_one_file_is_one():
    fill(".", {"first": gcda(1), "second.gcda": gcda(2)})
    merge("-o", "sum.gcda", "first", "second.gcda")
    merge("-o", "sum.gcda", "sum.gcda", "first")
    assert Path("sum.gcda").read_bytes() == gcda(4, runs=3)
    assert "names one file, but the result has 2" in refusal("-o", "sum.gcda", "runs/1")
    assert "is not packed or compressed" in refusal("-o", "sum.tar.zst", "runs/1")
    assert "cannot go to a stream" in refusal("runs/1")


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("options", [["-o", "out"], ["-o", "out/", "--max-skipped=0"], ["-o", "out", "--gcda"]])
def test_other_files_in_a_root_are_passed_over(options, is_packed):
    fill("runs/1", CLUTTER)
    Path("runs/1/dangling").symlink_to("nowhere")
    Path("runs/1/sub/top").symlink_to("..")
    said = merge(*options, "--report=report.json", pack("1.tgz", "runs/1") if is_packed else "runs/1", "runs/2").stderr
    report = json.loads(Path("report.json").read_text())
    assert files_in("out") == MERGED and "warning" not in said
    assert (report["merged"], report["skipped"]) == (5, []) and report["excluded"] >= len(CLUTTER)


def test_any_shards_of_build_trees_give_the_flat_merge():
    fill("runs/1", CLUTTER)
    for shard in range(7):
        merge("--partial", f"--shard={shard}/7", "-o", f"part{shard}", "--roots=runs")
    merge("-o", "out", *Path().glob("part*"))
    assert files_in("out") == MERGED


def test_what_may_have_held_files_is_never_passed_over_in_silence():
    merge("--partial", "-o", "part", "runs/2")
    whole = {"part": Path("part").read_bytes(), "packed": Path(pack("2.tgz", "runs/2")).read_bytes()}
    for name, content in {**whole, "board": stream(("a.gcda", 1))}.items():
        fill("dumps", {name: content[:60]})
        assert f"dumps/{name}" in refusal("--gcda", "-o", "out", "runs/1", "dumps")
        Path("dumps", name).rename(f"runs/1/{name}")
        assert f"runs/1/{name}: passed over" in merge("-o", "out", "runs/1").stderr
    with tarfile.open("runs/2/cut.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add("runs/1", ".")
    os.truncate("runs/2/cut.tar", 1600)
    assert "runs/2/cut.tar" in refusal("-o", "out", "runs/2")
    fill("parts", {"0": whole["part"], "1": "No space left on device"})
    assert "parts/1: " in refusal("-o", "out", "parts")
    assert "a.c: " in refusal("-o", "out", "runs/1", fill(".", {"a.c": "int main() {}"}) / "a.c")


def test_a_profile_of_another_family_is_passed_over_only_on_request():
    generate("raw10", "runs/1/raw")
    assert "cannot mix two families" in refusal("-o", "new", "runs/1", "runs/2")
    assert "0000: passed over: it is from LLVM" in merge("-o", "out/", "runs/1", "runs/2").stderr
    assert files_in("out") == MERGED
    for path in Path("runs/1/raw").iterdir():
        os.truncate(path, 200)
    assert "raw/0000: offset" in refusal("-o", "new", "runs/1", "runs/2")
    fill("runs/2", {"coverage.info": section("DA:1,1")})
    assert "cannot mix two families" in refusal("-o", "all.info", "runs/2")


def test_a_bad_file_is_named_or_skipped():
    fill("runs/1", {"a.gcda": gcda(1)[:-6], "b.gcda": b"adcg" + bytes(60), "c.gcda": ""})
    assert "runs/1/a.gcda: offset 0x3c: truncated" in refusal("-o", "out", "--roots=runs")
    assert not Path("out").exists()
    report, _ = report_of("--max-skipped=3", "--roots=runs")
    assert arcs_in("out")["a.gcda"] == 2 and len(report["skipped"]) == 3


def test_the_output_may_be_a_build_tree_and_an_input():
    fill("runs/1", CLUTTER)
    Path("runs/1/a.gcda").chmod(0o640)
    before = files_in("runs/1")
    merge("-o", "runs/1", "runs/1", "runs/2")
    assert files_in("runs/1") == {**before, **MERGED} and Path("runs/1/a.gcda").stat().st_mode & 0o777 == 0o640


def test_an_input_that_a_filter_or_a_shard_leaves_out_is_not_overwritten():
    before = files_in(fill("total", {f"{number}.gcda": gcda(100) for number in range(20)}))
    fill("more/1", before)
    for option in ("--include=1/*", "--shard=0/2"):
        assert "an input that was left out" in refusal("-o", "total", "total", "--roots=more", option)
    assert files_in("total") == before
    merge("-o", "total", "total", "--roots=more", "--include=7.gcda")
    assert files_in("total") == {**before, "7.gcda": gcda(200, runs=2)}


def test_nothing_is_replaced_unless_all_can_be():
    fill("runs/2", {"new/deep/large.gcda": gcda(*range(1, 2000))})
    before = files_in(fill("out", {"a.gcda": "old", "sub/a.gcda": "old"}))
    assert "File too large" in refusal("-o", "out", "--roots=runs", **limited(resource.RLIMIT_FSIZE, 1000))
    Path("out/sub").chmod(0o555)
    assert "out/sub/a.gcda" in run(*unprivileged(), PROFUSE, "merge", "-o", "out", "--roots=runs", status=1).stderr
    Path("out/sub").chmod(0o755)
    # The first file is exchanged, the second is added, and the third fails. LeakSanitizer fails under strace.
    failing = [tool("strace"), "-fo", os.devnull, "-e", "inject=rename:error=EIO:when=2"]
    command = [PROFUSE, "merge", "-j1", "-o", "out", "--roots=runs"]
    assert "out/only.gcda" in run(*failing, *command, status=1, env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr
    assert files_in("out") == before and sorted(os.listdir("out")) == ["a.gcda", "sub"]


def test_no_path_leaves_the_output():
    Path("up").write_bytes(stream(("/b/../../a.gcda", 1)))
    Path("other").write_bytes(stream(("/.profile", 1)))
    for inputs in (["up"], [pack("up.tgz", "runs/1", "..")], ["--roots=up.tgz"], ["other"]):
        assert "the path '" in refusal("-o", "out", *inputs)
    fill("elsewhere", {"a.gcda": "mine"})
    Path("out").mkdir()
    Path("out/sub").symlink_to("../elsewhere")
    assert "out of this directory" in refusal("-o", "out", pack("1.tgz", "runs/1"))
    assert files_in("elsewhere") == {"a.gcda": b"mine"} and os.listdir("out") == ["sub"]


@pytest.mark.parametrize("weight", ["1", "0.5"])
def test_a_conflict_names_a_file_of_each_shape(weight):
    fill("runs/3", {"a.gcda": gcda(500, cfg=4)})
    said = refusal("-o", "out", f"--roots={weight},runs")
    assert "runs/1/a.gcda and runs/3/a.gcda: a.gcda is from two builds" in said and not Path("out").exists()


def test_where_files_are_skipped_the_build_with_most_runs_wins():
    fill("runs/3", {"a.gcda": gcda(500, cfg=4)})
    report, _ = report_of("--max-skipped=1", "--report-inputs", "--roots=runs")
    assert files_in("out") == MERGED and report["merged"] == len(report["merged_inputs"]) == 5
    assert [(file["path"], file["id"]) for file in report["skipped"]] == [("runs/3/a.gcda", "object-changed")]
    assert "from two builds" in merge("--partial", "-o", "part", "--roots=runs").stderr
    report, _ = report_of("--failure-mode=any", "--max-skipped=1", "part")
    assert files_in("out") == MERGED and (report["merged"], len(report["skipped"])) == (5, 1)
    assert "too many inputs were skipped" in refusal("--max-skipped=0", "-o", "strict", "part")
    assert "an input that was skipped" in refusal("--max-skipped=1", "-o", "runs/3", "runs/1", "runs/2", "runs/3")
    assert not Path("strict").exists() and tree("runs/3") == {"a.gcda": gcda(500, cfg=4)}


def test_counts_get_a_warning_if_they_were_rounded_or_are_for_optimising_and_have_no_runs():
    def said(weight, runs=2):
        fill("pgo", {"a.gcda": gcda(4, runs=runs, others=[(TOPN, [4, 1, 8, 4]), (TIME_PROFILER, [3])])})
        return merge("-o", "out", f"--weighted-input={weight},pgo").stderr

    assert said(0.5) == "" and tree("out")["a.gcda"] == gcda(2, others=[(TOPN, [2, 1, 8, 2]), (TIME_PROFILER, [3])])
    assert "-fprofile-correction" in said(0.3)
    assert "no input has a summary" in said(1, runs=None)
    assert "a.gcda were rounded" in merge("-o", "out", "--roots=0.3,runs").stderr


def test_show_diff_and_blame():
    merge("-o", "out", "--roots=runs")
    shown = json.loads(run(PROFUSE, "show", "--json", "--function=sub/", "out").stdout)
    assert shown["hottest"][0] == {"name": "only.gcda:1", "count": 100} and "arcs: 30" in shown["details"][0]["text"]
    assert (shown["read_by"], shown["totals"]) == ("GCC 12.2 and its gcov", {"Object files": 3, "Runs": 2})
    diffs = [json.loads(run(PROFUSE, "diff", "--json", "runs/1", new).stdout) for new in ("runs/1", "out")]
    assert [diff["overlap"] for diff in diffs] == [100, pytest.approx(100 * 33 / 133, abs=0.01)]

    def blamed(*options):
        inputs = json.loads(run(PROFUSE, "blame", "--json", *options, "--roots=runs").stdout)["inputs"]
        return [(row["path"], row["total"], round(row["overlap"])) for row in inputs]

    assert blamed() == [("runs/2", 122, 18), ("runs/1", 11, 18)]
    fill("runs/1", CLUTTER)
    assert blamed("--gcda", "--function=sub/a.gcda") == [("runs/2", 20, 18), ("runs/1", 10, 18)]
