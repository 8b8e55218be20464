"""Tar and zip files, as CI services and people make them."""

import gzip
import io
import os
import types
import zipfile
from pathlib import Path

import pytest
from archives import pack
from tools import generate, merge, refusal, report_of, run, tool

LINE = b"1 f 0 1 g 0 0 1\n"
THREE = {"a": LINE, "b": LINE, "c": LINE}


def times(count):
    return f"1 f 0 1 g 0 0 {count}\n".encode()


def ways_in(archive):
    """The arguments and options that read it from a file, from a pipe, compressed again, and in another archive."""
    Path("plain").write_bytes(archive)
    Path("packed").write_bytes(gzip.compress(archive))
    Path("nested").write_bytes(pack("tar", {"inner": archive}))
    return [("plain", {}), ("-", {"input": archive}), ("packed", {}), ("nested", {})]


def assert_gives(count, archive):
    for name, options in ways_in(archive):
        result = merge(name, **options)
        assert (result.stdout, result.stderr) == (times(count), ""), name


def assert_refused(wanted, archive):
    for name, options in ways_in(archive):
        assert report_of(name, status=1, **options)[0]["errors"][0]["id"] == wanted, name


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


@pytest.mark.parametrize("outer", ["zip", "tar.gz"])
@pytest.mark.parametrize("inner", ["zip", "tar", "tar.zst", "tar.bz2"])
def test_an_archive_inside_an_archive_is_read(outer, inner):
    large = b"".join(f"1 f 0 1 g 0 0 0{' ' * (i % 97)}\n".encode() for i in range(9000)) + LINE
    Path("ci").write_bytes(pack(outer, {"x": LINE, "runs": pack(inner, {"a": large, "bad": b"?"}), "y": LINE}))
    report, _ = report_of("--max-skipped=1", "-j", 4, "ci")
    assert Path("out").read_bytes() == times(3) and [file["path"] for file in report["skipped"]] == ["ci:runs:bad"]


def test_archives_nest_to_a_stated_depth():
    archive = LINE
    for depth in range(8):
        archive = pack(("zip", "tar.gz")[depth % 2], {"m": archive})
    assert merge("-", input=archive).stdout == LINE
    assert "nested more than 8 deep" in refusal("-", input=pack("zip", {"m": archive}))


def test_nesting_does_not_multiply_the_limit_on_expansion():
    archive = pack("tar", {"m": bytes([1]) * 900_000})
    for _ in range(3):
        archive = run(tool("xz"), input=pack("tar", {str(i): archive for i in range(9)})).stdout
    said = refusal("--max-expanded-size=1M", "--include=none", "-", input=archive)
    assert "the archives inside this file expand to more than" in said


def test_a_fault_in_an_inner_archive_spares_the_outer():
    Path("ci").write_bytes(pack("zip", {"cut": pack("tar", THREE)[:1100], "y": LINE}))
    report, _ = report_of("--max-skipped=1", "ci")
    assert Path("out").read_bytes() == times(2)
    assert [(file["path"], file["id"]) for file in report["skipped"]] == [("ci:cut", "truncated-file")]


def test_an_outer_checksum_covers_the_members_of_an_inner_archive():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("runs", pack("tar", {str(i): LINE * 9000 for i in range(9)}))
    Path("ci").write_bytes(out.getvalue().replace(LINE, times(7), 1))
    assert "cannot be trusted" in refusal("--failure-mode=all", "ci")


def test_include_selects_among_the_members_of_an_archive():
    Path("runs/host").mkdir(parents=True)
    Path("runs/a.fdata").write_bytes(LINE)
    Path("runs/notes").write_bytes(bytes(4096))
    inner = pack("zip", {"c.fdata": LINE, "log": b"?"})
    Path("runs/host/2.tgz").write_bytes(pack("tar.gz", {"b.fdata": LINE, "old/in.zip": inner}))
    for filters, merged, excluded in [
        (["--include=*.fdata"], 3, 2),
        (["--include=*.fdata", "--exclude=*.zip"], 2, 2),
        (["--include=host/*.fdata"], 2, 3),
        (["--include=old/*.fdata"], 1, 4),
    ]:
        report, said = report_of(*filters, "runs")
        assert (report["merged"], report["excluded"], said) == (merged, excluded, ""), filters
    assert "2.tgz: the archive's name matches --include" in merge("--include=*.tgz", "--include=a.*", "runs").stderr
    Path("runs/cut").write_bytes(Path("runs/host/2.tgz").read_bytes()[:30])
    assert "cut: left out, although it may be an archive" in merge("--include=*.fdata", "runs").stderr


