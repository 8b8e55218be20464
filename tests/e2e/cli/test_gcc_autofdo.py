"""GCC's AutoFDO profiles, written and read by code that shares nothing with profuse."""

from pathlib import Path

import pytest
from afdo_builder import write
from benchmark.afdo import VERSION_407, read
from gcda_files import gcda
from tools import drop_in, merge, public_samples, refusal, run

VERSIONS = (VERSION_407, 1, 2, 3)
RUN = {
    ("f", "head"): 4,
    ("f", (0, 0)): 0,
    ("f", (5, 1)): 40,
    ("f", (5, 1), "g"): 30,
    ("f", (5, 1), "inner", (1, 0)): 7,
    ("f", (5, 1), "inner", (2, 0), "innermost", (65535, 3)): 2,
    ("g", "head"): 30,
}


def merged(*arguments):
    return read(merge(*arguments).stdout)


def times(factor, counts):
    return {key: count * factor for key, count in counts.items()}


def positions(profile):
    return {key[1:]: count for key, count in profile.counts.items() if key[1] != "head"}


@pytest.mark.parametrize("version", VERSIONS)
def test_counts_add_with_weights_in_the_inputs_version(version):
    result = merge(write("a", version, RUN), "--weighted-input=3,a")
    assert (read(result.stdout).version, read(result.stdout).counts, result.stderr) == (version, times(4, RUN), "")


def test_a_target_with_30_and_then_3_has_33():
    later = write("b", 1, {("f", (5, 1)): 3, ("f", (5, 1), "g"): 3})
    assert merged(write("a", 1, RUN), later).counts["f", (5, 1), "g"] == 33


@pytest.mark.parametrize("spelling, version", [("407*", VERSION_407), ("0x3430372a", VERSION_407), ("2", 2), ("3", 3)])
def test_versions_mix_once_the_output_is_chosen(spelling, version):
    inputs = [write(f"v{each}", each, RUN) for each in VERSIONS]
    said = refusal(*inputs[1:])
    assert "v1 and v2: the inputs' versions differ" in said and "--gcov-version" in said
    profile = merged(f"--gcov-version={spelling}", *inputs)
    assert (profile.version, profile.counts) == (version, times(4, RUN))


def test_a_profile_with_no_functions_has_no_say():
    result = merge(write("none", 2, {}), write("a", 3, RUN))
    assert read(result.stdout).version == 3
    assert result.stderr.startswith("profuse: warning: none: the profile has no records, and is passed over\n")


def test_mislabelled_files_are_repaired():
    result = merge(write("a", 2, RUN, word_strings=True))
    assert result.stdout == merge(write("b", 2, RUN)).stdout and "repaired" in result.stderr
    Path("c").write_bytes(b"adcg*704" + write("d", 3, RUN).read_bytes()[8:])
    assert merge("c").stdout == merge("d").stdout


def test_static_functions_stay_apart_only_in_version_3():
    path = write("a", 3, {("f@a.c", (1, 0)): 5, ("f@b.c", (1, 0)): 7, ("f", (1, 0)): 1, ("f", (1, 0), "f@b.c"): 1})
    profile = merged(path)
    assert (profile.names, profile.files) == (["", "f", "f@a.c", "f@b.c"], ["", "a.c", "b.c"])
    assert (profile.counts["f@a.c", (1, 0)], profile.counts["f@b.c", (1, 0)]) == (5, 7)
    result = merge("--gcov-version=2", path)
    assert read(result.stdout).counts == {("f", "head"): 0, ("f", (1, 0)): 13, ("f", (1, 0), "f"): 1}
    assert "holds no file names" in result.stderr


def test_the_earliest_known_timestamp_stays():
    inputs = [write(f"t{time}", 3, {**RUN, ("f", "timestamp"): time}) for time in (90, 0, 20, 50)]
    assert merged(*inputs).counts["f", "timestamp"] == 20


def test_the_summary_is_made_anew():
    counts = {("f", (line, 0)): count for line, count in enumerate((500, 500, 500, 495, 350))}
    profile = merged(
        "--weighted-input", f"2,{write('a', 3, {**counts, ('f', 'head'): 9, ('f', (9, 0), 'g', (0, 0)): 150})}"
    )
    assert profile.summary == [4990, 1000, 18, 6, 1]
    assert [cutoff[1:] for cutoff in profile.cutoffs] == [(1000, 3)] * 7 + [(990, 4)] + [(700, 5)] * 2 + [(300, 6)] * 6


def test_working_sets_combine_in_any_order():
    inputs = [write(f"w{n}", 1, RUN, working_set=[(n, i) for i in range(128)]) for n in (10, 20, 60)]
    assert merged(*inputs).working_set == [(30, 3 * i) for i in range(128)]


COPIES = {
    ("f", (1, 0x0001)): 100,
    ("f", (1, 0x0401)): 30,
    ("f", (1, 0x0401), "g"): 5,
    ("f", (1, 0x8201)): 4,
    ("f", (2, 0x0200), "g", (0, 0x0300)): 10,
    ("f", (2, 0x0000), "g", (0, 0x0000)): 50,
}


