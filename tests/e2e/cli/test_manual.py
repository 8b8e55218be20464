"""The manual's examples run, and it names every option."""

import re
import shutil
from pathlib import Path

import pytest
from tools import BUILD, COMMANDS, PROFUSE, ROOT, generate, options_in, run

PHRASES = "pipeline/cli/drop_in/llvm/phrases.cc"


def examples(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)


def shell(script):
    return run("sh", "-ec", script, env={"PATH": f"{BUILD}:/usr/bin:/bin"}).stdout.decode()


def test_the_readme():
    Path("scripts").symlink_to(ROOT / "scripts")
    Path("build").mkdir()
    Path("build/release").symlink_to(BUILD)
    printed = shell(examples("README.md")[1])
    assert "Hottest functions:" in printed and "Overlap:" in printed


def test_the_unattended_merge():
    for path in generate("raw10", files=120, functions=5):
        path.rename(f"{path}.profraw")
    shutil.copy("profiles/0000.profraw", "profiles/notes")
    Path("profiles/killed.profraw").touch()
    shell(examples("docs/unattended.md")[0])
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
