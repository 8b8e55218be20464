"""The source keeps the layout that docs/architecture.md describes."""

import os
import re

import pytest
from tools import ROOT

SHARED = {"formats": {"common", "partial", "elf"}, "stages": {"common", "read", "merge", "write", "inspect"}}
LAYERS = ["formats", "stages", "pipeline"]
MAY_NAME_FAMILIES = ("pipeline/families.cc", "pipeline/cli/drop_in/")


def sources(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cc")]
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


def includes(folders, opening):
    include = re.compile(rf'^\s*#\s*include\s*(?:{opening})([^">]*)', re.M)
    return [(path, header) for path, text in sources(*folders).items() for header in include.findall(text)]


def family_of(path):
    layer, folder, *rest = path.split("/")
    return folder if rest and layer in SHARED and folder not in SHARED[layer] else None


def may_include(path, header):
    layer, header_layer = path.split("/")[0], header.split("/")[0]
    if header_layer not in LAYERS[: LAYERS.index(layer) + 1] or header != os.path.normpath(header):
        return False
    if path.startswith(f"{layer}/common/") and header_layer == layer:
        return header.startswith(f"{layer}/common/")
    if header.startswith("pipeline/cli/"):
        return path.startswith("pipeline/cli/")
    if family_of(header) in (None, family_of(path)):
        return True
    return (family_of(path), family_of(header)) == ("instr", "memprof") or path.startswith(MAY_NAME_FAMILIES)


@pytest.mark.parametrize(
    "path, header",
    [
        ("formats/bolt/fdata.h", "stages/common/parallel.h"),
        ("formats/common/reader.h", "formats/elf/file.h"),
        ("formats/sample/text.h", "formats/instr/text.h"),
        ("stages/common/file.h", "stages/read/buffer.h"),
        ("stages/inspect/inspection.cc", "formats/instr/versions.h"),
        ("stages/family.h", "stages/bolt/emit.h"),
        ("stages/memprof/emit.h", "stages/instr/emit.h"),
        ("stages/instr/emit.h", "pipeline/options.h"),
        ("pipeline/options.h", "stages/sample/emit.h"),
        ("pipeline/job.cc", "pipeline/cli/console.h"),
        ("pipeline/job.cc", "tests/support/files.h"),
        ("stages/family.h", "instr/emit.h"),
        ("stages/bolt/emit.h", "./../instr/emit.h"),
        ("stages/bolt/emit.h", "stages/bolt/../instr/emit.h"),
    ],
)
def test_the_rule_refuses(path, header):
    assert not may_include(path, header)


def test_includes_point_one_way():
    own = includes(LAYERS, r'"|<(?=(?:\.+|formats|stages|pipeline|tests|bench)/)')
    assert len(own) > 500
    assert [(path, header) for path, header in own if not may_include(path, header)] == []


def test_formats_know_no_threads_options_or_terminal():
    libraries = includes(["formats"], "<")
    assert len(libraries) > 50
    banned = re.compile(r"(oneapi|tbb)/|boost/program_options|(thread|future|iostream)$")
    assert [(path, header) for path, header in libraries if banned.match(header)] == []


def test_the_pipeline_names_no_family():
    families = {family_of(path) for path in sources("stages")} - {None}
    assert {"instr", "bolt"} <= families
    # A family's name may be an ordinary word, so only its namespace is a sure sign. These words are never ordinary.
    words = "instr|instrumentation|bolt|memprof|sample|autofdo|afdo|tracefile"
    names = re.compile(rf"\b(?:{'|'.join(families)})::|\b(?:{words})s?\b", re.I)
    named = {path: names.findall(text) for path, text in sources("pipeline").items()}
    assert {path: words for path, words in named.items() if words and not path.startswith(MAY_NAME_FAMILIES)} == {}


@pytest.mark.parametrize("layer", ["formats", "stages"])
def test_the_tests_mirror_the_folders(layer):
    folders = {path.rpartition("/")[0] for path in sources(layer)} - {layer}
    tested = {path.removeprefix("tests/").rpartition("/")[0] for path in sources(f"tests/{layer}") if "_test." in path}
    assert tested - {layer} == folders
