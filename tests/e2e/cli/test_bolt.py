"""BOLT profiles under both of profuse's names."""

import gzip
from pathlib import Path

import pytest
from benchmark.bolt_text import yaml_counts
from tools import drop_in, generate, merge, public_samples, refusal, run


def merge_fdata(*arguments, **options):
    return run(drop_in("merge-fdata"), *arguments, **options)


def files(*texts):
    for number, text in enumerate(texts):
        Path(f"{number}.fdata").write_text(text)
    return [f"{number}.fdata" for number in range(len(texts))]


both_names = pytest.mark.parametrize("command", [merge, merge_fdata])


@both_names
def test_memory_lines_add_and_follow_the_branches(command):
    access = "4 Curl_cf_def_query c 4 Curl_cft_h1_proxy 68"
    inputs = files(f"{access} 1\n", f"{access} 2\n", "1 main 5 1 main 10 0 1\n")
    assert command(*inputs).stdout.decode() == f"1 main 5 1 main 10 0 1\n{access} 3\n"


@both_names
def test_samples_without_offsets(command):
    assert command(*files(*["no_lbr\n1 main 1\n"] * 2)).stdout == b"no_lbr\n1 main 2\n"


def test_the_order_of_the_two_headers_follows_the_name():
    inputs = files(*["boltedcollection\nno_lbr\n1 main 1\n"] * 2)
    assert merge(*inputs).stdout == b"no_lbr\nboltedcollection\n1 main 2\n"
    result = merge_fdata(*inputs)
    assert result.stdout == b"boltedcollection\nno_lbr\n1 main 2\n"
    assert "llvm-bolt reads only the other order" in result.stderr


@both_names
@pytest.mark.parametrize(
    "first, second, header",
    [("no_lbr\n", "", "no_lbr"), ("boltedcollection\nno_lbr\n", "no_lbr\n", "boltedcollection")],
)
def test_a_header_in_only_one_input(command, first, second, header):
    result = command(*files(first + "1 main 1\n", second + "1 main 1\n"), status=1)
    errors = [line for line in result.stderr.splitlines() if "error" in line]
    assert f"0.fdata and 1.fdata: cannot mix profile with and without {header}" in errors[0]
    assert not result.stdout


def test_a_bad_line_is_named_and_the_old_output_stays():
    Path("out").write_text("old")
    assert "1.fdata: line 2: malformed" in refusal("-o", "out", *files("1 f 0 1 f 1 0 1\n", "1 f 0 1 f 1 0 1\n1 f 0\n"))
    assert Path("out").read_text() == "old"


def test_weights_compression_directories_lists_and_pipes():
    line = b"1 f 0 1 f 1 1 2\n"
    Path("runs").mkdir()
    Path("runs/a.gz").write_bytes(gzip.compress(line))
    Path("list").write_text("10,runs/a.gz\n")
    assert merge("runs", "-f", "list", "--weighted-input=100,-", input=line).stdout == b"1 f 0 1 f 1 111 222\n"


def test_a_file_of_a_hundred_megabytes_is_read_in_pieces():
    (profile,) = generate("fdata", files=1, functions=2000)
    copies = (100 << 20) // profile.stat().st_size
    Path("huge").write_bytes(profile.read_bytes() * copies)
    assert merge("-j", "3", "huge").stdout == merge(f"--weighted-input={copies},{profile}").stdout


def test_the_status_lines_and_arguments_of_merge_fdata():
    first, second = files("1 f 0 1 f 1 0 1\n", "1 f 0 1 f 1 0 2\n")
    result = merge_fdata(f"{first},{second}", "-o", first)
    assert result.stderr == "Using legacy profile format.\nProfile from 2 files merged.\n"
    assert Path(first).read_text() == "1 f 0 1 f 1 0 3\n"
    assert "takes only BOLT profiles" in merge_fdata(*generate("raw10"), status=1).stderr