def test_a_glob_for_archives_chooses_among_them():
    Path("runs").mkdir()
    for name in ("linux-1.tar.gz", "windows-1.tar.gz"):
        Path("runs", name).write_bytes(pack("tar.gz", {"a.fdata": LINE}))
    for glob in ("linux-*.tar.gz", "linux-*.tar*", "linux-*.tar.*"):
        assert merge(f"--include={glob}", "--include=*.fdata", "runs").stdout == LINE


@pytest.mark.parametrize("name", ["cut.tar.zst", "twice.tar.zst.gz", "other.7z", "zeroed.tar"])
def test_an_archive_that_damage_hides_is_known_by_its_name(name):
    whole = pack("tar.zst", THREE)
    content = {"cut": whole[:30], "twice": gzip.compress(whole), "other": b"7z\xbc\xaf", "zeroed": bytes(20000)}
    files = {name: content[name.split(".")[0]], "a.fdata": LINE}
    Path("runs").mkdir()
    for path, data in files.items():
        Path("runs", path).write_bytes(data)
    Path("outer").write_bytes(pack("zip", files))
    for source in ("runs", "outer"):
        report, _ = report_of("--include=*.fdata", "--max-skipped=1", source)
        assert [file["path"][len(source) + 1 :] for file in report["skipped"]] == [name]
        assert "is unknown" in refusal("--max-skipped=99.9%", source)


def test_a_zip_gives_every_member_or_fails():
    whole = pack("zip", THREE)
    assert_gives(3, whole)
    assert_gives(3, whole.ljust(10240, b"\0"))
    _, second, third = (entry.header_offset for entry in zipfile.ZipFile(io.BytesIO(whole)).infolist())
    assert_refused("damaged-file", whole[:second] + bytes(third - second) + whole[third:])
    assert_refused("joined-zip", whole + whole)
    assert_refused("truncated-file", whole + LINE)
    assert_refused("truncated-file", whole[:-1])


