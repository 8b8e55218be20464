"""The source keeps the layout that docs/architecture.md describes."""

import re

import pytest
from tools import ROOT

SHARED = {"formats": {"common", "partial", "elf"}, "stages": {"common", "read", "merge", "write", "inspect"}}
LAYERS = ["formats", "stages", "pipeline"]
MAY_NAME_FAMILIES = ("pipeline/families.cc", "pipeline/cli/drop_in/")


def sources(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cc")]
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


def family_of(path):
    layer, folder, *rest = path.split("/")
    return folder if rest and layer in SHARED and folder not in SHARED[layer] else None


def may_include(path, header):
    layer, header_layer = path.split("/")[0], header.split("/")[0]
    if header_layer not in LAYERS[: LAYERS.index(layer) + 1]:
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
    ],
)
def test_the_rule_refuses(path, header):
    assert not may_include(path, header)


def test_includes_point_one_way():
    include = re.compile(r'^\s*#\s*include\s*["<]((?:\.\.|formats|stages|pipeline|tests|bench)/.*)[">]', re.M)
    includes = [(path, header) for path, text in sources(*LAYERS).items() for header in include.findall(text)]
    assert len(includes) > 500
    assert [(path, header) for path, header in includes if not may_include(path, header)] == []


def test_the_pipeline_names_no_family():
    families = {family_of(path) for path in sources("stages")} - {None}
    assert {"instr", "bolt"} <= families
    names = re.compile(rf"\b({'|'.join(families)}|instrumentation|autofdo|afdo)s?\b", re.I)
    named = {path: names.findall(text) for path, text in sources("pipeline").items()}
    assert {path: words for path, words in named.items() if words and not path.startswith(MAY_NAME_FAMILIES)} == {}


@pytest.mark.parametrize("layer", ["formats", "stages"])
def test_the_tests_mirror_the_folders(layer):
    folders = {path.rpartition("/")[0] for path in sources(layer)} - {layer}
    tested = {path.removeprefix("tests/").rpartition("/")[0] for path in sources(f"tests/{layer}") if "_test." in path}
    assert tested - {layer} == folders
