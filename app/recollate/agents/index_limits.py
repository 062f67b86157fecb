"""How much of an index Claude Code and Qwen Code load. They differ only in the lines that count."""

import struct

from recollate.agents.dialect import Cut, Dialect, Load

INDEX_LINES = 200
INDEX_UNITS = 25_000


class LimitedIndex(Dialect):
    def counted_lines(self, index_text: str) -> list[tuple[int, str]]:
        """Each with its number in the file, from 0."""
        raise NotImplementedError

    def cut(self, index_text: str) -> Cut | None:
        units = -1  # the last line has no line end
        for count, (number, line) in enumerate(self.counted_lines(index_text), 1):
            units += (len(line) if line.isascii() else len(utf16_units(line))) + 1
            if count > INDEX_LINES:
                return Cut(number, f"{INDEX_LINES} lines")
            if units > INDEX_UNITS:
                return Cut(number, f"{INDEX_UNITS:,} characters")
        return None

    def loads(self, index_text: str) -> list[Load]:
        lines = self.counted_lines(index_text)
        units = len(utf16_units("\n".join(line for _, line in lines)))
        return [Load(len(lines), INDEX_LINES, "lines"), Load(units, INDEX_UNITS, "characters")]

    def excess_lines(self, index_text: str) -> int:
        return max(0, len(self.counted_lines(index_text)) - INDEX_LINES)


def utf16_units(text: str) -> tuple[int, ...]:
    """UTF-16 code units, in which JavaScript measures text."""
    data = text.encode("utf-16-le", "surrogatepass")
    return struct.unpack(f"<{len(data) // 2}H", data)
