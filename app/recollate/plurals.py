"""Counts in words."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """As in “1 memory” and “1,200 memories”."""
    if plural is None:
        plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
