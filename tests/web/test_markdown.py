from html import escape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from recollate.web.markdown import render
from recollate.web.markdown_parser import MAX_LENGTH

OUTSIDE = 'rel="noopener noreferrer" target="_blank"'


def html(text):
    return render(text, {"deploy": "/m/1"}.get, {"sub/my notes.md": "/m/2"}.get)


def paragraph(text):
    return str(html(text)).strip().removeprefix("<p>").removesuffix("</p>")


def test_no_attribute_holds_what_htmx_would_take_for_a_tag_of_its_own():
    assert 'title="%3Chx-a hx-get=b"' in html("[a](%3Chx-a%20hx-get=b)")


def test_ordinary_markdown_becomes_markup():
    assert isinstance(html(""), Markup)
    assert paragraph("**a** *b* ~~c~~ `<d>`  \ne") == (
        "<strong>a</strong> <em>b</em> <s>c</s> <code>&lt;d&gt;</code><br>e"
    )
    assert html("3. a").startswith('<ol start="3"><li>a</li>')


def test_headings_sit_below_those_of_the_page():
    assert html("\ufeff# a\r\n## b\r\n##### c").split() == [
        "<h3>a</h3>",
        "<h4>b</h4>",
        "<h6>c</h6>",
    ]


def test_task_boxes_are_text():
    assert html("- [ ] a\n- [x] b\n- c [x]").striptags() == "☐ a ☑ b c [x]"


def test_tables_align_by_class_and_scrollable_blocks_take_focus():
    page = html("a|b|c\n:-|:-:|-:\n1|2|3\n\n```sh\nls\n```")
    assert '<td>1</td>\n<td class="align-center">2</td>\n<td class="align-right">3</td>' in page
    assert '<table tabindex="0">' in page
    assert '<pre tabindex="0"><code>ls\n</code></pre>' in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<!-- a comment -->",
        '[//]: # "a comment"',
        "[a](javascript:alert(1))",
        "![a](data:image/png;base64,AAAA)",
        "[a](//example.com)",
        "<ftp://example.com>",
        "if [[ -f x ]]; then",
        "[[deploy ]] [[#part]] [[]]",
        f"[[{'a' * 201}]]",
    ],
)
def test_html_definitions_and_what_is_no_link_show_as_written(text):
    assert html(text).striptags() == text
    assert html(text).count("<") == 2


@pytest.mark.parametrize(
    "text",
    [
        "|a|b|\n|-|-|\n|1|2|out of sight|",
        "```sh out of sight\nls\n```",
        '[a](https://example.com "out of sight")',
        "[](<out of sight>)",
        "[a]: x\n[a]: <out of sight>",
        *(">" * depth + " out of sight" for depth in range(28, 35)),
        *("- " * depth + "out of sight" for depth in range(13, 19)),
    ],
)
def test_text_that_markdown_would_drop_is_shown(text):
    assert "out of sight" in html(text).striptags()


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("[[deploy]]", "deploy"),
        ("[[deploy|<how>]]", "&lt;how&gt;"),
        ("[[deploy#a]]", "deploy#a"),
    ],
)
def test_a_wiki_link_leads_to_its_memory(text, label):
    assert paragraph(text) == f'<a href="/m/1" class="memory-link">{label}</a>'


def test_a_wiki_link_to_nothing_says_so():
    assert paragraph("[[x]]") == (
        '<span class="broken-link" title="No memory has this name">x</span>'
    )


def test_code_holds_no_links():
    assert "<a" not in html("`[[deploy]]`\n\n    [[deploy]]\n\n```\n[[deploy]]\n```")


def test_a_relative_link_is_resolved_by_its_decoded_path():
    assert paragraph("[a](sub/my%20notes.md#top)") == '<a href="/m/2" class="memory-link">a</a>'
    assert paragraph("[a](src/é.py#L1)") == '<span class="file-link" title="src/é.py">a</span>'


def test_absolute_paths_and_fragments_are_not_looked_up():
    asked = []
    assert "<a" not in render("[a](/srv/a.md) [b](#top)", asked.append, asked.append)
    assert asked == []


@pytest.mark.parametrize("url", ["http://example.com/a", "https://example.com", "mailto:a@b.test"])
def test_web_links_open_apart_and_images_are_only_links(url):
    assert paragraph(f"[a]({url})") == f'<a href="{url}" {OUTSIDE}>a</a>'
    assert paragraph(f"![a]({url})") == f'<a href="{url}" {OUTSIDE}>a</a>'
    assert paragraph(f"[[1]]({url})") == f'<a href="{url}" {OUTSIDE}>[1]</a>'


def test_a_badge_is_one_link():
    assert paragraph("[![ci](b.svg)](https://example.com)") == (
        f'<a href="https://example.com" {OUTSIDE}>'
        '<span class="file-link" title="b.svg">ci</span></a>'
    )


def test_an_unsafe_url_from_a_resolver_is_removed():
    assert "javascript" not in render("[[a]]", lambda name: "javascript:x", lambda path: None)


def test_invisible_characters_show_however_they_are_written():
    page = html("a\u202e &#x202E; `\u202e` [b](%E2%80%AE) \udce9\n\n    \u202e")
    assert page.count("⟨U+202E⟩") == 5
    assert "\ufffd" in page


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("<b>" + "a" * MAX_LENGTH, id="too long"),
        pytest.param("[" * 50_000, id="endless brackets"),
        pytest.param("*" * 200 + "a" + "*" * 200, id="deep emphasis"),
        pytest.param(f"[a]: {'x' * 10_000}\n\n" + "[a] " * 1000, id="multiplied definition"),
    ],
)
def test_text_too_large_or_tangled_is_shown_as_written(text):
    assert html(text) == f'<pre tabindex="0"><code>{escape(text)}</code></pre>\n'


def test_the_largest_real_memories_are_still_rendered():
    entry = "- **Rule:** run `make test` before a deploy, as [[deploy]] explains at length.\n"
    assert html(entry * 5200).count("memory-link") == 5200


class Attributes(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = set()
        self.feed(str(page))

    def handle_starttag(self, tag, attrs):
        self.names |= {name for name, _ in attrs}


SYNTAX = [*'[]()<>*`|"!#\\\n a', "[[", "]]", "](", "- ", "]: ", "a|b\n-|-:\n", "<p id=a>", "&#0;"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(SYNTAX), max_size=30).map("".join))
def test_any_text_renders_with_harmless_attributes_only(text):
    assert Attributes(html(text)).names <= {"href", "class", "title", "rel", "target", "tabindex"}
