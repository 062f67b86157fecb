"""One input of the fuzzer as several values."""

APART = "\x1e"
ODD = [
    *(
        "\n",
        "\r\n",
        "\r",
        "\t",
        "  ",
        "\xa0",
        "\x85",
        "\u2028",
        "\ufeff",
        "\ufffd",
        "é",
        "项",
        "😀",
    ),
    *(b"\xff", b"\x97", APART),
]


def parts_of(data, count):
    return (data.split(APART.encode(), count - 1) + [b""] * count)[:count]


def texts_of(data, count):
    """As files are read: with no NUL, and with undecodable bytes as surrogates."""
    parts = parts_of(data.replace(b"\0", b""), count)
    return [part.decode(errors="surrogateescape") for part in parts]


def changed_span(old, new):
    """Of `old`, what lies between the start and the end that it shares with `new`."""
    most = min(len(old), len(new))
    start = next((at for at in range(most) if old[at] != new[at]), most)
    shared = next((n for n in range(most - start) if old[~n] != new[~n]), most - start)
    return start, len(old) - shared
