"""A correction above the text that it corrects, in the form that Correct writes."""

import re
from datetime import UTC, datetime

from recollate.curate.correct.blocks import as_paragraph, top_of
from recollate.curate.edit import change_fields
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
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
    """Where Correct puts its own. `body` is the memory's text without it."""
    if not text.strip():
        raise Invalid("The correction is empty.")
    document = step.document.edited(Fields(text=body))
    whole, at = document.text, top_of(document)
    block = as_paragraph(whole, at, text.strip(), marks_history=False)
    change_fields(plan, step, Fields(text=document.with_text(whole[:at] + block + whole[at:]).body))
