from recollate.curate.vocabulary import stem, stem_each

STEMS = {
    **dict.fromkeys(("policy", "policies", "policys"), "polic"),
    **dict.fromkeys(("cache", "caches", "cached", "caching"), "cach"),
    **{"tests": "test", "steps": "step", "uses": "use", "ties": "tie", "naïves": "naïves"},
    **{word: word for word in ("class", "https", "ring", "yes", "v2s", "s", "")},
}


def test_a_word_loses_its_longest_ending_that_leaves_three_letters():
    assert {word: stem(word) for word in STEMS} == STEMS
    assert stem_each([*STEMS]) == [*STEMS.values()]
    assert stem_each([]) == []
