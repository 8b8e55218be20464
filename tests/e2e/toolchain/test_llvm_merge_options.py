"""The final options of llvm-profdata's merge that edit a profile give its result, for any order and any tree."""

import hashlib
from pathlib import Path

import pytest
from differential import SEEDS, ours, record, same, same_output, theirs, write_counts, write_samples
from tools import merge, refusal

TRIM, MERGE = "--sample-trim-cold-context", "--sample-merge-cold-context"
NEST = "--convert-sample-profile-layout=nest"
FLOW_SENSITIVE = (0, 3, 3 | 1 << 8, 3 | 1 << 14, 1 << 20, 1 << 26)


@pytest.mark.parametrize("has_probes", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        f"{TRIM} --profile-summary-cold-count=500",
        f"{MERGE} --profile-summary-cutoff-cold=990000",
        f"{MERGE} {TRIM} --profile-summary-cutoff-cold=940000",
        f"{MERGE} {TRIM} --profile-summary-cutoff-cold=940000 --profile-summary-contextless=false",
        f"{MERGE} --sample-frame-depth-for-cold-context=2 --profile-summary-cold-count=90000",
    ],
)
def test_cold_contexts(options, has_probes):
    for seed in SEEDS:
        write_samples("in", seed, has_contexts=True, has_probes=has_probes)
        assert same(f"merge --sample --text {options} in") != same("merge --sample --text in")


def test_a_profile_without_contexts_is_trimmed_and_has_nothing_to_merge():
    write_samples("in", 0)
    whole = same("merge --sample --text in")
    assert same(f"merge --sample --text {TRIM} --profile-summary-cold-count=9000 in") != whole
    assert merge("--text", MERGE, "--profile-summary-cold-count=9000", "in").stdout.decode() == whole


@pytest.mark.parametrize("name", ["Base", "Pass1", "Pass2", "Pass3", "PassLast"])
def test_discriminator_passes(name):
    write_samples("in", 1, discriminators=FLOW_SENSITIVE)
    theirs("merge", "--sample", "--profile-isfs", "in", "-o", "marked")
    command = f"merge --sample --text --fs-discriminator-pass={name}"
    assert same(f"{command} marked") == same(f"{command} --profile-isfs in")
    assert (same(f"{command} marked") == same(f"{command} in")) == (name == "PassLast")


def test_merged_base_profiles():
    Path("in").write_text(
        "[main]:20:1\n 1: 9 f:4\n[main:1 @ f]:9:4\n 1: 4\n 2: 5 g:5\n !Attributes: 2\n"
        "[main:1 @ f:2 @ g]:7:5\n 1: 7\n[g]:3:1\n 1: 3\n[absent:1 @ f]:2:1\n 1: 2\n"
    )
    command = f"merge --sample {NEST} --generate-merged-base-profiles in"
    assert "!Attributes: 6" in same(f"{command} --text")
    same_output(command, "show", "--sample", "--detailed-summary")


