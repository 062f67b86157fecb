"""A text, and two edits of it."""

from recollate.files.lines import bare_lines, plain, rewrite, with_bytes_of
from recollate.files.merge import merge
from tests.trust.fuzz.inputs import APART, ODD, texts_of

SEEDS = [
    APART.join(["a\nb\nc\n", "A\nb\nc\n", "a\r\nb\r\nc\r\nd"]),
    APART.join(["a b c d e f g\n\nh\n", "A b c d e f g\n\ni\n\nh\n", "a b c d e f G\n\ni\n"]),
]
WORDS = ["a\n", "b\n", "\n\n", " a ", *ODD]


def check(data):
    base, ours, theirs = texts_of(data, 3)
    assert plain(rewrite(base, ours)) == plain(ours), "a rewritten text reads back"
    assert plain(with_bytes_of(base, plain(ours))) == plain(ours)
    assert merge(base, base, theirs).text == theirs, "no edit changes no byte"
    merged = merge(base, ours, theirs)
    old, one, other, result = (bare_lines(plain(t)) for t in (base, ours, theirs, merged.text))
    for line in {*one, *other} - {*old, *result}:
        # It may have been merged word by word.
        new = set(line) - set("".join(old))
        assert new <= set(plain(merged.text)), "nothing that one side wrote is lost"
    if not merged.conflicts:
        assert set("".join(result)) <= set("".join(one + other)), "nothing is made up or revived"
