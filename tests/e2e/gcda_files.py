"""Writes small .gcda files of GCC 12, and reads those of GCC 9 and later, with none of the product's code."""

import struct
from pathlib import Path

from stores import files_in

ARCS, TOPN, INDIRECT_CALL, IOR, TIME_PROFILER = 0, 3, 4, 6, 7


def gcda(*arcs, runs=1, stamp=7, cfg=3, others=()):
    """A file with one function. `others` are its further records, as kinds and counters. Without runs, no summary."""
    data = struct.pack("<4I", 0x67636461, 0x4232322A, stamp, 99)
    data += struct.pack("<4I", 0xA1000000, 8, runs, runs) if runs is not None else b""
    data += struct.pack("<5I", 0x01000000, 12, 1, 2, cfg)
    for kind, counters in [(ARCS, arcs), *others]:
        data += struct.pack(f"<2I{len(counters)}q", 0x01A10000 + (kind << 17), 8 * len(counters), *counters)
    return data + bytes(4)


def stream(*entries):
    """From pairs of a path and a count."""
    names = (path.encode() + b"\0" for path, _ in entries)
    files = (gcda(count, runs=None) for _, count in entries)
    return b"".join(b"nfcg*22B" + struct.pack("<I", len(name)) + name + file for name, file in zip(names, files))


def read(data):
    """Gives the summary's words, and the counters by the function's ident and their kind."""
    has_checksum = data[4:8][::-1] >= b"B2"
    offset, unit = (16, 1) if has_checksum else (12, 4)
    summary, records = None, {}
    while tag := struct.unpack_from("<I", data, offset)[0]:
        size = unit * struct.unpack_from("<i", data, offset + 4)[0]
        body = data[offset + 8 : offset + 8 + size] if size > 0 else bytes(-size)
        offset += 8 + max(size, 0)
        if tag == 0x01000000:
            ident = body[:4]
        elif tag >= 0xA1000000:
            summary = struct.unpack(f"<{size // 4}I", body)
        else:
            records[ident, (tag - 0x01A10000) >> 17] = list(struct.unpack(f"<{len(body) // 8}q", body))
    return summary, records


def sites_in(counters):
    """From GCC 11: each site's total, and its counts by value."""
    while counters:
        total, size, *counters = counters
        pairs, counters = counters[: 2 * size], counters[2 * size :]
        yield total, dict(zip(pairs[::2], pairs[1::2]))


def tree(root):
    return {name: content for name, content in files_in(root).items() if name.endswith(".gcda")}


def arcs_in(root):
    """The first arc of each file."""
    assert Path(root).is_dir()
    return {name: next(iter(read(content)[1].values()))[0] for name, content in tree(root).items()}
