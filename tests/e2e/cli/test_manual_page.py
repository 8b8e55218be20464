"""The manual page is valid, and agrees with the program."""

import re

import pytest
from tools import BUILD, COMMANDS, PROFUSE, ROOT, options_in, run, tool

PAGE = BUILD / "scripts/package/profuse.1"


def sections():
    """The text under each heading, as a terminal shows it but for the overstriking."""
    text = re.sub(".\b", "", run(tool("mandoc"), "-T", "ascii", "-O", "width=1000", PAGE).stdout.decode())
    _, *parts = re.split(r"(?m)^([A-Z ]+)$", text)
    return dict(zip(parts[::2], parts[1::2]))


def test_it_passes_lint_and_has_the_usual_sections():
    assert run(tool("mandoc"), "-T", "lint", PAGE).stdout == b""
    headings = [heading for heading in sections() if not heading.startswith("OPTIONS")]
    assert headings == "NAME,SYNOPSIS,DESCRIPTION,ENVIRONMENT,FILES,EXIT STATUS,EXAMPLES,SEE ALSO".split(",")


@pytest.mark.parametrize("command", COMMANDS)
def test_it_has_the_options_and_the_examples_of_the_help(command):
    page, printed = sections(), run(PROFUSE, command, "--help-all").stdout.decode()
    section = re.sub(r"(?s)to the last merge:.*?\n\n", "", page[f"OPTIONS OF {command.upper()}"])
    described = re.findall(r"(?m)^ {7}(?:-., )?(--[\w-]+)", section)
    named = "".join(re.findall("described above:(.*)", section)).split()
    assert sorted(described + named) == sorted(options_in(printed))
    assert all(example in page["EXAMPLES"] for example in re.findall(r"(?m)^  (profuse .*)", printed))


def test_it_names_every_variable_of_profuses_own():
    source = "".join(path.read_text() for folder in ("stages", "pipeline") for path in (ROOT / folder).rglob("*.cc"))
    variables = set(re.findall(r'"(PROFUSE_[A-Z_]+)"', source))
    assert variables == set(re.findall(r"PROFUSE_\w+", sections()["ENVIRONMENT"])) != set()
