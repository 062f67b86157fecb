from recollate.secrets.mask import MASK, excerpt, mask, redact
from recollate.secrets.scan import find_values


def found(text, *values):
    return find_values(text, dict.fromkeys(values, "Secret"))


def test_a_mask_gives_away_no_length():
    text = "a one b seventeen c"
    assert mask(text, found(text, "one", "seventeen")) == f"a {MASK} b {MASK} c"


def test_a_mask_keeps_the_line_breaks_inside_a_secret():
    text = "<one\r\ntwo\rthree\n\nfour>"
    assert mask(text, found(text, text[1:-1])) == f"<{MASK}\r\n{MASK}\r{MASK}\n\n{MASK}>"


def test_findings_may_come_in_any_order_and_overlap():
    text = "abcdef gh"
    findings = found(text, "gh") + found(text, "cdef") + found(text, "abcd")
    assert mask(text, findings) == f"{MASK} {MASK}"


def test_redacting_changes_nothing_but_the_secrets():
    text = "\ufeff项目 one\ntwo \ud800\r\n"
    assert redact(text, found(text, "one\ntwo")) == "\ufeff项目 [redacted] \ud800\r\n"


def test_an_excerpt_is_one_line_with_every_secret_masked():
    text = "above\r\n  a one b two\nthree\nbelow"
    findings = found(text, "one", "two\nthree")
    assert [excerpt(text, each, findings) for each in findings] == [f"a {MASK} b {MASK}"] * 2


def test_an_excerpt_of_a_long_line_is_cut_around_the_finding():
    text = "a" * 500 + "SECRET" + "b" * 500
    findings = found(text, "SECRET")
    assert excerpt(text, findings[0], findings) == f"…{'a' * 76}{MASK}{'b' * 76}…"


def test_an_excerpt_shows_no_part_of_a_secret_that_it_cuts_through():
    text = "L" * 200 + " middle " + "R" * 200
    findings = found(text, "L" * 200, "middle", "R" * 200)
    assert excerpt(text, findings[1], findings) == f"…{MASK} {MASK} {MASK}…"
