"""collect moves finished profiles into a store, whose merge is the flat merge."""

import gzip
import mmap
import os
import shutil
import signal
from pathlib import Path

import pytest
from archives import pack
from stores import collect, files_in, fill, listing, rejected, start_collect, wait_until, watching
from tools import BUILD, PROFUSE, generate, merge, refusal, run, tool, unprivileged

KINDS = ["raw10", "heap-yaml", "fdata", "bolt-yaml", "gcov3", "sample-probes"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_store_gives_the_flat_merge_of_all_its_batches_and_days(kind):
    paths = generate(kind, files=6)
    for i, day in enumerate(["2026-03-01", "2026-03-01", "2026/3/2"]):
        fill("spool", {"a": paths[2 * i].read_bytes(), "deep/b.gz": gzip.compress(paths[2 * i + 1].read_bytes())})
        assert collect(f"--date={day}", "spool").stderr == ""
        assert files_in("spool") == {}
    assert merge("store").stdout == merge("profiles").stdout
    assert [(day["date"], day["files"]) for day in listing()["days"]] == [("2026-03-01", 4), ("2026-03-02", 2)]


def test_the_stores_of_several_hosts_merge_as_directories_or_as_archives():
    paths = generate("raw10")
    Path("cut").write_bytes(paths[0].read_bytes()[:200])
    flat = merge("profiles").stdout
    collect(paths[0], "cut", store="a")
    collect(*paths[1:], store="b")
    Path("a.tgz").write_bytes(pack("tar.gz", files_in("a")))
    assert merge("a", "b").stdout == merge("a.tgz", "b").stdout == flat


def test_a_file_that_is_put_into_a_store_is_not_merged():
    collect("--keep", *generate("raw10"))
    merge("-o", "store/merged", "store")
    result = merge("store")
    assert result.stdout == merge("profiles").stdout and "store/merged: left out" in result.stderr


def test_no_output_replaces_a_file_of_a_store_or_the_current_profile():
    collect("--date=2026-03-01", "--keep", *generate("raw10"))
    before = files_in(".")
    for name in ("profuse-store", "2026-03-01.partial", "2026-03-02.partial"):
        for command in (["merge", "-o"], ["show", "-o"], ["merge", "-o", "out", "--report"]):
            assert "keeps this name" in run(PROFUSE, *command, f"store/{name}", "store", status=1).stderr
    run(PROFUSE, "merge", "--current=profiles/0000", "-o", "profiles/0000", "store", status=1)
    assert files_in(".") == before


def test_a_store_that_is_empty_copied_or_tampered_with_says_so():
    os.mkdir("empty")
    collect("empty")
    assert "nothing has been collected" in refusal("store")
    collect("--date=2026-03-01", *generate("raw10"))
    shutil.copytree("store", "copy")
    assert "copies of one" in merge("store", "copy").stderr
    os.rename("copy/2026-03-01.partial", "copy/2026-03-02.partial")
    assert "another day" in run(PROFUSE, "show", "copy", status=1).stderr
    Path("store/2026-03-02.partial").touch()
    assert "day's file is empty" in refusal("store")


def test_the_size_of_a_store_does_not_grow_with_its_batches():
    sizes = []
    for _ in range(30):
        collect(fill("spool", {"a": "1 f 0 1 g 0 0 1\n"}))
        sizes.append(sum(map(len, files_in("store").values())))
    assert max(sizes) < min(sizes) + 16 and merge("store").stdout == b"1 f 0 1 g 0 0 30\n"


def test_retention_removes_old_days_and_what_they_set_aside():
    good = generate("raw10")[0].read_bytes()
    for day in range(1, 5):
        collect(f"--date=2026-03-0{day}", "--retain=3d", fill("spool", {"good": good, f"cut{day}": good[:200]}))
    assert [day["date"] for day in listing()["days"]] == ["2026-03-02", "2026-03-03", "2026-03-04"]
    assert "cut1" not in rejected() and "cut2" in rejected()


def test_a_mistyped_date_removes_no_day_that_is_young_by_the_clock():
    generate("raw10")
    collect("--keep", "--date=2020-01-01", "profiles")
    collect("--keep", "profiles")
    os.mkdir("empty")
    said = collect("--date=2262-01-01", "--retain=60d", "empty").stderr
    assert "in the future" in said and "removed 2020-01-01" in said and listing()["files"] == 3


def test_bad_profiles_are_set_aside_and_other_files_are_left_alone():
    good = generate("raw10", "spool", files=1)[0].read_bytes()
    flat = merge("spool").stdout
    others = {
        "notes": b"nothing to see\n",
        "build.log": b"finished at 12:30:45\n",
        "todo": b"1 thing to do\n",
        "config.yaml": b"---\nname: x\n",
        "comment": b"# only this\n",
        "running.profraw": b"",
        "program": Path("/bin/true").read_bytes(),
        "logs.tar": pack("tar", {"log": b"hello\n"}),
        "cut-logs.tar": pack("tar", {"log": b"hello\n", "long": b"hello\n" * 999})[:3000],
        "cut.log.gz": gzip.compress(b"hello\n" * 999)[:-9],
        "none.zip": b"hello\n",
    }
    bad = {"sub/cut": good[:200], "cut.gz": gzip.compress(good)[:-9]}
    fill("spool", {**others, **bad})
    Path("spool/link").symlink_to("notes")
    for _ in range(2):
        collect("spool")
        assert files_in("spool") == {**others, "link": others["notes"]} and merge("store").stdout == flat
    aside = rejected()
    assert b"truncated" in aside.pop("sub/cut.reason") and aside.pop("cut.gz.reason") and aside == bad


def test_a_time_of_day_does_not_make_a_store_one_of_samples():
    collect(fill("spool", {"started": "11:52:03\n"}))
    generate("raw10", "spool")
    collect("spool")
    assert list(files_in("spool")) == ["started"] and listing()["files"] == 3


def test_a_text_profile_that_breaks_after_its_first_line_is_bad():
    collect(fill("spool", {"a": "1 f 0 1 g 0 0 1\n", "b": "1 f 0 1 g 0 0 1\n1 f zz\n1 f 0 1 g 0 0 1\n"}))
    assert files_in("spool") == {} and rejected()["b.reason"].startswith(b"line 2: ")


@pytest.mark.parametrize("options", [[], ["--include=*.profraw"]])
def test_an_archive_is_deleted_only_if_all_of_it_was_merged(options):
    a, b, c = (path.read_bytes() for path in generate("raw10"))
    archives = {
        "whole.zip": pack("zip", {"a.profraw": a}),
        "mixed.tar": pack("tar", {"b.profraw": b, "README": b"read me\n"}),
        "cut.tar": pack("tar", {"c.profraw": c, "d.profraw": c})[: len(c) + 2000],
    }
    collect(*options, fill("spool", archives))
    assert files_in("spool") == {} and merge("store").stdout == merge("profiles/0000", "profiles/0001").stdout
    aside = rejected()
    assert b"were counted" in aside.pop("mixed.tar.reason") and b"None of" in aside.pop("cut.tar.reason")
    assert aside == {name: archives[name] for name in ("mixed.tar", "cut.tar")}


def test_the_warning_for_a_cut_archive_names_the_cut_and_not_the_filter():
    fill("spool", {"cut.tar": pack("tar", {"log": b"hello\n", "a.profraw": b"x" * 5000})[:3000]})
    assert "is counted: a.profraw: " in collect("--include=*.profraw", "spool").stderr


def test_a_profile_of_another_kind_stays_in_the_spool_and_fails_the_run():
    collect("--date=2026-03-01", fill("spool", {"a": ":ir\nf\n1\n1\n5\n"}))
    other = {"front-end": b"f\n1\n1\n5\n"}
    said = collect(fill("spool", {"b": ":ir\nf\n1\n1\n5\n", **other}), status=1).stderr
    assert "spool/front-end: cannot mix front-end and IR" in said
    assert files_in("spool") == other and listing()["files"] == 2


def test_days_of_another_store_stay_in_the_spool_and_fail_the_run():
    collect(*generate("raw10"), store="other")
    files = {"other.tar": pack("tar", files_in("other")), "day": next(Path("other").glob("*.partial")).read_bytes()}
    assert "name it to `profuse merge`" in collect(fill("spool", files), status=1).stderr
    assert files_in("spool") == files


def test_a_new_store_takes_nothing_from_a_spool_of_two_kinds():
    generate("raw10", "spool/a"), generate("gcov1", "spool/b")
    before = files_in("spool")
    assert "cannot mix two families" in collect("spool", status=1).stderr
    assert files_in("spool") == before and listing()["files"] == 0
    collect("--include=b/*", "spool")
    assert sorted(files_in("spool")) == ["a/0000", "a/0001", "a/0002"]


def test_a_retry_is_known_by_its_id_on_any_day():
    generate("raw10")
    batch = files_in("profiles")
    collect("--id=job 7", "--date=2026-03-01", fill("spool", batch))
    assert "not counted again" in collect("--id=job 7", fill("spool", batch)).stderr
    assert files_in("spool") == {} and rejected() == {}
    collect("--id=job 7", "--keep", "profiles")
    assert "other files" in collect("--id=job 7", fill("spool", {"new": batch["0000"]})).stderr
    assert rejected()["new"] == batch["0000"] and merge("store").stdout == merge("profiles").stdout
    collect("--id=job 8", "--keep", "profiles")
    assert listing()["files"] == 6 and files_in("profiles") == batch


def test_an_empty_batch_does_not_use_up_its_id():
    os.mkdir("spool")
    collect("--id=7", "spool")
    collect("--id=7", *generate("raw10"))
    assert listing()["files"] == 3


@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_file_with_a_writer_waits(is_mapped):
    first, *_ = generate("raw10", "spool")
    flat = merge("spool").stdout
    with open(first, "r+b") as file:
        mapping = mmap.mmap(file.fileno(), 0) if is_mapped else file
        if is_mapped:
            file.close()
        assert f"{first}: not collected: it is still being written" in collect("spool").stderr
        assert list(files_in("spool")) == [first.name]
        mapping.close()
    collect("spool")
    assert merge("store").stdout == flat


def test_where_leases_are_refused_a_file_must_be_quiet():
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    old, new, _ = generate("raw10", "spool")
    for path in (old, new):
        os.chown(path, 12345, 12345)
    os.utime(old, (0, 0))
    command = [*unprivileged(), PROFUSE, "collect", "--store=store", "--quiet-period=1", "spool"]
    written = new.stat().st_mtime
    run(*command)
    assert files_in("spool") == {} and next(Path("store").glob("*.partial")).stat().st_mtime > written + 0.9


@pytest.mark.parametrize("name", [".a.Xy12", "job.tmp/a"])
def test_a_temporary_file_must_be_quiet_whatever_time_it_was_given(name):
    path = fill("spool", {name: generate("raw10")[0].read_bytes()}) / name
    os.utime(path, (0, 0))
    changed = path.stat().st_ctime
    collect("--quiet-period=1", "spool")
    assert next(Path("store").glob("*.partial")).stat().st_mtime > changed + 0.9


@pytest.mark.parametrize("stores", [["store"] * 4, ["a", "b"] * 2])
def test_collectors_that_run_at_once_count_each_file_once(stores):
    generate("raw10", "spool", files=300, functions=3)
    flat = merge("spool").stdout
    processes = [start_collect(f"--store={store}", "spool") for store in stores]
    assert [process.communicate()[1] for process in processes] == [b""] * 4
    assert files_in("spool") == {} and merge(*set(stores)).stdout == flat


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_watcher_takes_files_as_they_come_and_at_its_end(stop):
    a, b, c = generate("raw10")
    os.mkdir("spool")
    with watching("spool", stop=stop):
        fill("spool", {"new/folder/a": a.read_bytes()})
        wait_until(lambda: listing()["files"] == 1)
        os.link(b, "spool/b")
        wait_until(lambda: listing()["files"] == 2)
        shutil.copy(c, "spool")
    assert files_in("spool") == {} and merge("store").stdout == merge("profiles").stdout


def test_a_watcher_tries_again_what_it_refused():
    fill("spool", {"a": ":ir\nf\n1\n1\n5\n", "b": "f\n1\n1\n5\n"})
    with watching("spool") as process:
        next(line for line in process.stderr if b"nothing is collected" in line)
        os.remove("spool/b")
    assert files_in("spool") == {} and listing()["files"] == 1


def test_a_watcher_with_nothing_to_do_waits_with_no_timeout():
    fill("spool", {"notes": "not a profile\n"})
    Path("trace").touch()
    script = f'{PROFUSE} collect --store=store --watch spool & until grep -q "poll(" trace; do sleep 0.1; done; kill $!'
    run(tool("strace"), "-f", "-o", "trace", "-e", "trace=/poll", "sh", "-c", script)
    waits = [line for line in Path("trace").read_text().splitlines() if "poll(" in line]
    assert waits and all("], 2, -1" in line or "], 2, NULL" in line for line in waits)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["nowhere"], "nowhere: No such file"),
        (["-"], "must be a directory"),
        (["--date=03/04/2026", "profiles"], "year first"),
        (["--watch", "--id=1", "profiles"], "--watch makes many"),
        (["--watch", "--keep", "profiles"], "again and again"),
        (["profiles", "--", "true"], "either spools"),
        (["--exclude=x", "--", "true"], "not for a command"),
        (["--discriminators=fold", "profiles"], "give it to `profuse merge`"),
        (["--sparse", "profiles"], "unknown option"),
        (["--store=profiles", "profiles/0000"], "is not a store"),
        (["--store=other", "store"], "cannot be a spool"),
    ],
)
def test_a_wrong_command_line_touches_nothing(arguments, cause):
    collect("--keep", *generate("raw10"))
    before = files_in(".")
    assert cause in collect(*arguments, status=1).stderr and files_in(".") == before


