#!/usr/bin/env python3
"""Prints pipeline/cli/drop_in/llvm/library_options.inc: the options of LLVM's libraries, from llvm-profdata's help."""

import re
import subprocess
import sys
import textwrap

# The help leaves these out, although the tool takes them.
UNLISTED = ["profile-summary-cold-count=", "profile-summary-hot-count="]


def main(tool: str = "llvm-profdata-22") -> None:
    listing = subprocess.run([tool, "--help-list-hidden"], check=True, capture_output=True, text=True).stdout
    names = sorted({*re.findall(r"(?m)^ +--?([\w.+-]+=?)", listing), *UNLISTED})
    print("// Made by scripts/llvm_options.py.")
    for line in textwrap.wrap(" ".join(names), 150, break_long_words=False, break_on_hyphens=False):
        print(f'" {line} ",')


if __name__ == "__main__":
    main(*sys.argv[1:])
