"""Over generated trees of files, archives and filters, every file is merged, skipped with a reason, or excluded."""

import fnmatch
import gzip
import os
import random
from pathlib import Path

import pytest
from archives import pack
from tools import merge, report_of

FILTERS = [
    ([], []),
    (["*.fdata"], []),
    (["*.fdata", "*1.*"], ["*2.*"]),
    ([], ["*.log", "*3.pack"]),
    (["*.log"], ["*.pack"]),
]


class Tree:
    """Makes files, and works out by itself what must become of each."""

    def __init__(self, seed, includes, excludes):
        self.random = random.Random(seed)
        self.includes, self.excludes = includes, excludes
        self.names = 0
        self.merged, self.skipped, self.excluded = set(), {}, 0

    def matches(self, name, globs):
        return any(fnmatch.fnmatchcase(name, glob) for glob in globs)

    def make(self, prefix, depth, is_reached=True):
        """Gives a name and its content. Below an excluded archive nothing is reached."""
        self.names += 1
        kind = self.random.choice(["good"] * 4 + ["bad", "empty", "apple", "cut"] + ["archive"] * (3 - depth))
        suffixes = {"archive": ["pack", "pack", "tar"], "cut": ["tar.zst"]}.get(kind, ["fdata", "fdata", "log"])
        name = f"{self.names}.{self.random.choice(suffixes)}"
        is_included = kind in ("archive", "cut") or not self.includes or self.matches(name, self.includes)
        is_taken = is_reached and is_included and kind != "apple" and not self.matches(name, self.excludes)
        self.excluded += is_reached and not is_taken
        if kind == "archive":
            members = dict(self.make(f"{prefix}{name}:", depth + 1, is_taken) for _ in range(self.random.randrange(5)))
            # An empty tar is nothing but zeros, so only its name can show --include that it is an archive.
            kinds = ["tar", "tar.gz", "tar.zst", "zip"] if members or name.endswith(".tar") else ["zip"]
            content = pack(self.random.choice(kinds), members)
            reason = None if members else "empty-archive"
        elif kind == "cut":
            content, reason = pack("tar.zst", {"lost": b"1 f 0 1 g 0 0 1\n"})[:20], "truncated-file"
        else:
            line = f"1 f{self.names} 0 1 g 0 0 1\n".encode()
            content = {"good": line, "bad": line[:-3], "empty": b"", "apple": b"\0\5\26\7\0\2\0\0"}[kind]
            reason = {"bad": "truncated-file", "empty": "empty-file"}.get(kind)
            if is_taken and kind == "good":
                self.merged.add(line)
            if self.random.random() < 0.3:
                content = gzip.compress(content)
        if is_taken and reason:
            self.skipped[prefix + name] = reason
        return name, content

    def write(self, directory, levels=2):
        directory.mkdir()
        for _ in range(6):
            name, content = self.make(f"{directory}/", 0)
            (directory / name).write_bytes(content)
        for child in range(levels):
            self.write(directory / f"d{child}", levels - 1)

    def check(self, report):
        assert report["merged"] == len(self.merged)
        assert not self.merged or set(Path("out").read_bytes().splitlines(True)) == self.merged
        assert sorted((file["path"], file["id"]) for file in report["skipped"]) == sorted(self.skipped.items())
        assert report["excluded"] == self.excluded


def options_for(includes, excludes):
    return ["--failure-mode=warn", *(f"--include={g}" for g in includes), *(f"--exclude={g}" for g in excludes)]


@pytest.mark.parametrize("seed", range(20))
def test_every_file_is_accounted_for(seed):
    includes, excludes = FILTERS[seed % len(FILTERS)]
    tree = Tree(seed, includes, excludes)
    tree.write(Path("runs"))
    special = "runs/0.log"
    os.mkfifo(special)
    if (not includes or "*.log" in includes) and "*.log" not in excludes:
        tree.skipped[special] = "special-file"
    else:
        tree.excluded += 1
    options = options_for(includes, excludes)

    tree.check(report_of(*options, "-j", 1 + seed % 4, "runs")[0])
    for shard in range(3):
        merge(*options, "--partial", f"--shard={shard}/3", "-o", f"part{shard}", "runs")
    tree.check(report_of(options[0], "part0", "part1", "part2")[0])


def test_the_report_counts_what_belongs_to_other_shards_and_to_the_job():
    Path("runs").mkdir()
    for number in range(20):
        Path(f"runs/{number}").write_text("1 f 0 1 g 0 0 1\n")
    report, _ = report_of("--shard=0/2", "runs")
    assert 0 < report["merged"] == 20 - report["inputs"]["in_other_shards"] < 20
    Path("runs/list").write_text("runs\n")
    assert report_of("-f", "runs/list")[0]["inputs"]["own_files"] == 1


@pytest.mark.parametrize("seed", range(20, 30))
def test_every_member_of_a_piped_archive_is_accounted_for(seed):
    includes, excludes = FILTERS[seed % len(FILTERS)]
    tree = Tree(seed, includes, excludes)
    members = dict(tree.make("standard input:", 0) for _ in range(20))
    archive = pack(("zip", "tar.zst")[seed % 2], members)
    tree.check(report_of(*options_for(includes, excludes), "-", input=archive)[0])
