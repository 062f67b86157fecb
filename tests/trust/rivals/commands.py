"""Runs one command for each line of input, since starting Python takes longer than any does."""

import json
import sys

from recollate.cli.main import main

if __name__ == "__main__":
    for line in sys.stdin:
        try:
            main([*json.loads(line), "--json"])
        except SystemExit as ending:
            if ending.code not in (0, 1):
                raise
        sys.stdout.flush()
