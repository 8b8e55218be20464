"""Text profiles with temporal traces."""

import random
from pathlib import Path

from differential import record


def write_traces(path, seed, functions, traces):
    """Each run starts in much the same way, and then goes its own."""
    rng = random.Random(seed)
    names = [f"unit{i % 7}.c;f{i}" if i % 5 == 0 else f"f{i}" for i in range(functions)]
    text = f":ir\n:temporal_prof_traces\n{traces}\n{traces}\n"
    for _ in range(traces):
        calls = sorted(range(functions), key=lambda i: i * rng.random())[: rng.randrange(1, functions + 1)]
        text += f"{rng.randrange(1, 9)}\n{','.join(names[i] for i in calls + calls[:2])}\n"
    Path(path).write_text(text + "".join(record(name, 1, 1) for name in names))
