#!/usr/bin/env python3
"""Makes benchmark corpora, unless they are cached, and prints where their profiles are."""

import argparse

from benchmark import corpora


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=corpora.MAKERS, metavar="CORPUS", help="one of: %(choices)s")
    for name in parser.parse_args().names:
        print(corpora.files(name)[0].parent)


if __name__ == "__main__":
    main()