@pytest.mark.parametrize(
    "version, options, expected",
    [
        (2, [], None),
        (3, ["--discriminators=keep"], None),
        (3, [], (134, 5, 60)),
        (2, ["--discriminators=fold"], (134, 5, 60)),
        (2, ["--discriminators=scale"], (max(100, 4 * 30) + 2 * 4, 4 * 5, max(2 * 3 * 10, 50))),
    ],
)
def test_discriminators(version, options, expected):
    result = merge(*options, write("a", version, COPIES))
    if expected is None:
        assert read(result.stdout).counts == {**COPIES, ("f", "head"): 0} and not result.stderr
    else:
        assert positions(read(result.stdout)) == dict(zip([((1, 1),), ((1, 1), "g"), ((2, 0), "g", (0, 0))], expected))
        assert "changed 4 locations" in result.stderr


def test_scale_takes_its_maximum_within_each_input():
    inputs = write("a", 2, {("f", (1, 0x400)): 10}), write("b", 2, {("f", (1, 0x200)): 10})
    assert positions(merged("--discriminators=scale", inputs[0], f"--weighted-input=2,{inputs[1]}")) == {((1, 0),): 80}


@pytest.mark.parametrize("options, expected", [([], 2**63 - 1), (["--wrap-counts"], 3 * (2**63 - 2) % 2**64)])
def test_an_overflow_warns_once(options, expected):
    path = write("a", 2, {("f", (1, 0)): 2**63 - 2, ("g", (1, 0)): 2**63 - 2, ("g", (2, 0)): 1})
    result = merge(*options, path, path, path)
    assert [count for count in read(result.stdout).counts.values() if count] == [expected, expected, 3]
    assert result.stderr.count("counter overflow") == 1


def test_path_prefixes_unite_builds():
    inputs = [write(f"p{i}", 3, {(f"f@{top}/t.c", (1, 0)): 1}) for i, top in enumerate(("/x", "/y/z", "/xy"))]
    assert "/x/t.c and /xy/t.c share a base name" in merge(*inputs).stderr
    rules = ["--path-prefix-map=/x=src", "--path-prefix-map=/y=lost", "--path-prefix-map=/y/z/=src/"]
    assert merged(*rules, *inputs).files == ["", "/xy/t.c", "src/t.c"]
    result = merge(*rules, *inputs[:2])
    assert read(result.stdout).counts["f@src/t.c", (1, 0)] == 2 and not result.stderr


def test_small_functions_are_dropped_at_the_end():
    path = write("a", 3, {("f", (1, 0), "inner", (0, 0)): 5, ("g", (1, 0)): 4, ("g", "head"): 99})
    result = merge("--min-function-count=10", path, path)
    assert (read(result.stdout).names, read(result.stdout).summary) == (["", "f", "inner"], [10, 10, 0, 1, 1])
    assert "dropped 1 function" in result.stderr


def test_gcda_is_named_and_its_suffix_decides_nothing():
    Path("a.gcda").write_bytes(gcda(1))
    assert "a.gcda: this is a .gcda file" in refusal("--sample", "a.gcda")
    write("b.gcda", 2, {("f", (1, 0)): 10})
    assert read(merge("b.gcda").stdout).names == ["", "f"]


def test_profile_merger_keeps_the_version_and_every_function():
    path = write("a", 2, RUN)
    assert not run(drop_in("profile_merger"), "--nodebug_dump", path, path).stdout
    assert Path("fbdata.afdo").read_bytes() == merge(path, path).stdout


def test_profile_merger_takes_its_flags():
    flags = ["--output_file", "out", "-gcov_version=875575082", "--sample_threshold_frac=5e-6", "--debug_dump"]
    listing = run(drop_in("profile_merger"), *flags, write("a", 2, RUN)).stdout.decode()
    assert read(Path("out")).version == VERSION_407 and ("g", "head") not in read(Path("out")).counts
    assert listing == "f:49:4\n 0: 0\n 5.1: 40 g:30\n 5.1: inner:9\n  1: 7\n  2: innermost:2\n   65535.3: 2\n"


def test_profile_merger_drops_a_function_that_is_just_at_its_threshold():
    path = write("a", 2, {("f", (1, 0)): 700, ("g", (1, 0)): 300})
    run(drop_in("profile_merger"), "--sample_threshold_frac=0.3", path)
    assert read(Path("fbdata.afdo")).names == ["", "f"]


def test_public_samples_double():
    folder = public_samples("gcc-autofdo")
    for name in ("gzip-407", "gzip-v1", "synthetic-v2", "synthetic-v3", "toy-v1-raw-discriminators"):
        path = folder / f"{name}.afdo"
        assert merged(path, path).counts == {
            key: count * (1 if key[-1] == "timestamp" else 2) for key, count in read(path).counts.items()
        }
    assert merged(folder / "toy-v2-word-strings.afdo").version == 2


def test_a_function_with_a_file_in_only_some_inputs_is_called_out():
    inputs = write("new", 3, {("f@t.c", (1, 0)): 1}), write("old", 2, {("f", (1, 0)): 1})
    assert "f has a source file in only some inputs" in merge("--gcov-version=3", *inputs).stderr
