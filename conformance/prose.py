"""Random Markdown for a layout. Every line of content carries a marker of its own."""

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from layout import Layout

Measure = Callable[[str], int]

_WORDS = ("tabs", "deploy", "größer", "项目", "記憶", "🚀", "**never**", "`make`", "a<b", "R&D")
# Each {} is a marked phrase.
_BLOCKS = (
    "{}",
    "{}\n{}",
    "# {}",
    "- {}\n  - {}\n- {}",
    "{}  \n\t{}",
    "<!-- {} -->",
    "<!--\n{}\n\n{}\n-->",
    "<!-- {} --> {}",
    "{} <!-- {} --> {}",
    "{}\n<!-- {} -->\n{}",
    "- {}\n  <!-- {} -->\n- {}",
    "```html\n<!-- {} -->\n{}\n```",
    "<div>\n{}\n</div>",
    "---\n\n{}",
    "{} ask @alice or bob@example.com {}",
    "{} see @./missing.md {}",
)
_FRONTMATTER = ("---\ntitle: {}\n---\n", "---\ndescription: {}\ntags: [a, b]\n---\n\n")
_PLAIN_IMPORTS = ("@PATH", "{} read @PATH {}", "- {} @PATH", "{}\n@PATH\n{}")
_ODD_IMPORTS = (
    "{} read @PATH.",
    "{} @PATH#part {}",
    "{} `@PATH` {}",
    "```\n{} @PATH\n```",
    "{}\n\n    {} @PATH",
    "<!-- {} @PATH -->",
    "{} (@PATH) {}",
    "{} a@PATH",
    "{} @PATH and @PATH {}",
)
_TARGETS = ("n#.md", "n#.md", "docs/n#.md", "n#.txt", "n#", "n#.png", "n# b.md", "../n#.md")


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def size(text: str) -> int:
    return len(text.encode())


class Prose:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._random = layout, layout.random
        self._numbers, self._names = itertools.count(1), itertools.count(1)

    def marker(self) -> str:
        return f"mk{next(self._numbers)}q"

    def phrase(self) -> str:
        return " ".join([self.marker(), *self._random.sample(_WORDS, 2)])

    def fill(self, template: str) -> str:
        return template.format(*(self.phrase() for _ in range(template.count("{}"))))

    def document(self, path: Path, *, head: str | None = None, imports: float = 0.5) -> None:
        """`head` is the frontmatter, drawn at random unless it is given."""
        layout, draw = self._layout, self._random
        if head is None:
            head = draw.choice(_FRONTMATTER) if layout.chance(0.25) else ""
        blocks = [self.fill(block) for block in ("{}", *draw.sample(_BLOCKS, 3))]
        blocks += [self._import(path) for _ in range(2) if layout.chance(imports)]
        draw.shuffle(blocks)
        text = self.fill(head) + "\n\n".join(blocks) + draw.choice(("\n", "\n", "", " \n\n\n"))
        text = text.replace("\n", "\r\n") if layout.chance(0.2) else text
        layout.write(path, "\ufeff" + text if layout.chance(0.06) else text)

    def scatter(self, folders: list[Path], odds: dict[str, float]) -> None:
        for folder, (name, probability) in itertools.product(folders, odds.items()):
            if self._layout.chance(probability):
                self.document(folder / name)

    def rules(self, folder: Path, key: str = "paths", suffix: str = ".md") -> None:
        scopes = ('"src/**/*.py"', '"**"', '\n  - "*.ts"\n  - "docs/**"', '"**/*"', '["**"]')
        names = ("b", "a", "Z", "10", "2", ".dot", "sub/c", "sub/deep/a", "sub-x", "é")
        for name in self._random.sample(names, 4):
            scope = f"---\n{key}: {self._random.choice(scopes)}\n---\n"
            head = scope if self._layout.chance(0.35) else None
            self.document(folder / f"{name}{suffix}", head=head, imports=0.15)
        self.document(folder / self._random.choice(("up.MD", "other.txt", "bare.md")), imports=0)

    def exactly(self, total: int, measure: Measure, lines: int, ending: str = "\n") -> str:
        """Lines of wide characters that measure `total`, with no line break at the end."""
        made: list[str] = []
        for left in range(lines, 0, -1):
            room, start = total // left, f"- {self.marker()} "
            end = f" {self.marker()}{ending if left > 1 else ''}"
            filler = self._random.choice(("项", "🚀", "é記🚀", "x"))
            count, rest = divmod(room - measure(start + end), measure(filler))
            made.append(start + filler * count + "y" * rest + end)
            total -= room
        return "".join(made)

    def index(self, case: int) -> str:
        """A memory index at, or just past, 200 lines or 25,000 units."""
        ending = "\r\n" if self._layout.chance(0.35) else "\n"

        def entries(count: int) -> str:
            return "".join(self.fill("- [Note](note.md) — {}") + ending for _ in range(count))

        def wide(total: int, lines: int = 60) -> str:
            return self.exactly(total, units, lines, ending) + ending

        cases: tuple[Callable[[], str], ...] = (
            lambda: entries(3) + self.fill("\n<!-- {} -->\n\n{} @note.md\n"),
            lambda: entries(200),
            lambda: wide(25_000),
            lambda: ending * 2 + entries(100) + ending + entries(100),
            lambda: wide(25_001),
            lambda: (
                self.fill("---\ntitle: {}\n---\n")
                + entries(50)
                + self.fill("\n<!--\n{}\n-->\n\n")
                + entries(152)
            ),
            lambda: wide(25_000) + entries(3),
            lambda: wide(30_000, 230),
            lambda: wide(26_000, 1) + entries(2),
        )
        return cases[case % len(cases)]()

    def _import(self, importer: Path) -> str:
        layout, draw = self._layout, self._random
        name = draw.choice(_TARGETS).replace("#", str(next(self._names)))
        target = Path(os.path.normpath(importer.parent / name))
        written = draw.choice(("", "./")) + name.replace(" ", "\\ ")
        if layout.chance(0.1) or not target.is_relative_to(layout.root):
            target = layout.home / f"shared{next(self._names)}.md"
            written = f"~/{target.name}"
        layout.imports.setdefault(importer, []).append(target)
        self._chain(target, draw.choice((0, 0, 0, 1, 2, 10)), importer)
        form = draw.choice(_PLAIN_IMPORTS if layout.chance(0.6) else _ODD_IMPORTS)
        return self.fill(form).replace("PATH", written)

    def _chain(self, path: Path, hops: int, first: Path) -> None:
        """Files that each import the next. The last may lead back to the first."""
        for _ in range(hops):
            following = path.with_name(f"hop{next(self._names)}.md")
            self._layout.write(path, self.fill(f"{{}}\n\n@./{following.name}\n\n{{}}\n"))
            self._layout.imports[path] = [following]
            path = following
        if self._layout.chance(0.15) and path.parent == first.parent:
            self._layout.write(path, self.fill(f"{{}} @./{first.name} {{}}\n"))
        else:
            self.document(path, imports=0)