@pytest.mark.parametrize("ranking, key", [("exec", "exec"), ("branches", "cnt")])
def test_merge_fdata_ranks_yaml_functions(ranking, key):
    inputs = generate("bolt-yaml", files=2, functions=9)
    merge("-o", "merged", *inputs)
    expected = {}
    for (function, block, kind, *rest), count in yaml_counts(Path("merged")).items():
        if (block, kind) == (None, key) or (kind == "succ" and rest[-1] == key):
            expected[function] = expected.get(function, 0) + count
    result = merge_fdata("-q", f"-print={ranking}", *inputs)
    lines = result.stderr.splitlines()
    assert not result.stdout
    assert lines[:3] == [
        *(f"Merging data from {path}..." for path in inputs),
        f"Data for {Path('merged').read_text().count(' nblocks:')} unique objects successfully merged.",
    ]
    listed = [(name, int(count)) for name, count in (line.split(" : ") for line in lines[4:])]
    assert dict(listed) == expected
    assert [count for _, count in listed] == sorted(expected.values(), reverse=True)


def test_two_runs_give_what_llvm_bolt_makes_of_their_merged_fdata():
    samples = public_samples("bolt")
    merge("-o", "merged", samples / "toy-run1.yaml", samples / "toy-run2.yaml")
    assert yaml_counts(Path("merged")) == yaml_counts(samples / "toy-run1+2.expected.yaml")


def fdata_counts(path):
    counts = {}
    for line in path.read_text().splitlines():
        if line[0].isdigit():
            key, *numbers = line.rsplit(" ", 2 if line[0] < "3" and line.count(" ") > 6 else 1)
            counts.update({(key, i): counts.get((key, i), 0) + int(n) for i, n in enumerate(numbers)})
    return counts


def test_every_public_sample_merged_with_itself_doubles():
    samples = [path for path in public_samples("bolt").iterdir() if path.suffix != ".md"]
    for sample in samples:
        assert not merge("-o", "merged", sample, sample).stderr
        counts_of = yaml_counts if sample.read_bytes().startswith(b"---") else fdata_counts
        doubled = {key: 2 * count for key, count in counts_of(sample).items()}
        assert doubled and counts_of(Path("merged")) == doubled, sample
    assert len(samples) > 10


def test_brstack_is_another_word_for_lbr():
    Path("old").write_text("no_lbr cycles:u\n1 f 1c 40\n")
    Path("new").write_text("no_brstack cycles:u\n1 f 1c 2\nno_brstack cycles:u\n1 f 1c 3\n")
    result = merge("old", "new")
    assert (result.stdout, result.stderr) == (b"no_lbr cycles:u\n1 f 1c 45\n", "")
    (path,) = generate("bolt-yaml", files=1)
    Path("new").write_text(path.read_text().replace("[ lbr", "[ brstack"))
    assert "brstack" in Path("new").read_text() and merge(path, "new").stdout == merge(path, path).stdout


def test_only_merge_fdata_goes_on_without_a_cut_last_line():
    Path("cut").write_text("1 f 0 1 g 0 0 5\n1 f 4 1")
    result = run(drop_in("merge-fdata"), "cut")
    assert result.stdout == b"1 f 0 1 g 0 0 5\n" and "warning: cut: line 2: the last line is cut" in result.stderr
    assert "line 2: malformed branch line" in merge("cut", status=1).stderr
    Path("cut").write_text("1 f 4 1 g\n1 f 0 1 g 0 0 5\n")
    assert "line 1: malformed branch line" in run(drop_in("merge-fdata"), "cut", status=1).stderr


def test_merge_fdata_names_the_events_of_all_inputs():
    Path("a").write_text("no_lbr task-clock\n1 f 1c 40\n")
    Path("b").write_text("no_lbr task-clock cpu-clock\n1 f 1c 2\n")
    assert run(drop_in("merge-fdata"), "a", "b").stdout == b"no_lbr cpu-clock task-clock\n1 f 1c 42\n"
