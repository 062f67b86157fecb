import pytest

from recollate.files.links import file_links, loose_key, quote_target, wiki_links


def test_a_wiki_link_names_its_target_without_label_or_heading():
    text = r"[[a]] [[b|label]] [[c#part]] [[d\|in a table]]"
    links = wiki_links(text)
    assert (
        [link.target for link in links] == [text[slice(*k.target_span)] for k in links] == [*"abcd"]
    )


@pytest.mark.parametrize("text", ["`[[a]]`", "if [[ -f a ]]", "[[:alpha:]]", "[[1]](a.html)"])
def test_code_is_not_a_wiki_link(text):
    assert wiki_links(text) == []


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("[A](./sub/a.MD#part)", "./sub/a.MD"),
        ('[A [b] `c`](a.md "title")', "a.md"),
        ("[Of a[0](x)](a.md)", "a.md"),
        ("[See [A](a.md) too](b.md)", "a.md"),
        ("[A](see [B](b.md) and c.md)", "b.md"),
        ("[A](<my note.md>)", "my note.md"),
        ("[A](my%20note (1).md)", "my note (1).md"),
        ("[A](a%00\udcff.md)", "a\ufffd\ufffd.md"),
    ],
)
def test_a_file_link_is_found_however_it_is_written(text, target):
    assert [link.target for link in file_links(text)] == [target]


@pytest.mark.parametrize(
    "text", ["`[A](a.md)`", "![A](a.md)", "[A](https://example.com/a.md)", "[A](a.mdx)"]
)
def test_code_images_and_web_pages_are_not_file_links(text):
    assert file_links(text) == []


@pytest.mark.parametrize("path", ["a b (c).md", "100%20#1.md", "todo:later.md", "`项目`.md"])
def test_a_quoted_target_reads_back(path):
    assert file_links(f"[A]({quote_target(path)})")[0].target == path


def test_spellings_of_one_name_share_a_loose_key():
    names = ["Run Tests", "run-tests", "feedback_run_tests", "notes/RUN_TESTS.md"]
    assert set(map(loose_key, names)) == {"run-tests"}
    assert loose_key("🙂") != loose_key("🙃")
