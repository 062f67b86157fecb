from recollate.store.alike import holding_most_words
from recollate.store.memories import IS_MEMORY
from tests.home import note, write

WORDS = ["tapir", "okapi", "gerenuk", "saiga", "addax", "markhor"]


def test_a_text_with_all_the_words_comes_before_shorter_ones_that_score_better(home):
    folder, padding = home.auto_memory(), " ".join(f"word{n}" for n in range(2_000))
    write(folder / "whole.md", note("whole", body=f"{' '.join(WORDS)} {padding}"))
    for left_out in WORDS:
        others = " ".join(word for word in WORDS if word != left_out)
        write(folder / f"no-{left_out[::-1]}.md", note(f"no-{left_out[::-1]}", body=others))
    home.catch_up()

    with home.workspace.reading() as session:
        found = [each.name for each in holding_most_words(session, WORDS, [IS_MEMORY], 2)]
        with_a_new_word = holding_most_words(session, [*WORDS, "zebu"], [IS_MEMORY], 2)
    assert found[0] == "whole" and len(found) == 3
    assert [each.name for each in with_a_new_word] == found[1:]
