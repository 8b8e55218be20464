"""Reads an instrumentation profile by way of llvm-profdata, which makes it a judge independent of profuse."""

import subprocess
from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path

PROFDATA = "llvm-profdata-22"
MAX_VALUES = 255  # that a site can hold


@dataclass
class Function:
    counts: list[int]
    bitmap: list[int] = field(default_factory=list)
    # By kind and site. Equal values are added, so unknown targets are one entry however they were written.
    sites: dict[tuple[int, int], Counter[str]] = field(default_factory=dict)


@dataclass
class Profile:
    flags: list[str]
    functions: dict[tuple[str, int], Function]  # by name and hash

    def __getitem__(self, name: str) -> Function:
        (function,) = (function for key, function in self.functions.items() if key[0] == name)
        return function


def text_of(*arguments: str | Path, tool: str | Path = PROFDATA) -> str:
    command = [tool, "merge", "--text", "-o", "-", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="latin-1").stdout


def _read_function(lines: deque[str]) -> Function:
    def numbers(count: int) -> list[int]:
        return [int(lines.popleft(), 0) for _ in range(count)]

    function = Function(numbers(int(lines.popleft())))
    if lines and lines[0].startswith("$"):
        function.bitmap = numbers(int(lines.popleft()[1:]))
    for _ in range(int(lines.popleft()) if lines and lines[0].isdigit() else 0):
        kind, sites = numbers(2)
        for index in range(sites):
            site = function.sites[kind, index] = Counter()
            for _ in range(int(lines.popleft())):
                value, count = lines.popleft().rsplit(":", 1)
                site[value] += int(count)
    return function


def parse(text: str) -> Profile:
    profile = Profile([], {})
    lines = deque(line for line in text.split("\n") if line and not line.startswith("#"))
    while lines and lines[0].startswith(":"):
        profile.flags.append(lines.popleft())
    while lines:
        key = lines.popleft(), int(lines.popleft())
        profile.functions[key] = _read_function(lines)
    return profile


def _site_agrees(ours: Counter[str], theirs: Counter[str]) -> bool:
    """llvm-profdata cuts a full site after every input, so there its counts are only lower bounds."""
    if len(ours) < MAX_VALUES:
        return ours == theirs
    coldest = min(ours.values())
    return ours.total() >= theirs.total() and all(count <= ours.get(value, coldest) for value, count in theirs.items())


def differences(ours: Profile, theirs: Profile) -> list[str]:
    """What differs, other than the order of values and what a site with too many of them keeps."""
    if ours.flags != theirs.flags:
        return [f"the flags are {ours.flags}, not {theirs.flags}"]
    found = [f"{name} is on one side only" for name, _ in ours.functions.keys() ^ theirs.functions.keys()]
    for key in ours.functions.keys() & theirs.functions.keys():
        mine, other = ours.functions[key], theirs.functions[key]
        if (mine.counts, mine.bitmap, mine.sites.keys()) != (other.counts, other.bitmap, other.sites.keys()):
            found.append(f"{key[0]} has other counts")
        elif not all(_site_agrees(site, other.sites[where]) for where, site in mine.sites.items()):
            found.append(f"{key[0]} has other values")
    return sorted(found)


def text_differences(ours: str, theirs: str) -> list[str]:
    """Parses only the functions whose texts differ, since a large program has millions."""
    mine, peers = (text.split("\n\n") for text in (ours, theirs))
    same = set(mine[1:]).intersection(peers[1:])
    return differences(*(parse("\n\n".join(each for each in parts if each not in same)) for parts in (mine, peers)))
