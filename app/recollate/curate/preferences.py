"""The settings that a person can change."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate import limits
from recollate.agents.registry import DIALECTS, SHARED
from recollate.curate.endpoint_settings import parse_api, parse_model, parse_url
from recollate.curate.retired_terms import parse_terms
from recollate.curate.roots import ROOTS, parse_roots
from recollate.curate.workspace import Workspace
from recollate.errors import Forbidden, Invalid, NotFound, Unavailable
from recollate.files.lines import plain
from recollate.store.scopes import mark_all_stale, team_scope
from recollate.store.settings import announce, get_setting, put_setting
from recollate.store.tables import Source

AGENTS_ENABLED = "agents.enabled"
INDEX_BUDGET = "agents.index_budget"
HOLD = "review.hold"
RETIRED_TERMS = "suggestions.retired_terms"
FINDINGS_AS_REASONS = "suggestions.as_reasons"
USE_MODELS = "suggestions.models"
MODELS_FOLDER = "suggestions.models_folder"
TIDY_URL = "tidy.url"
TIDY_API = "tidy.api"
TIDY_MODEL = "tidy.model"
TIDY_EVERY_HOURS = "tidy.every_hours"
TIDY_TOKEN_BUDGET = "tidy.token_budget"
TIDY_ANSWER_TOKENS = "tidy.answer_tokens"
TIDY_TIMEOUT = "tidy.timeout"
TIDY_TOPIC_BYTES = "tidy.topic_bytes"
TIDY_SET_AT = "tidy_set_at"  # when one of those last changed
# They aim the server's own files, network or key, which a team's owners do not run.
_OPERATORS = (ROOTS, USE_MODELS, MODELS_FOLDER, TIDY_URL, TIDY_API, TIDY_MODEL)
LEAST_BUDGET, MOST_BUDGET = 256, 1024 * 1024
_MODELS_EXTRA = ("huggingface_hub", "numpy", "safetensors", "tokenizers")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,9}|[1-9][0-9]{0,2}(?:[,_\s][0-9]{3}){1,2}")  # 1,5 is not 15
_SWITCH = {"true": True, "on": True, "yes": True, "1": True}
_SWITCH |= {"false": False, "off": False, "no": False, "0": False}


Value = bool | int | str


class Hold(StrEnum):
    """Which of the tools' writes wait for approval."""

    OFF = "off"
    RISKY = "risky"
    ALL = "all"


def _hold(written: str) -> str:
    if (value := written.strip().lower()) not in list(Hold):
        raise Invalid("Give off, risky or all.")
    return value


def parse_switch(written: str) -> bool:
    if (value := _SWITCH.get(written.strip().lower())) is None:
        raise Invalid("Give true or false.")
    return value


def require_models_extra() -> None:
    if not all(map(find_spec, _MODELS_EXTRA)):
        raise Unavailable(
            "The local models need the extra `models`, which is not installed. "
            "In Recollate's checkout, run: pip install '.[models]'"
        )


def _models_switch(written: str) -> bool:
    if is_on := parse_switch(written):
        require_models_extra()
    return is_on


@dataclass(frozen=True)
class Number:
    unit: str
    least: int
    most: int

    def __call__(self, written: str) -> int:
        digits = "".join(filter(str.isdigit, written))
        is_number = _WHOLE_NUMBER.fullmatch(written.strip())
        if not is_number or not self.least <= int(digits) <= self.most:
            raise Invalid(f"Give a number of {self.unit} from {self.least} to {self.most:,}.")
        return int(digits)


def _text(written: str) -> str:
    limits.check_length("value", written, limits.SETTING_CHARACTERS)
    return plain(written).strip()


def _terms(written: str) -> str:
    parse_terms(text := _text(written))
    return text


@dataclass(frozen=True)
class Preference:
    default: Value
    meaning: str
    parse: Callable[[str], Value] = parse_switch


