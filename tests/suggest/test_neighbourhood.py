from recollate.suggest.pairs.neighbourhood import neighbourhood_of
from recollate.suggest.pairs.statement import Statement


def twins(count):
    """Each shares its rare words with the one beside it."""
    return [Statement("", "", f"a{'x' * (n % 2)} {n // 2}000 {n // 2}.5") for n in range(count)]


def nearest(around, statements):
    return [near[0][0] for near in around.near(statements)]


def test_a_large_scope_follows_an_edit_without_being_searched_again():
    statements = twins(1_200)
    before = neighbourhood_of(statements, kept := {})
    statements[0] = Statement("", "", "Tapirs graze beside okapis.")
    statements.append(Statement("", "", "Okapis graze near tapirs."))
    del statements[1]

    after = neighbourhood_of(statements, kept)

    assert after is before
    assert nearest(after, statements) == [1_199, *(((n + 1) ^ 1) - 1 for n in range(1, 1_199)), 0]


def test_a_large_scope_is_searched_again_once_much_has_changed():
    before = neighbourhood_of(twins(1_200), kept := {})

    after = neighbourhood_of(statements := twins(1_400), kept)

    assert after is not before
    assert nearest(after, statements) == [n ^ 1 for n in range(1_400)]