@pytest.mark.parametrize("wide", [False, True])
def test_a_damaged_member_of_a_zip_on_disk_costs_only_itself(wide):
    with zipfile.ZipFile("many.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(40):
            with archive.open(f"m{number}", "w", force_zip64=wide) as member:
                member.write(b"".join(b"1 f %x 1 g 0 0 1\n" % offset for offset in range(3000)))
    whole = Path("many.zip").read_bytes()
    assert merge("-j8", "many.zip").stdout.count(b" 40\n") == 3000
    end = zipfile.ZipFile("many.zip").getinfo("m8").header_offset
    checksum = whole.rindex(b"m7PK\1\2") - 30
    for offset, cause in ((end - 500, "the member"), (checksum, "the member's CRC")):
        Path("many.zip").write_bytes(whole[:offset] + bytes([whole[offset] ^ 1]) + whole[offset + 1 :])
        result = merge("-j8", "--max-skipped=1", "many.zip")
        assert f"many.zip:m7: the archive cannot be read: {cause}" in result.stderr
        assert result.stdout.count(b" 39\n") == 3000


def test_zips_of_real_archivers():
    for name in THREE:
        Path(name).write_bytes(LINE)
    for options in ([], ["-0"], ["-fz"], ["-Z", "bzip2"]):
        run(tool("zip"), *options, "made.zip", *THREE)
        assert_gives(3, Path("made.zip").read_bytes())
        Path("made.zip").unlink()
    assert_gives(3, run(tool("zip"), "-", *THREE).stdout)
    assert_gives(3, run(tool("bsdtar"), "--format=zip", "-cf", "-", *THREE).stdout)
    assert_refused("encrypted-archive", run(tool("zip"), "-P", "secret", "-", *THREE).stdout)


def test_a_zip_may_have_the_longest_comment():
    assert_gives(3, pack("zip", THREE)[:-2] + b"\xff\xff" + b"c" * 65535)


def test_an_unknown_zip_method_is_not_called_damage():
    method = b"\0\0\x08\0"  # the flags, then deflate
    assert_refused("zip-method", pack("zip", {"a": LINE}).replace(method, b"\0\0\x09\0"))


def test_tars_of_real_archivers():
    Path("d").mkdir()
    for name in THREE:
        Path("d", name).write_bytes(LINE)
    for option in ("--format=v7", "--format=pax", "-b1", "-b2000", "--listed-incremental=snapshot"):
        assert_gives(3, run(tool("tar"), option, "-cf", "-", "d").stdout)
    for option in ("--gzip", "--zstd"):
        assert merge("-", input=run(tool("bsdtar"), option, "-cf", "-", "d").stdout).stdout == times(3)
    result = merge("-", input=run(tool("tar"), "-b4096", "-cf", "-", "d").stdout)
    assert result.stdout == times(3) and "large blocking factor" in result.stderr


def test_zeros_in_place_of_a_member_are_called_out():
    whole = pack("tar", THREE)
    holed = whole[:1024] + bytes(1024) + whole[2048:]
    assert "1.0 KiB of zeros stand between members" in merge("-", input=holed).stderr
    assert_gives(3, pack("tar", {}) + whole)
    assert merge("--include=[abc]", "nested").stdout == times(3)


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "zip"])
def test_an_archive_with_no_members_is_an_empty_file(kind):
    Path("idle").write_bytes(pack(kind, {}))
    report, _ = report_of("idle", "-", input=LINE)
    assert [(file["id"], file["empty"]) for file in report["skipped"]] == [("empty-archive", True)]


@pytest.mark.parametrize("content", [bytes(4096), bytes(5000), bytes(4096) + LINE * 99])
def test_a_file_that_was_never_written_is_no_empty_tar(content):
    assert report_of("-", input=content, status=1)[0]["errors"][0]["id"] == "zero-filled"


def test_the_metadata_of_macos_is_excluded():
    double = b"\0\5\26\7\0\2\0\0Mac OS X".ljust(120)
    members = {"a": LINE, "._a": double, "__MACOSX/._a": double, ".DS_Store": b"\0\0\0\1Bud1", "._profile": LINE}
    report, said = report_of("-", input=pack("zip", members))
    assert (report["merged"], report["excluded"], said) == (2, 3, "")


def test_a_member_name_need_not_be_utf8():
    for _ in range(20):  # what an earlier call has left in errno differs from run to run
        assert merge("--include=caf*", "-", input=pack("tar", {os.fsdecode(b"caf\xe9"): LINE})).stdout == LINE
    odd = pack("zip", {"caf\u00e9": LINE}).replace("\u00e9".encode(), b"\xe9s")
    assert_gives(1, odd)
    result = merge("--include=caf*", "-", input=odd)
    assert result.stdout == LINE and "no filter can be applied" in result.stderr


def test_a_piped_zip_passes_over_the_whole_of_a_zip_inside():
    def streamed(members):
        out = io.BytesIO()
        with zipfile.ZipFile(types.SimpleNamespace(write=out.write, flush=out.flush), "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return out.getvalue()

    assert merge("--exclude=old", "-", input=streamed({"old": streamed(THREE), "a": LINE})).stdout == LINE


def test_what_may_be_joined_to_a_tar():
    plain = pack("tar.gz", THREE)
    assert merge("-", input=plain + plain.ljust(10240, b"\0") + plain).stdout == times(9)
    assert_refused("joined-tar", pack("tar", THREE) + LINE)


def test_a_zstd_member_that_states_its_size_may_be_an_archive():
    def packed(kind):
        Path("inner").write_bytes(pack(kind, THREE))
        return run(tool("zstd"), "-c", "inner").stdout

    assert merge("-", input=pack("tar", {"m": packed("tar"), "m.zip.zst": packed("zip")})).stdout == times(6)
    assert "its name does not say so" in refusal("-", input=pack("tar", {"m": packed("zip")}))
