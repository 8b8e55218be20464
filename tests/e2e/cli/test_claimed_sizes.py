"""A size that a file claims costs no memory until the bytes for it have been produced."""

import json
import struct
from pathlib import Path

import pytest
from tools import is_sanitized, merge


def uleb128(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + uleb128(number >> 7)


@pytest.mark.parametrize("limit, kind", [("200M", "contents-too-large"), ("4G", "damaged-file")])
def test_names_that_claim_a_gigabyte(limit, kind):
    if is_sanitized():
        pytest.skip("a sanitizer's own memory would be measured")
    names = uleb128(10**9) + uleb128(10**6) + bytes(10**6)
    header = struct.pack("<8Q", 0xFF6C70726F667281, 4, 1, 1, len(names), 0, 0, 1)
    Path("bad").write_bytes(header + struct.pack("<40xI4xQ", 1, 1) + names)
    Path("good").write_text("f\n1\n1\n1\n")
    merge(f"--max-memory={limit}", "--max-skipped=1", "--report=report", "bad", "good")
    report = json.loads(Path("report").read_text())
    assert [group["id"] for group in report["warnings"]] == [kind] and report["peak_memory"] < 200 << 20