PREFERENCES = {
    AGENTS_ENABLED: Preference(
        False, "Whether agents' tools and hooks may use the memory. On by default in a team."
    ),
    INDEX_BUDGET: Preference(
        24 * 1024,
        "Bytes of described lines in the index that agents get.",
        Number("bytes", LEAST_BUDGET, MOST_BUDGET),
    ),
    ROOTS: Preference("", "The folders in which a team's sources may lie.", parse_roots),
    HOLD: Preference("off", "Which of agents' saves wait for approval: off, risky or all.", _hold),
    RETIRED_TERMS: Preference(
        "",
        "Words that memory should no longer use: `old = new`, one a line or with commas.",
        _terms,
    ),
    FINDINGS_AS_REASONS: Preference(False, "Whether agents see sure suggestions as reasons."),
    USE_MODELS: Preference(
        False, "Whether the small local models sharpen the rules.", _models_switch
    ),
    MODELS_FOLDER: Preference("", "A folder that holds those models. Empty to download.", _text),
    TIDY_URL: Preference("", "The endpoint that a tidy-up sends memory to. Empty: off.", parse_url),
    TIDY_API: Preference("openai", "The API that it speaks: openai or anthropic.", parse_api),
    TIDY_MODEL: Preference("", "The model to ask there.", parse_model),
    TIDY_EVERY_HOURS: Preference(
        0, "Hours between the runs that the console starts. 0: none.", Number("hours", 0, 8_760)
    ),
    TIDY_TOKEN_BUDGET: Preference(
        200_000, "Tokens that one run may use.", Number("tokens", 1_000, 100_000_000)
    ),
    TIDY_ANSWER_TOKENS: Preference(
        4_096, "Tokens that one answer may take.", Number("tokens", 256, 128_000)
    ),
    TIDY_TIMEOUT: Preference(300, "Seconds to wait for one answer.", Number("seconds", 1, 7_200)),
    TIDY_TOPIC_BYTES: Preference(
        64_000, "Bytes of text in one topic.", Number("bytes", 12_000, 400_000)
    ),
}


def get_preference(session: Session, name: str) -> Any:
    """Of the type of its default."""
    default = _known(name).default
    if name == AGENTS_ENABLED:  # in a team, whoever made a token has said yes
        default = team_scope(session) is not None
    return get_setting(session, name, default)


def agents_enabled(session: Session) -> bool:
    return bool(get_preference(session, AGENTS_ENABLED))


def set_preference(workspace: Workspace, name: str, written: str) -> Value:
    return set_preferences(workspace, {name: written})[name]


def set_preferences(workspace: Workspace, written: Mapping[str, str]) -> dict[str, Value]:
    """All of them, or none."""
    workspace.require_writable()
    for name in written:
        if name in _OPERATORS and workspace.sight and workspace.is_team:
            raise Forbidden(
                f"The server's operator sets this, with `recollate settings set {name}`."
            )
    values = {name: _known(name).parse(text) for name, text in written.items()}
    with workspace.writing() as session:
        for name, value in values.items():
            if name.startswith("suggestions."):
                mark_all_stale(session)
            if name.startswith("tidy.") and value != get_preference(session, name):
                put_setting(session, TIDY_SET_AT, time.time())
                if name == TIDY_TOPIC_BYTES:  # they are gathered again, to the new size
                    from recollate.store.suggestion_tables import TidyTopic

                    session.connection().execute(delete(TidyTopic).where(~col(TidyTopic.is_read)))
            put_setting(session, name, value)
        announce(session)
    return values


def share_source(workspace: Workspace, source_id: int, is_shared: bool) -> Source:
    """Whether the tools reach an agent's own folder."""
    workspace.require_writable()
    with workspace.writing() as session:
        source = session.get(Source, source_id)
        if source is None:
            raise NotFound("There is no such source.")
        if source.dialect == SHARED.key:
            raise Invalid(
                f"The shared store exists for the tools. {AGENTS_ENABLED} turns them off."
            )
        if is_shared and DIALECTS[source.dialect].is_instructions:
            raise Invalid(
                "Agents load instruction files by themselves, and no tool may change one."
            )
        source.is_shared = is_shared
        announce(session)
    return source


def _known(name: str) -> Preference:
    if name not in PREFERENCES:
        raise NotFound(f"There is no such setting. There are: {', '.join(PREFERENCES)}.")
    return PREFERENCES[name]
