"""File names that every platform accepts, and comparisons of paths."""

import os
import re
import unicodedata
from collections.abc import Iterator

_DEVICES = r"con|conin\$|conout\$|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]"
_RESERVED = re.compile(rf"(?i)(?:{_DEVICES}|memory)(?:\..*)?")
_NOT_ON_WINDOWS = re.compile(rf'(?i)^(?:{_DEVICES}) *(?:\.|$)|[<>:"|?*\\\x00-\x1f]|[ .]$')
_LONGEST_STEM_BYTES = 120
_DEEPEST = 100


def stem_for(name: str) -> str:
    """Kebab case, as agents name their files. `memory` would be taken for the index."""
    letters = unicodedata.normalize("NFC", name).lower()
    words = "-".join("".join(c if _belongs_in_stem(c) else " " for c in letters).split())
    stem = words.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip("-.") or "note"
    return f"note-{stem}" if _RESERVED.fullmatch(stem) else stem


def _belongs_in_stem(character: str) -> bool:
    """Marks are the vowels of Hindi or Thai, but a variation selector is an emoji's remnant."""
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and character < "\ufe00"
    return character.isalnum() or character in "._" or is_mark


def suits_windows(name: str) -> bool:
    return not _NOT_ON_WINDOWS.search(name)


def stem_of(path: str) -> str:
    return os.path.basename(path).rpartition(".")[0]


def is_markdown(name: str) -> bool:
    return name[-3:].lower() == ".md"


def fold(path: str) -> str:
    """Equal for names that macOS or Windows would take for one file."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def missing_up_from(path: str) -> Iterator[str]:
    """`path` and its parents, up to the first that exists."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        yield path
        path = os.path.dirname(path)


class RealPaths:
    """`os.path.realpath` for one look at thousands of paths, which share their folders."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of(self, path: str) -> str:
        if path not in self._known:
            folder, _, name = path.rpartition("/")
            is_plain = folder and name not in ("", ".", "..") and path.count("/") < _DEEPEST
            if os.name == "nt" or not is_plain or os.path.islink(path):
                self._known[path] = os.path.realpath(path)
            else:
                self._known[path] = f"{self.of(folder).rstrip('/')}/{name}"
        return self._known[path]


def resolve_link(folder: str, target: str) -> str:
    """The absolute path that a link in a file of `folder` names. Symlinks are not followed."""
    target = target.replace("\\_", "_").replace("\\", "/")
    if target.startswith("~/"):
        target = os.path.expanduser(target)
    return os.path.normpath(os.path.join(folder, target))


def relative_link(folder: str, path: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def shorten_home(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if len(home) > 1 and is_within(path, home) else path


def is_storable(path: str) -> bool:
    """False for a name whose bytes are not valid in the file system's encoding."""
    return path.isascii() or not re.search("[\ud800-\udfff]", path)
