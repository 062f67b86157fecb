"""A correction above the text that it corrects, in the form that Correct writes."""

import re
from datetime import UTC, datetime

from recollate.curate.edit import change_fields
from recollate.curate.plan import Plan
from recollate.curate.step import Step
from recollate.errors import Invalid
from recollate.files.document import Fields
from recollate.suggest.hindsight.prose import gist

_LONGEST = 600
_LONGEST_AUTHOR = 80
_AUTHOR = re.compile(rf"CORRECTION \S++ \((.{{1,{_LONGEST_AUTHOR}}}?)\):")


def banner(date: float, who: str, words: str, *, is_whole: bool = False) -> str:
    day = datetime.fromtimestamp(date, UTC).date().isoformat()
    return f"CORRECTION {day} ({author(who)}): {words if is_whole else gist(words, _LONGEST)}"


def author(who: str) -> str:
    return who[:_LONGEST_AUTHOR]


def author_of(text: str) -> str:
    match = _AUTHOR.match(text)
    return match[1] if match else ""


def put_on_top(plan: Plan, step: Step, text: str, body: str) -> None:
    """Under the title, if `body` starts with one, since a title can be the memory's name."""
    if not text.strip():
        raise Invalid("The correction is empty.")
    title = ""
    if body.startswith("#") and body.lstrip("#")[:1] in (" ", "\t"):
        title, _, body = body.partition("\n")
        title, body = f"{title}\n\n", body.removeprefix("\n")
    change_fields(plan, step, Fields(text=f"{title}{text.strip()}\n\n{body}"))
