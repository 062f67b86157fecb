"""A mark that is another whenever the scan may find something else."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def scan_edition() -> str:
    mark = hashlib.sha256(version("detect-secrets").encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        mark.update(path.read_bytes())
    return mark.hexdigest()[:16]
