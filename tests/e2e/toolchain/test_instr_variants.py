"""Each way to instrument a program, correlation included, merges to the text that llvm-profdata gives."""

import json
import random
import re
import struct
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from tools import (
    PROFUSE,
    PROGRAMS,
    build_id_of,
    cached_tool,
    canonical,
    compile_with,
    drop_in,
    dump,
    merge,
    refusal,
    run,
    tool,
)

IR = "-O1 -fprofile-generate"
COVERAGE = "-fprofile-instr-generate -fcoverage-mapping"
BY_DWARF = "-g -mllvm -profile-correlate=debug-info -mllvm -disable-vp"
BY_BINARY = "-mllvm -profile-correlate=binary -mllvm -disable-vp"


def upstream(*arguments, release=22):
    return run(tool(f"llvm-profdata-{release}"), "merge", "--text", *arguments).stdout


def runs_of(flags, name="app", release=22, source="small.c", pattern=""):
    compile_with(release, PROGRAMS / source, *flags.split(), "-Wl,--build-id", "-o", name)
    return [dump(name, f"{name}{steps}{pattern}.profraw", steps) for steps in (5, 11)]


@pytest.mark.parametrize(
    "flags",
    [
        IR,
        COVERAGE,
        f"{COVERAGE} -fcoverage-mcdc",
        f"{COVERAGE} -mllvm -enable-single-byte-coverage",
        "-O1 -fcs-profile-generate",
        f"{IR} -mllvm -pgo-instrument-entry",
        f"{IR} -mllvm -pgo-instrument-loop-entries",
        f"{IR} -mllvm -pgo-function-entry-coverage",
        "-O0 -fprofile-generate -mllvm -pgo-block-coverage",
        f"{IR} -ftemporal-profile",
        "-O0 -fprofile-generate -ftemporal-profile -mllvm -pgo-block-coverage",
        f"{IR} -mllvm -enable-name-compression=false",
    ],
)
def test_raw_indexed_and_text_forms(flags):
    first, second = runs_of(flags)
    expected = canonical(upstream(first, second))
    assert canonical(merge("--text", first, second).stdout) == expected
    for options in ([], ["--llvm-version=23"], ["--text"]):
        if options == ["--text"] and "function-entry" in flags:
            continue  # text has no flag for it
        merge(*options, "-o", "half", first)
        merge("--llvm-version=22", "-o", "whole", "half", second)
        assert canonical(upstream("whole")) == expected
    run(tool("llvm-profdata-22"), "merge", "-o", "half", first)
    assert canonical(merge("--text", "half", second).stdout) == expected


def test_context_sensitive_with_plain_has_two_summaries():
    inputs = [*runs_of(IR), *runs_of("-O1 -fcs-profile-generate", "cs")]
    for program, output in ((drop_in("llvm-profdata"), "ours"), (tool("llvm-profdata-22"), "theirs")):
        run(program, "merge", "-o", output, *inputs)
    summaries = slice(72, 72 + 2 * 8 * (8 + 48))
    assert Path("ours").read_bytes()[summaries] == Path("theirs").read_bytes()[summaries]


def test_continuous_mode():
    inputs = runs_of(f"{COVERAGE} -mllvm -runtime-counter-relocation", pattern="%c")
    assert merge("--text", *inputs).stdout == upstream(*inputs)


def test_vtable_names():
    inputs = runs_of(
        "-O0 -fprofile-generate -mllvm -enable-vtable-value-profiling -fno-rtti -lstdc++", source="virtual_calls.cpp"
    )
    merge("--keep-vtable-symbols", "-o", "ours", *inputs)
    text = merge("--text", "--keep-vtable-symbols", "ours").stdout
    assert canonical(text) == canonical(upstream("--keep-vtable-symbols", "-j", 1, *inputs)) and b"_ZTV" in text


@pytest.mark.parametrize("flag", ["-Cinstrument-coverage", "-Cprofile-generate"])
def test_rustc(flag):
    Path("app.rs").write_text(
        'fn main() { for i in 0..std::env::args().count() * 9 { if i % 3 == 0 { println!("{i}"); } } }\n'
    )
    run(cached_tool("rust", "rustc"), flag, "-Clinker=cc", "app.rs")
    inputs = [dump("app", "one.profraw"), dump("app", "two.profraw", "x")]
    assert canonical(merge("--text", *inputs).stdout) == canonical(upstream(*inputs))
    shown = run(PROFUSE, "show", "--demangle", "--all-functions", inputs[0]).stdout
    assert b"app::main:\n" in shown