@pytest.mark.parametrize("encoding", ["--text", "--binary", "--extbinary"])
def test_the_size_limit(encoding):
    write_samples("in", 2)
    whole = len(ours("merge", "--sample", encoding, "in").stdout)
    kept = set()
    for limit in (0, whole, whole - 1, whole * 4 // 5):
        command = f"merge --sample {encoding} --output-size-limit={limit} in"
        kept.add(same_output(command, "merge", "--sample", "--text"))
    assert len(kept) > 1


def test_the_size_limit_keeps_the_hottest_in_gcc_encodings_and_spares_the_old_output():
    Path("in").write_text("".join(f"f{i:02}:{i}:1\n 1: {i}\n" for i in range(1, 60)))
    limit = len(merge("--gcov-version=2", "in").stdout) - 1
    merge("--gcov-version=2", f"--output-size-limit={limit}", "-o", "out", "in")
    text = merge("--text", "out").stdout
    assert Path("out").stat().st_size <= limit and b"f59" in text and b"f01" not in text
    assert "no function is left at a limit of 9 bytes" in refusal("--output-size-limit=9", "-o", "out", "in")
    assert merge("--text", "out").stdout == text


@pytest.mark.parametrize(
    "options",
    [
        f"{MERGE} {TRIM} --profile-summary-cutoff-cold=990000",
        f"{NEST} --generate-merged-base-profiles",
        "--output-size-limit=900",
        "--fs-discriminator-pass=Base",
    ],
)
def test_any_order_or_tree_gives_the_same_bytes(options):
    for seed in range(3):
        write_samples(f"{seed}", seed, has_contexts=True, discriminators=FLOW_SENSITIVE)
    merge("--profile-isfs", "--partial", "-o", "part", "2", "0")
    outputs = {merge("--profile-isfs", *options.split(), *inputs).stdout for inputs in ("012", "210", ["1", "part"])}
    assert len(outputs) == 1 and merge("--profile-isfs", *"012").stdout not in outputs


def write_cold_counts(seed):
    """Most functions are cold beside the one that is added here."""
    write_counts("counts", seed)
    Path("counts").write_text(Path("counts").read_text() + record("busy", 1, *[10**11] * 500, 10**8, 10**7))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--suppl-min-size-threshold=0",
        "--suppl-min-size-threshold=3 --zero-counter-threshold=0.25",
        "--suppl-min-size-threshold=0 --instr-prof-cold-threshold=5000",
        "--suppl-min-size-threshold=0 --profile-summary-cutoff-hot=500000 --profile-summary-cutoff-cold=900000",
        "--suppl-min-size-threshold=0 --profile-summary-hot-count=90000 --profile-summary-cold-count=4000",
        "--suppl-min-size-threshold=0 --sparse --profile-isfs --fs-discriminator-pass=Base",
    ],
)
def test_supplementing(options):
    changed = 0
    for seed in SEEDS:
        write_cold_counts(seed)
        write_samples("samples", seed, has_contexts=seed == 5, discriminators=FLOW_SENSITIVE)
        text = same_output(f"merge --supplement-instr-with-sample=samples {options} counts", "merge", "--text")
        changed += text != same("merge --text counts")
    assert changed > 0


@pytest.mark.parametrize("suffix", ["", ".__uniq.7", f".__uniq.{int(hashlib.md5(b'a/b.C').hexdigest(), 16)}"])
def test_static_functions_are_found_by_their_names_in_samples(suffix):
    names = ["a/b.C;own", "x.cc;marked.__uniq.7", "x.h;shared", "y.hpp;shared", "z.rs;other"]
    Path("counts").write_text(":ir\n" + record("busy", 1, 900) + "".join(record(name, 1, 0, 0) for name in names))
    Path("samples").write_text("".join(f"{name}{suffix}:9:1\n 1: 9\n" for name in ("own", "marked", "shared", "other")))
    command = "merge --suppl-min-size-threshold=1 --supplement-instr-with-sample=samples counts"
    assert str(2**64 - 1) in same_output(command, "merge", "--text")


def test_profuse_supplements_any_tree_of_inputs_and_depends_on_the_samples():
    write_cold_counts(0)
    write_counts("more", 1)
    write_samples("samples", 0)
    options = ["--supplement-instr-with-sample=samples", "--suppl-min-size-threshold=0", "--profile-isfs"]
    merge("--partial", "-o", "part", "more")
    merge(*options, "--depfile=deps", "-o", "out", "counts", "more")
    assert Path("out").read_bytes() == merge(*options, "part", "counts").stdout != merge("counts", "more").stdout
    assert "samples" in Path("deps").read_text()
    assert merge(*options, "--profile-summary-cold-count=0", "part", "counts").stdout != Path("out").read_bytes()
    merge("--use-md5", "-o", "hashed", "samples")
    by_hashes = merge("--supplement-instr-with-sample=hashed", options[1], "part", "counts")
    assert by_hashes.stdout == Path("out").read_bytes()
    assert "would be overwritten" in refusal(*options, "-o", "samples", "counts")
    assert "takes a sample profile" in refusal("--supplement-instr-with-sample=more", "counts")


def test_names_may_be_stored_plain():
    name = "_ZTV" + "long" * 9
    Path("in").write_text(":ir\n" + record("f", 1, 5) + f"1\n2\n1\n1\n{name}:5\n")
    for compresses in (False, True):
        command = f"merge --keep-vtable-symbols --enable-name-compression={compresses} in"
        assert name in same_output(command, "merge", "--text", "--keep-vtable-symbols")
        assert (name.encode() in ours(*command.split()).stdout) != compresses
