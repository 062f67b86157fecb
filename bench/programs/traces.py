"""traces.py FOLDER: prints how many of the hexadecimal words on its input are in a file there."""

import sys
from pathlib import Path

if __name__ == "__main__":
    files = [path.read_bytes() for path in Path(sys.argv[1]).rglob("*") if path.is_file()]
    signs = map(bytes.fromhex, sys.stdin.read().split())
    print(sum(any(sign in data for data in files) for sign in signs))