@pytest.mark.parametrize(
    "release, flags, option",
    [
        (22, f"{IR} {BY_DWARF}", "--debug-info"),
        (22, f"{IR} {BY_DWARF} -gdwarf-4 -gz", "--debug-info"),
        (22, f"{COVERAGE} {BY_DWARF}", "--debug-info"),
        (22, f"{COVERAGE} {BY_BINARY}", "--binary-file"),
        (19, f"{IR} {BY_BINARY}", "--binary-file"),
        (14, f"{IR} -g -mllvm -debug-info-correlate -mllvm -disable-vp", "--debug-info"),
    ],
)
def test_correlation(release, flags, option):
    inputs = runs_of(flags, release=release)
    assert merge("--text", f"{option}=app", *inputs).stdout == upstream(f"{option}=app", *inputs, release=release)


@pytest.mark.parametrize("release, flags", [(22, BY_BINARY), (23, BY_BINARY), (23, BY_DWARF)])
def test_correlation_keeps_bitmaps(release, flags):
    plain = runs_of(f"{COVERAGE} -fcoverage-mcdc", "plain", release)
    text = merge("--text", "--binary-file=app", *runs_of(f"{COVERAGE} -fcoverage-mcdc {flags}", release=release)).stdout
    assert text == merge("--text", *plain).stdout and b"Bitmap" in text


def test_many_binaries_are_correlated_by_build_id():
    one, two = runs_of(f"{COVERAGE} {BY_BINARY}", "one"), runs_of(f"{COVERAGE} {BY_BINARY}", "two", source="large.c")
    Path("joined").write_bytes(one[0].read_bytes() + two[0].read_bytes())
    ids = [build_id_of(name) for name in ("one", "two")]
    assert re.findall("^ BuildId: (.*)", refusal("joined"), re.M) == ids
    said = refusal("--binary-file=one", "joined")
    assert re.findall("^ BuildId: (.*)", said, re.M) == ids[1:] and f"one has build id {ids[0]}" in said
    for name, build_id in zip(("one", "two"), ids):
        Path("debug/.build-id", build_id[:2]).mkdir(parents=True, exist_ok=True)
        Path("debug/.build-id", build_id[:2], f"{build_id[2:]}.debug").write_bytes(Path(name).read_bytes())
        run(tool("llvm-profdata-22"), "merge", f"--binary-file={name}", f"{name}5.profraw", "-o", f"{name}.indexed")
    search = ["--correlate=binary", "--debug-file-directory", "debug"]
    run(
        drop_in("llvm-profdata"),
        "merge",
        "--sparse",
        "--output",
        "out",
        "--failure-mode=all",
        *search,
        "--report=report",
        "joined",
    )
    assert upstream("out") == upstream("--sparse", "one.indexed", "two.indexed")
    assert json.loads(Path("report").read_text())["binary_ids"] == sorted(ids)
    assert "was not found" in refusal("--correlate=debug-info", *search[1:], "joined")


def test_renaming_reaches_targets_and_traces_and_filters_come_after():
    inputs = runs_of("-O0 -fprofile-generate -ftemporal-profile")
    Path("names").write_text("# old new\r\ntwice doubled\r\ndoubled lost\r\n")
    text = merge("--text", "-r", "names", *inputs).stdout
    assert sorted(text.split(b"\n\n")[1:]) == sorted(
        merge("--text", *inputs).stdout.replace(b"twice", b"doubled").split(b"\n\n")[1:]
    )
    assert b"doubled," in text and b"twice" not in text
    options = ["--function=^(ne|main)", "--no-function=never", "--temporal-profile-max-trace-length=1"]
    assert canonical(merge("--text", *options, *inputs).stdout) == canonical(upstream(*options, *inputs))


def test_the_reservoir_is_a_fair_sample_in_any_order():
    for name in "ab":
        Path(name).write_text(f":ir\n:temporal_prof_traces\n1\n1\n1\n{name},\n{name}\n1\n1\n1\n")
    text = merge("--text", "--temporal-profile-trace-reservoir-size=40", *"a" * 150, *"b" * 50).stdout
    assert text == merge("--text", "--temporal-profile-trace-reservoir-size=40", *"aaab" * 50).stdout
    assert (
        b"Stream Size:\n200\n" in text
        and text.count(b"a,\n") + text.count(b"b,\n") == 40
        and 4 <= text.count(b"b,\n") <= 16
    )


