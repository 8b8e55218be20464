"""The peer for trees of .gcda files."""

from pathlib import Path

from .measure import Command, contents_of

# gcov-tool takes two trees, so users write this loop.
_CHAIN = """out=$1 sum=$2; shift 2
for tree; do gcov-tool-12 merge -o "$out" "$sum" "$tree" || exit; sum=$out; done"""


def chain(inputs: list[Path], output: Path, _threads: int) -> Command:
    return ["sh", "-c", _CHAIN, "sh", output, *inputs]


def differences(ours: Path, theirs: Path) -> list[str]:
    """For coverage, whose trees all have every file, gcov-tool too gives the bytes that the runtime would."""
    mine, other = contents_of(ours), contents_of(theirs)
    paths = sorted(mine.keys() | other.keys())
    return [f"{path} differs" for path in paths if mine.get(path) != other.get(path)] if paths else ["no files"]
