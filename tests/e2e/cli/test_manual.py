"""The manual's examples run, its links resolve, and it names every option and diagnostic."""

import re
import shutil
from pathlib import Path

import pytest
from manual import LINK, broken_links, follow, follow_examples, make_checkout, pages_in, section_of, steps_in
from tools import BUILD, COMMANDS, PROFUSE, ROOT, generate, options_in, run, tool

PHRASES = "pipeline/cli/drop_in/llvm/phrases.cc"
# The examples of the first three need clang, and have slower tests. Those of the others build and install.
NOT_RUN_HERE = {"tutorial", "memprof", "nightly", "installing", "performance"}


def test_the_readme():
    make_checkout()
    follow(steps_in(section_of("README.md", "Try it"))[1:])


@pytest.mark.parametrize("page", sorted({page.stem for page in (ROOT / "docs").glob("*.md")} - NOT_RUN_HERE))
def test_a_page_opens_with_an_example_that_works(page):
    if page == "gcda":
        tool("gcov")
    make_checkout()
    follow_examples(f"docs/{page}.md")


def test_every_link_resolves():
    assert broken_links(ROOT) == []


def test_every_page_is_in_the_readme():
    linked = LINK.findall(section_of("README.md", "Manual"))
    assert {str(page.relative_to(ROOT)) for page in pages_in(ROOT)} - set(linked) == {"README.md"}


def test_every_file_that_the_manual_names_exists():
    text = "".join(page.read_text() for page in pages_in(ROOT))
    named = set(re.findall(r"`((?:formats|stages|pipeline|bench|tests|scripts)/[a-z_/.0-9]+)`", text))
    assert len(named) > 40 and [path for path in named if not (ROOT / path).exists()] == []


def test_the_unattended_merge():
    for path in generate("raw10", files=120, functions=5):
        path.rename(f"{path}.profraw")
    shutil.copy("profiles/0000.profraw", "profiles/notes")
    Path("profiles/killed.profraw").touch()
    follow(steps_in((ROOT / "docs/unattended.md").read_text())[:1], BUILD)
    assert Path("app.profdata").exists() and "killed.profraw" in Path("report.json").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(command):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    options = options_in(run(PROFUSE, command, "--help-all").stdout.decode())
    assert len(options) > 5
    assert [option for option in options if option not in ("--help", "--version") and f"`{option}" not in manual] == []


def diagnostics():
    """The id and the hint of each that the source defines."""
    sources = [path for folder in ("formats", "stages", "pipeline") for path in (ROOT / folder).rglob("*.[ch]*")]
    found = re.findall(r'Diagnostic \w+\{\s*"([^"]+)"(.*?)\};', "".join(path.read_text() for path in sources), re.S)
    return [(name, "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', rest))) for name, rest in found]


def test_a_hint_quotes_the_options_of_other_programs():
    """Otherwise its clause would be left out, as naming an option that the command lacks."""
    ours = "".join(run(PROFUSE, command, "--help-all").stdout.decode() for command in COMMANDS)
    for name, hint in diagnostics():
        for option in re.findall(r"(?:^| )(--?[a-zA-Z][\w-]*)", re.sub("`.*?`", "", hint)):
            assert re.search(rf"^  (-. \[ )?{option} ", ours, re.M), name


def test_the_manual_lists_every_diagnostic_once():
    defined = [name for name, _ in diagnostics()]
    listed = re.findall(r"^\| `([a-z0-9-]+)` \|", (ROOT / "docs/diagnostics.md").read_text(), re.M)
    assert len(set(defined)) == len(defined) > 100 and sorted(listed) == sorted(defined)


def test_every_phrase_of_llvm_profdata_is_for_a_diagnostic():
    named = re.findall(r'(?m)^    \{"([\w-]+)", (?:counts|samples|both),', (ROOT / PHRASES).read_text())
    assert len(named) > 50 and set(named) <= {name for name, _ in diagnostics()}
