"""profuse, and the real tools that make its inputs and judge its outputs."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from benchmark import corpora, instr_text

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"
BUILD = Path(os.environ.get("PROFUSE_BUILD", ROOT / "build/release"))
PROFUSE = BUILD / "profuse"
CLANG_RELEASES = (13, 14, 16, 19, 22, 23)
COMMANDS = ["merge", "collect", "show", "diff", "overlap", "order", "blame"]


def missing(name):
    """Skips the test, or fails it in CI."""
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def cached_tool(package, name):
    """A program of one of the compilers that scripts/test keeps in its cache."""
    return next((corpora.cache_directory().parent / "tools").glob(f"{package}/bin/{name}"), None) or missing(name)


def tool(name):
    return shutil.which(name) or cached_tool("*", name)


def public_samples(name):
    """A folder of other people's profiles. They are kept outside the checkout, and only CI must have them."""
    folder = Path(os.environ.get("PROFUSE_SAMPLES", ROOT.parent / "shared/samples")) / name
    return folder if folder.is_dir() else missing(f"the folder of public samples {folder}")


def run(*command, status=0, env=None, **options):
    """Returns the finished process, with standard error as text."""
    options.setdefault("timeout", 300)
    options.setdefault("stdout", subprocess.PIPE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    words = [str(word) for word in command]
    result = subprocess.run(words, stderr=subprocess.PIPE, env={**os.environ, **(env or {})}, **options)
    result.stderr = result.stderr.decode(errors="replace")
    assert result.returncode == status, result.stderr
    return result


def limited(kind, size):
    """Options for run() that set a resource limit."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def merge(*arguments, **options):
    return run(PROFUSE, "merge", *arguments, **options)


def options_in(help_text):
    return set(re.findall(r"(?m)^  (?:-. \[ )?(--[\w-]+)", help_text.split("\nThese act on")[0]))


def drop_in(name):
    return BUILD / "drop-in" / name


def script(directory, body, name="llvm-profdata"):
    Path(directory).mkdir(exist_ok=True)
    path = Path(directory, name).resolve()
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def search_path(*programs):
    """An environment in which only the directories of these programs are searched."""
    return {"PATH": ":".join(str(Path(program).parent) for program in programs)}


def refusal(*arguments, **options):
    """What a merge that must fail says."""
    result = merge(*arguments, status=1, **options)
    assert not result.stdout
    return result.stderr


def unprivileged():
    """A prefix for a command, since root is held to permissions only without its capabilities."""
    return [tool("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def report_of(*arguments, **options):
    result = merge("--report=report.json", "-o", "out", *arguments, **options)
    return json.loads(Path("report.json").read_text()), result.stderr


def generate(kind, directory="profiles", files=3, functions=50):
    run(BUILD / "profuse_generate", kind, directory, files, functions)
    return sorted(Path(directory).iterdir())


def compile_with(release, *arguments):
    return run(tool(f"clang-{release}"), *arguments)


def dump(program, name, *arguments):
    """Runs an instrumented program and returns its profile."""
    run(Path(program).resolve(), *arguments, env={"LLVM_PROFILE_FILE": name})
    return Path(name.replace("%c", ""))


def text_of(*arguments, release=22):
    return instr_text.text_of(*arguments, tool=tool(f"llvm-profdata-{release}"))


def canonical(text):
    """A text profile without the orders that llvm-profdata takes from its inputs': of traces, and of equal counts."""
    trace = rb"# Weight:\n.*\n.*\n"
    values = rb"(?m)(?:^.*:\d+\n)+"
    rest = re.sub(values, lambda found: b"".join(sorted(found[0].splitlines(True))), re.sub(trace, b"", text))
    return sorted(re.findall(trace, text)), rest


def profile_of(*arguments, release=22):
    return instr_text.parse(text_of(*arguments, release=release))


def build_id_of(binary):
    return run(tool("readelf"), "-n", binary).stdout.decode().split("Build ID: ")[1].split()[0]


def indexed_version(path):
    return int.from_bytes(Path(path).read_bytes()[8:12], "little")


def is_sanitized():
    return "PROFUSE_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()
