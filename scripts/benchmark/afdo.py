"""Reads GCC's AutoFDO profiles, apart from profuse's own reader, so that outputs can be checked."""

import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

VERSION_407 = 0x3430372A

# A function is its name, or NAME@FILE. A path is a function, then (line, discriminator) and a callee for each
# inlined call, then "head", "timestamp", a position's (line, discriminator), or that and a target.
Key = tuple[object, ...]


@dataclass
class Profile:
    version: int = 0
    counts: dict[Key, int] = field(default_factory=dict)
    summary: list[int] = field(default_factory=list)
    cutoffs: list[tuple[int, ...]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    working_set: list[tuple[int, ...]] = field(default_factory=list)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        self.profile = Profile()

    def take(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += struct.calcsize("<" + layout)
        return values

    def expect(self, layout: str, value: int) -> tuple[int, ...]:
        first, *rest = self.take(layout)
        if first != value:
            raise ValueError(f"{first:#x} before offset {self.at:#x} should be {value:#x}")
        return tuple(rest)

    def string(self) -> str:
        size = self.take("I")[0] * (1 if self.profile.version in (2, 3) else 4)
        self.at += size
        return self.data[self.at - size : self.at].rstrip(b"\0").decode()

    def store(self, key: Key, count: int) -> None:
        if key in self.profile.counts:
            raise ValueError(f"{key} is written twice")
        self.profile.counts[key] = count

    def body(self, caller: Key) -> Key:
        name, positions, callees = self.take("III")
        path = (*caller, self.profile.names[name])
        for _ in range(positions):
            location, targets, count = self.take("IIQ")
            self.store((*path, divmod(location, 1 << 16)), count)
            for _ in range(targets):
                name, count = self.expect("IQQ", 7)
                self.store((*path, divmod(location, 1 << 16), self.profile.names[name]), count)
        for _ in range(callees):
            self.body((*path, divmod(self.take("I")[0], 1 << 16)))
        return path

    def read(self) -> Profile:
        profile = self.profile
        profile.version = self.expect("III", 0x67636461)[0]
        is_third = profile.version == 3
        if is_third:
            *profile.summary, cutoffs = self.expect("I6Q", 0xA8000000)
            profile.cutoffs = [self.take("IQQ") for _ in range(cutoffs)]
        self.expect("II", 0xAA000000)
        profile.files = [self.string() for _ in range(self.take("I")[0])] if is_third else []
        for _ in range(self.take("I")[0]):
            name, file = self.string(), self.take("i")[0] if is_third else -1
            profile.names.append(name if file < 0 else f"{name}@{profile.files[file]}")
        for _ in range(self.expect("III", 0xAC000000)[1]):
            head, timestamp = self.take("QQ") if is_third else (*self.take("Q"), 0)
            function = self.body(())
            self.store((*function, "head"), head)
            if timestamp:
                self.store((*function, "timestamp"), timestamp)
        self.expect("III", 0xAE000000)
        self.expect("II", 0xAF000000)
        profile.working_set = [self.take("IQ") for _ in range(128)]
        if self.at != len(self.data):
            raise ValueError("bytes follow the working set")
        return profile


def read(source: Path | bytes) -> Profile:
    return _Reader(source if isinstance(source, bytes) else source.read_bytes()).read()


def is_target(key: Key) -> bool:
    return len(key) % 2 == 1


def differences(ours: Path, theirs: Path) -> list[str]:
    """profile_merger keeps one input's count for a target, so ours may be higher there, and on some runs it drops
    the smallest functions. All else must be equal."""
    mine, peers = read(ours).counts, read(theirs).counts
    totals: Counter[object] = Counter()
    for key, count in mine.items():
        totals[key[0]] += count if isinstance(key[-1], tuple) else 0
    small = max(10, 5e-6 * totals.total())
    mine = {key: count for key, count in mine.items() if totals[key[0]] > small or (key[0], "head") in peers}
    return [
        f"{key}: {mine.get(key)} against {peers.get(key)}"
        for key in mine.keys() | peers.keys()
        if key not in mine
        or key not in peers
        or (mine[key] < peers[key] if is_target(key) else mine[key] != peers[key])
    ]
