"""What profuse says about itself."""

import re
import shlex

import pytest
from tools import COMMANDS, PROFUSE, drop_in, options_in, run


def said(*words):
    return run(PROFUSE, *words).stdout.decode()


@pytest.mark.parametrize("command", [None, *COMMANDS])
def test_the_help_fits_one_screen_and_leads_on(command):
    words = [command] if command else []
    text = said(*words, "--help")
    lines = text.splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 80
    assert "\nExamples:\n  profuse " in text and "man profuse" in lines[-1]
    assert said(*words, "-h") == said("help", *words) == text


def test_the_help_names_every_command():
    assert re.findall(r"(?m)^  (\w+)  ", said("--help")) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_the_full_help_has_the_rest(command):
    short, full = said(command, "--help"), said(command, "--help-all")
    assert f"profuse {command} --help-all" in short and set() < options_in(short) < options_in(full)
    assert all(len(line) <= 80 and line == line.rstrip() for line in full.splitlines())


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_have_options_that_the_command_takes(command):
    examples = re.findall(r"(?m)^  profuse (.*?)(?: &&.*| -- .*)?$", said(command, "--help-all"))
    assert examples
    for example in examples:
        assert example.startswith(command) and said(*shlex.split(example), "--version").startswith("profuse ")


def test_the_help_of_llvm_profdata_has_every_option():
    ours = options_in(said("merge", "--help-all")) - {"--help-all"}
    assert ours <= options_in(run(drop_in("llvm-profdata"), "merge", "--help").stdout.decode())
