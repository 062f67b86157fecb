"""A search, against a real workspace whose one memory holds the very words."""

import re
from pathlib import Path

from recollate.errors import TooLarge
from recollate.files.lines import plain
from recollate.store.memories import MemoryFilter
from recollate.store.search import SearchText, index_texts, search_memories
from tests.home import Home
from tests.trust.fuzz.inputs import ODD

HOME = Home(Path.cwd())
HOME.indexed("a")
KEY = HOME.memory("a").key

SEEDS = [
    "pre-commit src/app don't",
    'C++ AND "open',
    "项目 배포 Zoë 😀",
    "NEAR(a b) body:x* ^y $HOME",
]
WORDS = [
    *('"', "*", " OR ", " NOT ", "(", ")", ":", "-", "+", "^", "%", "_", "\\", "/", "'", "\0"),
    *("\u0301", "İ", "ß", "ไทย", "हिंदी", "²", "\u200d", "\ufe0f", "€", *ODD),
]


def check(data):
    query = data.decode(errors="surrogateescape")
    text = plain(re.sub("[\0\ud800-\udfff]", " ", query))
    with HOME.workspace.reading() as session:  # which commits nothing
        index_texts(session, [SearchText(KEY, "a", "", "", "", f"Before {text} after")])
        try:
            hits = search_memories(session, query, MemoryFilter(), limit=len(data) % 2 or None)
        except TooLarge:
            return
    if text.split():
        assert (len(hits.memories), hits.matched) == (1, "all"), "words find their own text"
    for word in hits.words:
        re.compile(word.pattern(among_cjk=False))
