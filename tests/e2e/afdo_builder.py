"""Writes AutoFDO profiles from the counts that benchmark.afdo reads, with none of profuse's code."""

import struct
from pathlib import Path

from benchmark.afdo import is_target


def write(path, version, counts, word_strings=None, working_set=((0, 0),) * 128):
    is_third = version == 3
    unit = 4 if word_strings or version not in (2, 3) else 1
    symbols = ["", *sorted({part for key in counts for part in key[::2]})]
    files = sorted({symbol.split("@")[1] for symbol in symbols if "@" in symbol})

    def string(text):
        size = len(text) // unit + 1
        return struct.pack("<I", size) + text.encode().ljust(size * unit, b"\0")

    def name(symbol):
        text, _, file = symbol.partition("@")
        return string(text) + (struct.pack("<i", files.index(file) if file else -1) if is_third else b"")

    def body(prefix):
        mine = [key for key in counts if key[: len(prefix)] == prefix and isinstance(key[len(prefix)], tuple)]
        positions = [key for key in mine if len(key) == len(prefix) + 1]
        callees = dict.fromkeys(key[: len(prefix) + 2] for key in mine if len(key) > len(prefix) + 2)
        out = struct.pack("<III", symbols.index(prefix[-1]), len(positions), len(callees))
        for position in positions:
            targets = [key for key in mine if is_target(key) and key[:-1] == position]
            out += struct.pack("<HHIQ", *position[-1][::-1], len(targets), counts[position])
            out += b"".join(struct.pack("<IQQ", 7, symbols.index(key[-1]), counts[key]) for key in targets)
        return out + b"".join(struct.pack("<HH", *callee[-2][::-1]) + body(callee) for callee in callees)

    out = b"adcg" + struct.pack("<II", version, 0)
    if is_third:
        out += struct.pack("<I6Q", 0xA8000000, *[0] * 6)
    out += struct.pack("<II", 0xAA000000, 0)
    if is_third:
        out += struct.pack("<I", len(files)) + b"".join(map(string, files))
    out += struct.pack("<I", len(symbols)) + b"".join(map(name, symbols))
    functions = dict.fromkeys(key[0] for key in counts)
    out += struct.pack("<III", 0xAC000000, 0, len(functions))
    for function in functions:
        for field in ("head", "timestamp")[: 1 + is_third]:
            out += struct.pack("<Q", counts.get((function, field), 0))
        out += body((function,))
    out += struct.pack("<5I", 0xAE000000, 0, 0, 0xAF000000, 384)
    Path(path).write_bytes(out + b"".join(struct.pack("<IQ", *bucket) for bucket in working_set))
    return Path(path)
