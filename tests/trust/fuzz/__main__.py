"""python -m tests.trust.fuzz TARGET FOLDER [libFuzzer's flags]

A target is a module here with `SEEDS`, the `WORDS` that mutations insert, and `check(data)`.
It runs in FOLDER, where an input that fails is saved.
"""

import os
import re
import sys
from importlib import import_module
from pathlib import Path

import atheris

_HANG_SECONDS = 120
_APP = Path(__file__).parents[3] / "app"
_PARSERS = re.compile(
    r"recollate\.(files|connect|agents\.loading|store\.search_words"
    r"|transfer\.(readers|archive|exported))"
)


def _left_alone():
    """Instrumenting a module is slow, so only the parsers guide the fuzzer."""
    names = (".".join(path.relative_to(_APP).with_suffix("").parts) for path in _APP.rglob("*.py"))
    return [name for name in names if not _PARSERS.match(name)]


def main(name, folder, *flags):
    folder = Path(folder).resolve()
    os.environ.update(HOME=str(folder / "home"), RECOLLATE_HOME=str(folder / "data"))
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    with atheris.instrument_imports(["recollate"], _left_alone(), enable_loader_override=False):
        target = import_module(f"{__package__}.{name}")
    for number, seed in enumerate(target.SEEDS):
        (corpus / str(number)).write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    words = (word if isinstance(word, bytes) else word.encode() for word in target.WORDS)
    Path("words").write_text(
        "".join('"\\x' + w.hex(" ").replace(" ", "\\x") + '"\n' for w in words)
    )

    def check(data):
        try:
            target.check(data)
        except Exception as error:
            error.args = (*error.args, f"on {data!r}")
            raise

    usual = [
        "-dict=words",
        "-max_len=512",
        "-len_control=0",
        "-reload=0",
        f"-timeout={_HANG_SECONDS}",
    ]
    atheris.Setup([name, str(corpus), *usual, *flags], check)
    atheris.Fuzz()


main(*sys.argv[1:])