def test_pseudo_counts_are_marks():
    hot, warm = 2**64 - 1, 2**64 - 2
    for name, count in (("hot", hot), ("warm", warm), ("measured", 5)):
        Path(name).write_text(f":ir\nf\n1\n2\n{count}\n0\n")
    assert merge("--text", "warm", "--weighted-input=3,hot").stdout == upstream("warm", "hot")
    result = merge("--text", "hot", "measured")
    assert result.stdout == upstream("measured") and "counter mismatch" in result.stderr


def test_uniform_counters_become_bits():
    def gpu_run(name, counts, uniform):
        raw = bytearray(
            b"\x81rforpl\xff" + struct.pack("<18Q", 11 | 1 << 56, 0, 1, 0, 3, 0, 0, 0, 3, 0, 0, 6, 0, 0, 0, 0, 0, 2)
        )
        raw += struct.pack("<7QI4HI", 0xDB956436E78DD5FA, 1, 0, 0, 0, 0, 0, 3, 0, 0, 0, 64, 0)
        Path(name).write_bytes(raw + struct.pack("<6Q", *counts, *uniform) + b"\4\0main\0\0")
        return name

    def bits(*inputs):
        merge("-o", "out", *inputs)
        return Path("out").read_bytes().split(b"main")[1][56]

    a, b = gpu_run("a", (10, 10, 0), (9, 8, 0)), gpu_run("b", (10, 90, 5), (0, 90, 5))
    assert (bits(b), bits(a, b), bits(a)) == (0b11111110, 0b11111110, 0b11111101)
    assert bits("out", b) == 0b11111100


@pytest.mark.parametrize("seed", range(5))
def test_random_profiles_agree_with_a_plain_model_and_with_upstream(seed):
    chance = random.Random(seed)
    shapes = {
        (f"f{chance.randrange(12)}", chance.randrange(3)): [chance.randrange(n) for n in (4, 3, 3, 2)]
        for _ in range(25)
    }
    names = sorted({name for name, _ in shapes})

    def spell(records):
        lines = [":ir"]
        for (name, function_hash), (counts, bitmap, sites) in records.items():
            lines += [name, function_hash, len(counts), *counts, *([f"${len(bitmap)}", *bitmap] if bitmap else [])]
            kinds = [(kind, of_kind) for kind, of_kind in enumerate(sites) if of_kind]
            lines += [len(kinds)] if kinds else []
            for kind, of_kind in kinds:
                lines += [
                    kind,
                    len(of_kind),
                    *(line for site in of_kind for line in [len(site), *(f"{v}:{n}" for v, n in site.items())]),
                ]
        return "".join(f"{line}\n" for line in lines)

    def blank(key):
        """Each has a bitmap, because llvm-profdata gives a text record without one that of the record before."""
        counters, bitmap, calls, sizes = shapes[key]
        return (
            [0] * (counters + 1),
            [0] * (bitmap + 1),
            [[defaultdict(int) for _ in range(count)] for count in (calls, sizes)],
        )

    model = {key: blank(key) for key in shapes}
    Path("zeros").write_text(spell(model))
    ours, theirs = ["zeros"], ["zeros"]
    for number in range(6):
        weight = chance.randint(1, 4)
        records = {key: blank(key) for key in chance.sample(sorted(shapes), len(shapes) // 2)}
        for key, (counts, bitmap, sites) in records.items():
            counts[:] = (chance.randrange(1000) for _ in counts)
            bitmap[:] = (chance.randrange(256) for _ in bitmap)
            model[key][0][:] = (total + weight * count for total, count in zip(model[key][0], counts))
            model[key][1][:] = (old | new for old, new in zip(model[key][1], bitmap))
            for kind, values in enumerate((names, range(9))):
                for site, sums in zip(sites[kind], model[key][2][kind]):
                    site.update(Counter(chance.choices(values, k=chance.randrange(5))))
                    sums.update({value: sums[value] + weight * count for value, count in site.items()})
        Path(f"{number}").write_text(spell(records))
        theirs += [f"{number}"] * weight  # its weights miss new values
        if number % 2:
            merge("-o", f"{number}.indexed", f"{number}")
        ours.append(f"--weighted-input={weight},{number}" + ".indexed" * (number % 2))
    Path("model").write_text(spell(model))
    assert canonical(merge("--text", *ours).stdout) == canonical(upstream("model")) == canonical(upstream(*theirs))


def test_text_as_people_save_it():
    clean = upstream(*runs_of(f"{IR} -ftemporal-profile"))
    Path("clean").write_bytes(clean)
    Path("saved").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"  \r\n \r\n"))
    result = merge("saved")
    assert result.stdout == merge("clean").stdout and not result.stderr
