"""The drop-in reads a command line as llvm-profdata does, and answers in the words that scripts look for."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from differential import ours, record, same, theirs
from tools import PROFUSE, ROOT, drop_in, generate, run, tool

COMMANDS = ["merge", "show", "overlap", "order"]
MALFORMED = "malformed instrumentation profile data"
MISMATCH = "f: function basic block count change detected (counter mismatch)"


@pytest.fixture(autouse=True)
def inputs(in_scratch_directory):
    raw = generate("raw10", files=1)[0].read_bytes()
    texts = {
        "counts": record("f", 1, 4, 2) + record("idle", 2, 0),
        "longer": record("f", 1, 1, 1, 1),
        "marked": record("f", 1, 2**64 - 1, 0),
        "full": record("f", 1, 2**64 - 9),
        "wide": record("f", 1, 1, 1) + "$2\n1\n2\n",
        "fe": ":fe\n" + record("f", 1, 3),
        "ir": ":ir\n" + record("g", 1, 3),
        "repeated": ":ir\n" + record("g", 1, 3) + "1\n1\n1\n2\n8:5\n8:2\n",
        "nameless": ":ir\n" + record("g", 1, 3) + "1\n0\n1\n1\n:4\n",
        "kind": ":ir\n" + record("g", 1, 3) + "1\n9\n",
        "cut": "f\n1\n3\n4\n",
        "hash": "f\none\n1\n4\n",
        "count": record("f", 1, 4, "many"),
        "size": "f\n1\nsome\n4\n",
        "byte": record("f", 1, 4) + "$1\nff\n",
        "samples": "f:40:3\n 1: 40\n",
        "full-samples": f"f:{2**64 - 9}:3\n 1: 40\n",
        "line": "f:9:1\n 1: nine\n",
        "head": "f:9:1\n 1: 9\ng:nine:1\n",
        "probes": "f:9:1\n 1: 9\n !CFGChecksum: 1\n",
        "other-probes": "f:5:1\n 1: 5\n !CFGChecksum: 2\n",
        "remapping": "a b c\n",
        "empty": "",
    }
    binaries = {
        "short": raw[:40],
        "tail": raw + b"xyz",
        "future": raw[:8] + b"\x4d" + raw[9:],
        "ids": raw[:16] + b"\x07" + raw[17:],
        "noise": bytes(range(1, 10)),
    }
    for name, content in {**texts, **binaries}.items():
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    "command, status, phrase",
    [
        ("show short", 1, "error: short: invalid instrumentation profile data (file header is corrupt)"),
        ("show ids", 1, "error: ids: invalid instrumentation profile data (file header is corrupt)"),
        ("show tail", 1, f"error: tail: {MALFORMED}: not enough space for another header"),
        ("show future", 1, "error: future: raw profile version mismatch: Profile uses raw profile format version = 77"),
        ("merge -o out future", 1, "\nPLEASE update this tool"),
        ("show noise", 1, "error: noise: unrecognized instrumentation profile encoding format"),
        ("show noise", 1, "note: Perhaps you forgot to use the --sample or --memory option?"),
        ("show empty", 1, "error: empty: empty raw profile file"),
        ("order empty", 1, "error: empty: empty raw profile file"),
        ("show cut", 1, "error: cut: truncated profile data"),
        ("show hash", 1, f"error: hash: {MALFORMED}: function hash is not a valid integer"),
        ("show size", 1, f"error: size: {MALFORMED}: number of counters is not a valid integer"),
        ("show count", 1, f"error: count: {MALFORMED}: count is invalid"),
        ("show kind", 1, f"error: kind: {MALFORMED}: value kind is invalid"),
        ("merge -o out byte", 1, f"warning: byte: {MALFORMED}: bitmap byte is not a valid integer"),
        ("merge -o out nameless", 1, f"warning: nameless: {MALFORMED}: symbol name is empty"),
        ("merge -o out --failure-mode=all cut counts", 0, "warning: cut: truncated profile data"),
        ("merge -o out -j=1 fe ir", 1, "ir: Merge IR generated profile with Clang generated profile."),
        ("merge -o out -j=1 counts longer", 0, f"longer: {MISMATCH}"),
        ("merge -o out -j=1 counts longer", 0, "\nMake sure that all profile data"),
        ("merge -o out -j=1 counts marked", 0, f"marked: {MISMATCH}"),
        ("merge -o out -j=1 wide counts", 0, "counts: f: function bitmap size change detected (bitmap size mismatch)"),
        ("merge -o out -j=1 full full", 0, "full: f: counter overflow"),
        ("merge -o out repeated", 0, "warning: invalid profile created"),
        ("merge --sample -o out full-samples full-samples", 0, "full-samples: f: Counter overflow"),
        ("merge --sample -o out probes other-probes", 0, "Function hash mismatch"),
        ("merge --sample -o out line", 1, "line:2: Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*', found  1: nine"),
        ("merge --sample -o out --failure-mode=all line", 1, "line:2: Expected"),
        ("merge --sample -o out --failure-mode=all noise counts", 0, "warning: counts: Unrecognized sample profile"),
        ("show --sample head", 1, "head:3: Expected 'mangled_name:NUM:NUM', found g:nine:1"),
        ("show --sample counts", 1, "error: counts: Unrecognized sample profile encoding format"),
        ("merge --sample -o out --output-size-limit=1 samples", 1, "error: Too much profile data"),
        ("merge --sample --text --use-md5 samples", 0, "warning: -use-md5 is ignored. Specify -extbinary"),
        ("merge --sample --gcc -o out samples", 1, "Profile encoding format unsupported for writing operations"),
        ("merge --gcc -o out counts", 1, "error: unknown format is specified"),
        ("merge -o out", 1, "error: no input files specified. See "),
        ("merge -o out --weighted-input=0,counts", 1, "error: input weight must be a positive integer"),
        ("merge -o out -r remapping counts", 1, "error: remapping:1: unexpected line in remapping file"),
        ("merge -o nowhere/out counts", 1, "error: nowhere/out: No such file or directory"),
        ("merge --sample -o out empty", 1, "Unrecognized sample profile encoding format"),
        ("merge -o out --sparce counts", 1, "Unknown command line argument '--sparce'"),
        ("merge --supplement-instr-with-sample=samples counts", 1, "cannot write indexed profdata format to stdout"),
        ("merge --supplement-instr-with-sample=samples -o out ir ir", 1, "expect one input to be an instr profile"),
        ("", 1, "No subcommand specified!"),
        ("show", 1, "the positional argument '<profdata-file>' is required"),
        ("show counts -o counts", 1, "Input file name cannot be the same as the output file name!"),
        ("show --json counts", 1, "error: JSON output is not supported for instr profiles"),
        ("show --sample --show-format=yaml samples", 1, "error: YAML output is not supported for sample profiles"),
        ("show --sample --json --function=f samples", 1, "supported only when all functions are to be printed"),
        ("show --all-functions --function=f counts", 0, "warning: -function argument ignored"),
        ("show --sample --show-sec-info-only samples", 0, "warning: -show-sec-info-only is only supported for"),
    ],
)
def test_phrases(command, status, phrase):
    for program in (theirs, ours):
        assert phrase in program(*command.split(), status=status).stderr


def test_each_bad_input_has_a_line_straight_before_the_error():
    bad = ["short", "count", "cut", "hash", "tail", "size", "count", "byte", "kind", "count"]
    lines = ours("merge", "-o", "out", *bad, status=1).stderr.splitlines()
    assert [line.split(": ")[1:3] for line in lines[: len(bad)]] == [["warning", name] for name in bad]
    assert lines[len(bad)].startswith("profuse: error: no profile can be merged")


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_version_and_help(command):
    first_version = r"(LLVM version )?\d+\.\d+\.\d+"
    said = same(f"{command} --version", lambda text: re.search(first_version, text)[1])
    assert "LLVM version 22." in said and run(PROFUSE, "--version").stdout.decode() in said
    for option in ("-h", "-help", "--help-hidden"):
        said = same(f"{command} {option}", re.compile(r"(?m)^(?:OVERVIEW: LLVM profile data|USAGE:)").findall)
        assert "profuse" in said.splitlines()[0]


def test_a_numbered_link_gives_its_release():
    for release in range(13, 24):
        said = run(drop_in(f"llvm-profdata-{release}"), "--version").stdout.decode()
        assert said.startswith(f"LLVM version {release}.")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_in_upstreams_help_is_known(command):
    listing = theirs(command, "--help-list-hidden").stdout.decode()
    options = set(re.findall(r"(?m)^ {2,6}(--?[\w-]+)", listing)) - {"--memprof-random-hotness", "--help", "--version"}
    assert len(options) > 5
    # The error for the last word shows that all before it were taken.
    words = [f"{option}=1" for option in options if not option.startswith(("--help", "--memprof-random-hotness"))]
    assert "argument '--last'" in ours(command, *words, "--last", status=1).stderr


def test_the_list_of_library_options_is_upstreams():
    made = run(sys.executable, ROOT / "scripts/llvm_options.py", tool("llvm-profdata-22")).stdout.decode()
    assert made == (ROOT / "pipeline/cli/drop_in/llvm/library_options.inc").read_text()


@pytest.mark.parametrize(
    "command",
    [
        "merge --text --function= --no-function '' -f '' -r= counts",
        "merge --text --function=idle --function= --sparse= counts",
        "merge --text --profiled-binary= --debug-info= --binary-file= --supplement-instr-with-sample= counts",
        "merge --sample --text --prof-sym-list= samples",
        "merge --sample --text --extbinary --binary --text samples",
        "show --function= --debug-info= counts",
        "overlap --function= counts counts",
        "merge --text --color=false --max-debug-info-correlation-warnings 0 --disable-auto-upgrade-debug-info counts",
        "show --profile-isfs --fs-discriminator-pass=Base --write-prev-version --inline-threshold 9 counts",
        "show --sample --counts --value-cutoff=99 --showcs samples",
        "overlap --color --similarity-cutoff=9 counts counts",
        "order --profile-summary-cutoff-hot=9 --enable-name-compression=false counts",
    ],
)
def test_empty_values_and_options_that_do_nothing(command):
    assert same(command)


def test_a_file_may_be_named_as_help_is():
    Path("counts").rename("-h")
    assert "Total functions: 2" in same("show -- -h")


@pytest.mark.parametrize("command", ["merge -o= counts", "merge --text -j= counts", "show --topn= counts"])
def test_an_empty_number_or_output_is_refused(command):
    for program in (theirs, ours):
        assert not program(*shlex.split(command), status=1).stdout


@pytest.mark.parametrize("option, words", [("--function=", "needs a value"), ("--color", "unknown option")])
def test_profuse_itself_stays_strict(option, words):
    assert words in run(PROFUSE, "merge", option, "counts", status=1).stderr


@pytest.mark.parametrize(
    "command, words",
    [
        ("show --detailed-summary samples", "--detailed-summary is for LLVM instrumentation profiles"),
        ("show --json --value-cutoff=5 counts", "do not act on --json"),
        ("overlap --cs samples samples", "--cs is for"),
        ("overlap --similarity-cutoff=9 counts counts", "--similarity-cutoff is for"),
        ("merge --text --zero-counter-threshold=0.5 counts", "without --supplement-instr-with-sample"),
        ("merge --text --generate-merged-base-profiles samples", "without --convert-sample-profile-layout"),
    ],
)
def test_profuse_itself_warns_of_an_option_that_does_nothing(command, words):
    assert run(PROFUSE, *command.split()).stderr.count(words) == 1
