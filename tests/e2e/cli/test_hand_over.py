"""The drop-in hands what it cannot do to the real llvm-profdata, for which a script stands here."""

import shutil
from pathlib import Path

import pytest
from differential import ours, record
from tools import PROFUSE, drop_in, run, script, search_path

REAL = 'if [ "$2" = --version ]; then echo LLVM version 31.0.0; else echo "$0"; printf "<%s>" "$@"; exit 7; fi'


@pytest.fixture
def both():
    Path("in").write_text(record("f", 1, 3))
    Path("mach-o").write_bytes(b"\xcf\xfa\xed\xfe" + bytes(60))
    Path("app.exe").write_bytes(b"MZ" + bytes(60))
    Path("app.dSYM/Contents/Resources/DWARF").mkdir(parents=True)
    return search_path(drop_in("llvm-profdata"), script("real", REAL))


@pytest.mark.parametrize(
    "command, name",
    [
        ("merge --from-a-later-release=1 -o out in", "--from-a-later-release"),
        ("show in --from-a-later-release", "--from-a-later-release"),
        ("prune in", "prune"),
        ("merge --memprof-version=9 -o out in", "--memprof-version"),
        ("show --show-format=csv in", "csv"),
        ("merge --memprof-random-hotness -o out in", "--memprof-random-hotness"),
        ("merge --compbinary -o out in", "--compbinary"),
        ("merge --binary-file=mach-o -o out in", "Mach-O"),
        ("merge --debug-info app.dSYM -o out in", "Mach-O"),
        ("show --debug-info=app.exe", "COFF"),
    ],
)
def test_what_is_unknown_is_handed_over_or_refused_by_name(both, command, name):
    handed = ours(*command.split(), "a b", env=both, status=7)
    assert handed.stdout.decode().endswith("".join(f"<{word}>" for word in [*command.split(), "a b"]))
    (note,) = handed.stderr.splitlines()
    assert note.startswith(f"profuse: note: handing over to {Path.cwd()}/real/llvm-profdata: ") and name in note
    assert name in ours(*command.split(), status=1).stderr and not Path("out").exists()


@pytest.mark.parametrize(
    "command, status",
    [("merge --text in", 0), ("show in", 0), ("merge absent", 1), ("merge -o= in", 1), ("show mach-o", 1), ("", 1)],
)
def test_what_profuse_can_do_or_judge_stays_with_it(both, command, status):
    result = ours(*command.split(), env=both, status=status)
    assert b"real/" not in result.stdout and "handing" not in result.stderr


def test_response_files_are_passed_on_unless_they_are_used_up(both):
    Path("words").write_text("--later 'a b'")
    assert ours("merge", "@words", env=both, status=7).stdout.endswith(b"<merge><@words>")
    piped = ours("merge", "@/dev/stdin", input=b"--later 'a b'", env=both, status=7)
    assert piped.stdout.endswith(b"<merge><--later><a b>")


def test_the_tool_has_the_same_name_and_comes_later_on_the_path():
    earlier, later = (script(directory, REAL, "llvm-profdata-19") for directory in ("earlier", "later"))
    program = drop_in("llvm-profdata-19")
    env = search_path(earlier, program, script("unnumbered", REAL), later)
    assert run(program, "prune", env=env, status=7).stdout.decode().startswith(f"{later}\n")
    # A variable such as LLVM_PROFDATA names the drop-in, which is then not on the path.
    assert run(program, "prune", env=search_path(earlier, later), status=7).stdout.decode().startswith(f"{earlier}\n")


def test_no_copy_or_wrapper_makes_a_loop():
    program = drop_in("llvm-profdata")
    Path("copy").mkdir()
    copy = Path(shutil.copy(PROFUSE, "copy/llvm-profdata")).resolve()
    wrapper = script("wrapper", f'exec {program} "$@"')
    said = ours("prune", env=search_path(program, copy, program, wrapper), status=1).stderr
    assert "Unknown subcommand" in said and "handing" not in said
    assert b"real/" in ours("prune", env=search_path(program, copy, wrapper, script("real", REAL)), status=7).stdout

    disguised = script("disguised", f'[ "$2" = --version ] && echo LLVM version 22.0.0 || exec {program} "$@"')
    said = ours("prune", env=search_path(program, disguised), status=1).stderr
    assert said.count("handing over") == 1 and "Unknown subcommand" in said


def test_profuse_itself_never_hands_over(both):
    assert "unknown option" in run(PROFUSE, "merge", "--later", "in", env=both, status=1).stderr
