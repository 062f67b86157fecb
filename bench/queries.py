"""A seeded mix of searches, each of which some memory answers."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.filler import vocabulary

KINDS = ("rare", "common", "prefix", "CJK")
_CJK_WORDS = ("認証", "トークン", "設定", "ファイル", "共有", "移行", "手動", "確認")
_COMMON = 50
_SAMPLE = 2_000


class Queries:
    def __init__(self, files: Sequence[Path]) -> None:
        self._random = random.Random(2)
        sample = self._random.sample(files, min(len(files), _SAMPLE))
        texts = [path.read_text(encoding="utf-8") for path in sample]
        known = set(vocabulary())
        self._memories = [
            sorted(known.intersection(re.findall("[a-z]+", text.lower()))) for text in texts
        ]
        counts = Counter(word for words in self._memories for word in words)
        self._ranked = [word for word, _ in counts.most_common()]
        self._cjk = [word for word in _CJK_WORDS if any(word in text for text in texts)]

    def draw(self, each: int, kinds: Sequence[str] = KINDS) -> list[tuple[str, str]]:
        """Kind and text: `each` of every kind, shuffled."""
        drawn = [(kind, self._one(kind)) for kind in kinds for _ in range(each)]
        self._random.shuffle(drawn)
        return drawn

    def _one(self, kind: str) -> str:
        pick = self._random.choice
        match kind:
            case "rare":
                return pick(self._ranked[len(self._ranked) // 2 :])
            case "common":
                return pick(self._ranked[:_COMMON])
            case "prefix":
                return pick(pick(self._memories))[: self._random.randint(3, 5)]
            case _:
                return pick(self._cjk)
