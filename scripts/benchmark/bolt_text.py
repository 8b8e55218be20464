"""Compares BOLT profiles by their counts."""

import re
from collections import Counter
from pathlib import Path


def sorted_lines(path: Path) -> list[bytes]:
    return sorted(path.read_bytes().splitlines())


def yaml_counts(path: Path) -> Counter[tuple[object, ...]]:
    """Every count of a YAML profile as its writers spell it, under (function, ..., key). Zeros are left out."""
    counts: Counter[tuple[object, ...]] = Counter()
    function = ""
    block: int | None = None
    body = path.read_text().split("\nfunctions:")[1].split("\npseudo_probe_desc:")[0]
    for item in re.split(r"\n *(?:- )?(?=[\w-]+: )(?![^{]*\})", body):
        if item.startswith(("calls:", "succ:")):
            for edge in re.findall(r"\{([^}]*)\}", item):
                fields = dict(re.findall(r"(\w+):\s+(\w+)", edge))
                key = tuple(int(fields.get(name, "0"), 0) for name in ("off", "fid", "disc", "bid"))
                for name in ("cnt", "mis"):
                    counts[function, block, item[:4], key, name] += int(fields.get(name, "0"))
            continue
        name, _, value = (part.strip() for part in item.partition(":"))
        if name == "name":
            function, block = value.strip("'"), None
        elif name == "bid":
            block = int(value)
        elif name in ("exec", "extern", "events"):
            counts[function, block, name] += int(value.split()[0])
    return +counts


def yaml_differences(ours: Path, theirs: Path) -> list[str]:
    """merge-fdata loses calls and external entries, so ours may be higher there; all else must be equal."""
    mine, peers = yaml_counts(ours), yaml_counts(theirs)
    return [
        f"{key}: {mine[key]} against {peers[key]}"
        for key in mine.keys() | peers.keys()
        if (mine[key] < peers[key] if key[2] in ("call", "extern") else mine[key] != peers[key])
    ]
