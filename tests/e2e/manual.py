"""Follows the manual as a reader would: its links, and its commands as they are printed, in one shell."""

import os
import re
from pathlib import Path

from tools import BUILD, ROOT, run, script

FENCED_BLOCK = re.compile(r"(?ms)^```.*?^```")
LINK = re.compile(r"\]\((.*?)\)")

# Tests install nothing. The packages that a page names must be among those that scripts/test has installed.
SUDO = '''[ "$1 $2 $3" = "apt-get install -y" ] && shift 3 &&
for package; do grep -qE " $package( |$)" "{}" || exit; done'''


def section_of(page, heading):
    """The text from a heading to the next one of any level."""
    return re.search(rf"(?ms)^#+ {re.escape(heading)}$(.*?)(?=^#+ |\Z)", (ROOT / page).read_text())[1]


def steps_in(text):
    """Pairs of commands and their output, which is None in a block of `sh`. In one of `console`, $ starts a command."""
    steps = []
    for language, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", text):
        steps += [(block, None)] if language == "sh" else re.findall(r"(?m)^\$ (.*\n)((?:(?!\$ ).*\n)*)", block)
    assert steps
    return steps


def matches(printed, shown):
    """Three dots stand for any lines, or within a line for any text."""
    lines = shown.splitlines(True)
    parts = (r"(?:.*\n)*?" if line == "...\n" else ".*".join(map(re.escape, line.split("..."))) for line in lines)
    return re.fullmatch("".join(parts), printed) is not None


def make_checkout():
    """Makes the working directory look like a checkout after scripts/run."""
    Path("build").mkdir()
    Path("build/release").symlink_to(BUILD)
    script("scripts", f'exec "{BUILD}/profuse" "$@"', "run")
    for name in ("example", "bazel"):
        Path("scripts", name).symlink_to(ROOT / "scripts" / name)


def follow(steps, *folders):
    """A command must fail if its output shows an error, and succeed otherwise. `folders` come first on the path."""
    sudo = script(".shims", SUDO.format(ROOT / "scripts/packages.txt"), "sudo")
    logs = [sudo.parent / f"{number}.log" for number in range(len(steps))]
    lines = []
    for (command, shown), log in zip(steps, logs):
        group = f"{{ {command}}} >'{log}' 2>&1"
        lines.append(f"if {group}; then exit 1; fi" if "error:" in (shown or "") else group)
    path = ":".join(map(str, [*folders, sudo.parent, "/usr/bin:/bin"]))
    environment = {"PATH": path, "TMPDIR": os.getcwd()}
    finished = run("bash", "-c", 'bash -ec "$0" && echo done; true', "\n".join(lines), env=environment)
    printed = [log.read_text() for log in logs if log.exists()]
    assert finished.stdout == b"done\n", f"{steps[len(printed) - 1][0]}{printed[-1]}"
    for (command, shown), output in zip(steps, printed):
        assert shown is None or matches(output, shown), f"{command}{output}"
    return "".join(printed)


def follow_examples(page):
    """Runs the first block of a page and all that show their output, after the set-up that the README gives."""
    text = (ROOT / page).read_text()
    blocks = FENCED_BLOCK.findall(text)
    assert text.index(blocks[0]) < text.index("\n## ")
    shown = [block for block in blocks[1:] if block.startswith("```console")]
    follow(steps_in("\n".join([section_of("README.md", "Manual"), blocks[0], *shown])))


def pages_in(top):
    return [*top.glob("*.md"), *top.glob("docs/*.md")]


def prose_of(page):
    return FENCED_BLOCK.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(top):
    links = [(page, link) for page in pages_in(top) for link in LINK.findall(prose_of(page))]
    assert len(links) > 100

    def resolves(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    return [(page.name, link) for page, link in links if not resolves(page, link)]
