"""Small tracefiles, and what profuse says of them."""

import json
from pathlib import Path

from tools import BUILD, PROFUSE, run

LCOV = BUILD / "drop-in-lcov/lcov"


def section(records, path="a.c"):
    """Between the records, a semicolon stands for a newline."""
    return "".join(f"{line}\n" for line in [f"SF:{path}", *filter(None, records.split(";")), "end_of_record"])


def write(name, *sections):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(sections))
    return Path(name)


def data_of(tracefile):
    """The lines that hold data, joined by semicolons."""
    kept = (b"SF:", b"VER:", b"FN:", b"FNDA:", b"BRDA:", b"MCDC:", b"DA:", b"TN:")
    return b";".join(line for line in tracefile.splitlines() if line.startswith(kept) and line != b"TN:").decode()


def totals_of(path):
    """Hit and found, for lines, functions and branches."""
    coverage = json.loads(run(PROFUSE, "show", "--json", path).stdout)["coverage"]
    return [(coverage[kind]["hit"], coverage[kind]["found"]) for kind in ("lines", "functions", "branches")]
