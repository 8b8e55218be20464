"""Real shells, on a terminal, complete commands, options and their values."""

import os
import pty
import select
from pathlib import Path

import pytest
from tools import BUILD, COMMANDS, PROFUSE, ROOT, drop_in, merge, options_in, run, tool

SCRIPTS = ROOT / "scripts/package"

# In each shell, Ctrl-T prints the line between two marks and clears it.
SHELLS = {
    "bash": (
        ["--norc"],
        f"source {SCRIPTS}/completion.bash; "
        r"""bind -x '"\C-t": printf "<%s%s>%s" "<" "$READLINE_LINE" ">"; READLINE_LINE='""",
    ),
    "zsh": (
        ["-f"],
        f"mkdir .zsh; cp {SCRIPTS}/completion.zsh .zsh/_profuse; fpath+=($PWD/.zsh); autoload compinit; compinit -uD; "
        r"""show() { printf '<%s%s>%s' '<' $BUFFER '>'; BUFFER= }; zle -N show; bindkey -e '^T' show""",
    ),
}

COMPLETIONS = {
    "me": "merge ",
    "hel": "help ",
    "help bl": "help blame ",
    "merge --spa": "merge --sparse ",
    "merge -spa": "merge -sparse ",
    "merge --failure-m": "merge --failure-mode=",
    "diff --min-o": "diff --min-overlap=",
    "order --min-o": "order --min-o",
    "merge --failure-mode=w": "merge --failure-mode=warn ",
    "merge --failure-mode w": "merge --failure-mode warn ",
    "merge --correlate=d": "merge --correlate=debug-info ",
    "merge --kernel=p": "merge --kernel=portable ",
    "merge --sparse=f": "merge --sparse=false ",
    "merge --sparse a": r"merge --sparse a\ run.profraw ",
    "merge -o a": r"merge -o a\ run.profraw ",
    "merge -j=2 --report=a": r"merge -j=2 --report=a\ run.profraw ",
    "merge --weighted-input=3,sp": "merge --weighted-input=3,spool/",
    "merge --roots=a": r"merge --roots=a\ run.profraw ",
    "merge --roots=3,sp": "merge --roots=3,spool/",
    "merge -j a": "merge -j a",
    "merge -- --spa": "merge -- --spa",
    "collect --store=s": "collect --store=spool/",
    "collect --store=": "collect --store=spool/",
    "collect --store=x -- sha256s": "collect --store=x -- sha256sum ",
}


class Terminal:
    def __init__(self, *command):
        self.process, self.screen = pty.fork()
        if self.process == 0:
            os.execve(command[0], command, {"PATH": f"{BUILD}:/usr/bin:/bin", "TERM": "xterm", "HOME": os.getcwd()})

    def type(self, keys, until):
        os.write(self.screen, keys.encode())
        shown = b""
        while until not in shown:
            assert select.select([self.screen], [], [], 60)[0], shown
            shown += os.read(self.screen, 4096)
        return shown.decode()


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes(shell):
    Path("spool").mkdir()
    for name in ("a run.profraw", "script"):
        Path(name).touch()
    options, setup = SHELLS[shell]
    Path(".setup").write_text(setup)
    terminal = Terminal(tool(shell), *options, "-i")
    try:
        terminal.type("source ./.setup; echo $((6 * 7))!\n", until=b"42!")
        lines = {typed: terminal.type(f"profuse {typed}\t\x14", until=b">>") for typed in COMPLETIONS}
    finally:
        os.close(terminal.screen)
        os.waitpid(terminal.process, 0)
    assert {typed: line.split("<<profuse ")[1].split(">>")[0] for typed, line in lines.items()} == COMPLETIONS


def offered(*words):
    kind, *lines = run(PROFUSE, "__complete", *words).stdout.decode().splitlines()
    return [line.split("\t")[0] for line in lines] if kind == "words" else kind


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_offered_once(command):
    listed = options_in(run(PROFUSE, command, "--help-all").stdout.decode())
    assert sorted(word.rstrip("=") for word in offered(command, "--")) == sorted(listed)


def test_every_value_that_is_offered_is_taken():
    values = {word: offered("merge", word) for word in offered("merge", "--") if word.endswith("=")}
    choices = [option + value for option, found in values.items() if isinstance(found, list) for value in found]
    assert {"--memprof-version=4", "--llvm-version=23", "--gcov-version=407", "--discriminators=fold"} <= set(choices)
    for choice in choices:
        merge(choice, "--version")


def test_completing_reads_no_response_file_and_runs_nothing():
    assert offered("merge", "@missing", "-o", "out", "") == "files"
    assert offered("collect", "--store=store", "--", "touch", "made") == "command 4"
    assert list(Path().iterdir()) == []


def test_to_a_drop_in_the_word_that_asks_for_completion_is_a_file():
    Path("__complete").write_text("1 f 0 1 g 0 0 1\n")
    assert run(drop_in("merge-fdata"), "__complete").stdout == b"1 f 0 1 g 0 0 1\n"
