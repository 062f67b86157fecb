"""Runs one command for each line of input, since starting Python takes longer than any does."""

import json
import sys
from contextlib import suppress

from recollate.cli.main import main

if __name__ == "__main__":
    for line in sys.stdin:
        with suppress(SystemExit):
            main([*json.loads(line), "--json"])
        sys.stdout.flush()
