"""Score the rules on labelled samples."""

import argparse
from pathlib import Path

from bench.accuracy import pairs, real, topics

# Each gets the command's options, and prints its own figures.
SECTIONS = {
    "real": real.report,
    "topics": topics.report,
    "pairs": pairs.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="holds real/, real-labels.jsonl and pairs.jsonl")
    parser.add_argument("--only", choices=SECTIONS, action="append", help="just this section")
    parser.add_argument("--part", choices=["tuning", "held-out"], help="just this part")
    parser.add_argument("--models", action="store_true", help="with the small local models")
    parser.add_argument("--list", action="store_true", help="name each miss and false alarm")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}")
    for name in options.only or SECTIONS:
        SECTIONS[name](options)


if __name__ == "__main__":
    main()
