"""Runs one command line under llvm-profdata 22 and under the drop-in, on seeded random profiles."""

import random
import shlex
from pathlib import Path

from tools import drop_in, run, tool

NAMES = ["main", "pump", "valve", "gauge", "drain", "tank.c;fill", "flush", "_Z4idlev", "mix", "seal", "vent", "heat"]
SAMPLED = [name.rpartition(";")[2] for name in NAMES]
SEEDS = range(6)


def ours(*arguments, **options):
    """With nothing on the path to hand over to."""
    options["env"] = {"PATH": "", **options.get("env", {})}
    return run(drop_in("llvm-profdata"), *arguments, **options)


def theirs(*arguments, **options):
    return run(tool("llvm-profdata-22"), *arguments, **options)


def same(command, view=lambda text: text):
    """Returns what both print."""
    mine, upstream = (program(*shlex.split(command)).stdout.decode() for program in (ours, theirs))
    assert view(mine) == view(upstream), command
    return mine


def same_output(command, *reading):
    """Returns what llvm-profdata prints of the file that each of the two writes."""
    texts = []
    for program in (ours, theirs):
        program(*shlex.split(command), "-o", "out")
        texts.append(theirs(*reading, "out").stdout.decode())
    assert texts[0] == texts[1], command
    return texts[0]


def record(name, function_hash, *counts):
    return "".join(f"{item}\n" for item in ["", name, function_hash, len(counts), *counts])


def count(rng):
    return rng.choice([0, rng.randrange(10), rng.randrange(10 ** rng.randrange(1, 8))])


def _sites(rng, shape):
    kinds = [(kind, sites) for kind in range(3) if (sites := shape.choice([0, 0, 1, 2]))]
    lines = [len(kinds)] if kinds else []
    for kind, sites in kinds:
        lines += [kind, sites]
        for _ in range(sites):
            values = rng.sample([NAMES, [1, 8, 16, 64], ["_ZTV1A", "_ZTV1B", "_ZTV1C"]][kind], rng.randrange(4))
            counts = sorted(rng.sample(range(1, 900), len(values)), reverse=True)
            lines += [len(values), *(f"{value}:{seen}" for value, seen in zip(values, counts))]
    return "".join(f"{line}\n" for line in lines)


def write_counts(path, seed, header=":ir\n", has_values=True):
    """Files of different seeds have most of their functions, and most of those functions' shapes, in common."""
    rng = random.Random(seed)
    text = header
    for name in rng.sample(NAMES, 10):
        shape = random.Random(f"{name} {rng.randrange(6) // 5}")
        text += record(name, 1 + rng.randrange(9) // 8, *(count(rng) for _ in range(shape.randrange(1, 14))))
        text += _sites(rng, shape) if has_values else ""
    Path(path).write_text(text)


def _body(rng, depth, deepest, discriminators):
    """Returns the lines and their total."""
    places = sorted({(rng.randrange(1, 5), rng.choice(discriminators)) for _ in range(rng.randrange(1, 7))})
    lines, total = [], 0
    for line, discriminator in places:
        start = f"{' ' * depth}{line}{f'.{discriminator}' if discriminator else ''}: "
        if depth < deepest and rng.random() < 0.3:
            for callee in rng.sample(SAMPLED[:6], rng.randrange(1, 3)):
                inner, inner_total = _body(rng, depth + 1, deepest, discriminators)
                lines += [f"{start}{callee}:{inner_total}", *inner]
                total += inner_total
        else:
            samples = count(rng)
            targets = "".join(f" {name}:{rng.randrange(3)}" for name in rng.sample(SAMPLED, rng.choice([0, 0, 1, 3])))
            lines.append(f"{start}{samples}{targets}")
            total += samples
    return lines, total


def write_samples(path, seed, has_contexts=False, has_probes=False, discriminators=(0, 0, 1)):
    """No two functions have the same total, since llvm-profdata orders some ties by its hash table."""
    rng = random.Random(seed)
    names = rng.sample(SAMPLED, 9)
    if has_contexts:
        paths = {tuple(rng.sample(SAMPLED[:4], rng.randrange(1, 4))) for _ in range(24)}
        names = [f"[{':1 @ '.join(path)}]" for path in sorted(paths)]
    text = ""
    for number, name in enumerate(names):
        lines, total = _body(rng, 1, 1 if has_contexts or has_probes else 3, discriminators)
        lines += [" !CFGChecksum: 7"] if has_probes else []
        lines += [f" !Attributes: {rng.randrange(1, 3)}"] if has_contexts and rng.random() < 0.3 else []
        total += (number - total) % 32 + 32 * (total == 0)
        text += "".join(f"{line}\n" for line in [f"{name}:{total}:{rng.choice([0, 3, 900])}", *lines])
    Path(path).write_text(text)
