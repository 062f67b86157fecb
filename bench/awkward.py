"""Texts of any size, in the shapes on which parsers tend to take more than linear time."""

from collections.abc import Callable
from datetime import date, timedelta

Shape = Callable[[int], str]


def _word(number: int) -> str:
    return "".join("bcdfghklmnprstvz"[int(digit, 16)] + "a" for digit in f"{number:x}")


def _day(number: int) -> date:
    return date(2020, 1, 1) + timedelta(days=number % 2_000)


def _repeated(piece: str, lead: str = "", end: str = "") -> Shape:
    return lambda size: lead + piece * (size // len(piece.encode())) + end


def _numbered(piece: Callable[[int], str]) -> Shape:
    def shape(size: int) -> str:
        pieces: list[str] = []
        while size > 0:
            pieces.append(piece(len(pieces)))
            size -= len(pieces[-1].encode())
        return "".join(pieces)

    return shape


def _sentence(number: int) -> str:
    return f"The {_word(number)} service reads {_word(number * 7)} from port {number}. "


SHAPES: dict[str, Shape] = {
    "prose": _numbered(lambda n: _sentence(n) + ("\n\n" if n % 4 == 3 else "")),
    "one line of prose": _numbered(_sentence),
    "one sentence": _numbered(lambda n: f"{_word(n)} and "),
    "one word": _repeated("a"),
    "spaces": _repeated(" ", "key", "x"),
    "blank lines": _repeated("\n", "a", "b"),
    "one line, repeated": _repeated("Deploys are allowed.\n"),
    "Chinese": _numbered(lambda n: f"项目{chr(0x4E00 + n % 20_000)}已经部署，"),
    "endless [[": _repeated("[["),
    "unclosed links": _repeated("[a]("),
    "nested brackets": lambda size: "[" * (size // 4) + "](a)" * (size // 6),
    "nested quotes": _repeated("> "),
    "nested lists": _numbered(lambda n: "  " * n + f"- {_word(n)}\n"),
    "open emphasis": _repeated("*a **b ~~c "),
    "backticks": _numbered(lambda n: "`" * (n % 50 + 1) + " a "),
    "open comments": _repeated("<!-- "),
    "open quotation marks": _repeated("“a (b 'c "),
    "links on one line": _numbered(lambda n: f"[[{_word(n)}]] [{n}]({_word(n)}.md), "),
    "pointers": _numbered(lambda n: f"- [{_word(n)}]({_word(n)}.md) — {_sentence(n)}\n"),
    "a table": _numbered(lambda n: f"| key | {_word(n)} |\n" + ("" if n else "|---|---|\n")),
    "labels of secrets": _repeated("password: token= "),
    "secrets": _numbered(lambda n: f"DB_PASSWORD=x7Kq9{n}mVb2LpR4t{_word(n)} "),
    "paths": _numbered(lambda n: f"`src/{_word(n)}.py` has `{_word(n)}_of()`. "),
    "dated headings": _numbered(lambda n: f"## {_day(n)}\n\n{_sentence(n)}\n\n"),
    "deadlines": _numbered(lambda n: f"The {_word(n)} freeze lasts until {_day(n)}. "),
    "corrections": _numbered(
        lambda n: (
            f"The {_word(n)} cache is on port {n}, and still open.\n\n"
            f"**Correction ({_day(n)}):** the {_word(n)} cache is no longer on port {n}. Fixed.\n\n"
        )
    ),
}
