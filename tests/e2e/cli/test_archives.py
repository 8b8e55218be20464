"""Tar and zip files, as CI services and people make them."""

import gzip
import os
from pathlib import Path

import pytest
from archives import pack
from tools import generate, merge, refusal, report_of


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "zip"])
def test_archives_are_read_like_directories(good, kind):
    members = {f"n\u00e4chte/{path.name}": path.read_bytes() for path in sorted(Path("profiles").iterdir())}
    members["n\u00e4chte/0001"] = gzip.compress(members["n\u00e4chte/0001"])
    Path("archive").write_bytes(pack(kind, members))
    report, _ = report_of("--max-skipped=2", "-j", 4, "archive")
    assert Path("out").read_bytes() == good
    assert [file["path"] for file in report["skipped"]] == ["archive:n\u00e4chte/cut", "archive:n\u00e4chte/empty"]
    assert merge("--include=0*", "-", input=Path("archive").read_bytes()).stdout == good
    assert (
        merge("--exclude=*/cut", "--weighted-input=2,archive").stdout
        == merge("--exclude=cut", "profiles", "profiles").stdout
    )


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.zst", "zip"])
def test_every_cut_of_an_archive_is_refused_and_spoils_nothing(kind):
    whole = pack(kind, {"a": b"1 f 0 1 g 0 0 10\n", "b": b"1 f 0 1 h 0 0 20\n"})
    # A tar file is whole from its first block of zeros on.
    sizes = range(1, 5 * 512 if kind == "tar" else len(whole))
    Path("cuts").mkdir()
    for size in sizes:
        Path(f"cuts/{size}").write_bytes(whole[:size])
    report, _ = report_of("--failure-mode=warn", "cuts")
    assert {file["path"].split(":")[0] for file in report["skipped"]} == {f"cuts/{size}" for size in sizes}
    counts = [int(line.split()[-1]) for line in Path("out").read_bytes().splitlines() if line.startswith(b"1 ")]
    assert sum(count // each for count, each in zip(counts, (10, 20))) == report["merged"]


def test_members_merged_before_a_failed_checksum_fail_the_run():
    whole = bytearray(pack("tar.gz", {f"m{i}": b"1 f 0 1 g 0 0 10\n" * 9000 for i in range(9)}))
    whole[-6] ^= 1
    Path("archive").write_bytes(whole)
    assert "cannot be trusted" in refusal("--failure-mode=all", "archive")


def test_a_loss_of_unknown_size_passes_no_limit():
    generate("fdata", files=200, functions=2)
    Path("partial").write_bytes(merge("--partial", "profiles").stdout[:-9])
    Path("archive").write_bytes(pack("tar.gz", {"a": os.urandom(9000)})[:5000])
    for limit, name in (("9", "partial"), ("90%", "partial"), ("90%", "archive")):
        assert "is unknown" in refusal(f"--max-skipped={limit}", "profiles", name)


def test_zeros_do_not_end_a_tar_file_early():
    one = pack("tar", {"a": b"1 f 0 1 g 0 0 1\n", "b": b"1 f 0 1 g 0 0 1\n"})
    assert merge("-", input=one + one).stdout == b"1 f 0 1 g 0 0 4\n"
    assert "archive" in refusal("-", input=one[:1024] + bytes(512) + one[1536:])
    assert "truncated" in refusal("-", input=one[:1024] + bytes(2 << 20))