def test_a_damaged_day_is_never_replaced():
    collect("--keep", *generate("raw10"))
    day = next(Path("store").glob("*.partial"))
    whole = day.read_bytes()
    for damaged in (b"", whole[:30], whole[:-5]):
        day.write_bytes(damaged)
        assert day.name in collect("profiles", status=1).stderr and day.read_bytes() == damaged
    day.write_bytes(whole)
    collect("profiles")
    assert listing()["files"] == 6


def test_a_later_version_of_store_is_refused_and_crlf_is_not():
    collect("--keep", *generate("raw10"))
    marker = Path("store/profuse-store")
    marker.write_bytes(b"\xef\xbb\xbf" + marker.read_bytes().replace(b"\n", b"\r\n"))
    assert merge("store").stdout == merge("profiles").stdout
    marker.write_text("profuse store 2\n")
    assert "store of version 2" in refusal("store") and "store of version 2" in collect("profiles", status=1).stderr


def test_a_family_that_matches_by_path_sees_the_paths_in_the_spool():
    files = {"lib/a": "toy\nf 1\n", "b": "toy\nf 2\n"}
    run(BUILD / "profuse_toy", "collect", "--store=store", fill("spool", files))
    run(BUILD / "profuse_toy", "merge", "-o", "out", "--weighted-input=1.5,store")
    assert files_in("out") == {"lib/a": b"toy\nf 2\n", "b": b"toy\nf 3\n"}
