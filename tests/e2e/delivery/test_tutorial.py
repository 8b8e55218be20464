"""The tutorial and its recipes work as they are printed."""

import re
import shlex
from pathlib import Path

import pytest
from bazel_tests import COVERAGE, set_up_tests
from manual import follow, follow_examples, make_checkout, section_of, steps_in
from tools import ROOT, cached_tool, script, tool

PAGE = "docs/tutorial.md"
TUTORIAL, RECIPES = (ROOT / PAGE).read_text().split("\n## Recipes\n")
SET_UP = steps_in(section_of(PAGE, "Set up"))


@pytest.fixture(autouse=True)
def checkout(in_scratch_directory):
    for name in ("clang-19", "llvm-cov-19"):
        tool(name)
    make_checkout()


def test_the_tutorial():
    follow(steps_in(TUTORIAL))


def test_the_example_of_heap_profiles():
    follow_examples("docs/memprof.md")


@pytest.mark.parametrize("recipe", [name for name in re.findall("(?m)^### (.*)", RECIPES) if "Bazel" not in name])
def test_a_recipe(recipe, monkeypatch):
    text = section_of(PAGE, recipe)
    for name in re.findall(r"\$ (llvm-\S+)", text):
        tool(name)
    folders = []
    if "cargo" in text:
        folders.append(cached_tool("rust", "cargo").parent)
        monkeypatch.setenv("CARGO_HOME", str(Path("cargo").resolve()))
    follow(SET_UP + steps_in(text), *folders)


def test_the_recipe_for_bazel(tmp_path, monkeypatch):
    program = cached_tool("bazel", "bazel")
    Path("workspace").mkdir()
    monkeypatch.chdir("workspace")
    Path("MODULE.bazel").touch()
    set_up_tests(tmp_path)
    Path("BUILD.bazel").write_text(re.sub(r'.*"failing".*', "", Path("BUILD.bazel").read_text()))
    with open(".bazelrc", "a") as settings:
        print("coverage", *COVERAGE[1:], file=settings)
    monkeypatch.chdir("..")
    java = f"JAVA_HOME={program.parents[1]}/lib/jvm"
    words = ["env", java, str(program), "--batch", f"--output_base={tmp_path}/base"]
    bazel = script("bin", f'exec {shlex.join(words)} "$@"', "bazel")
    steps = [*SET_UP, (f"cd '{tmp_path}/workspace'\n", None), *steps_in(section_of(PAGE, "Bazel coverage"))]
    assert re.search(r"Lines: +[1-9]", follow(steps, bazel.parent))
