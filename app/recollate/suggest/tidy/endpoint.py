"""The endpoint that a person has set up. There is no default one."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlmodel import Session

from recollate.curate import preferences
from recollate.curate.endpoint_settings import KEY_VARIABLE
from recollate.curate.preferences import get_preference
from recollate.errors import Invalid, Refusal
from recollate.files.addresses import is_loopback


class NotSetUp(Refusal):
    code = "disabled"

    def __init__(self) -> None:
        super().__init__(
            "No endpoint is set up, so nothing is sent. Set tidy.url and tidy.model, under "
            "Suggestions → Tidy-up or with `recollate settings set`."
        )


@dataclass(frozen=True)
class Endpoint:
    api: str
    base: str
    model: str
    token_budget: int
    answer_tokens: int
    timeout: int

    @property
    def url(self) -> str:
        """The setting may be a host, an API's base, or the whole address."""
        path = "/messages" if self.api == "anthropic" else "/chat/completions"
        if self.base.endswith(path):
            return self.base
        needs_version = self.api == "anthropic" or not urlsplit(self.base).path
        version = "/v1" if needs_version and not self.base.endswith("/v1") else ""
        return self.base + version + path

    @property
    def destination(self) -> str:
        return f"{self.model} at {self.url}"

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base)

    @property
    def may_use_proxy(self) -> bool:
        """Only as a tunnel, through which it reads nothing, and never to this machine."""
        return urlsplit(self.base).scheme == "https" and not self.is_local

    def key(self) -> str:
        """Read when it is needed, and kept in no object. Empty for a server that wants none."""
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Invalid(f"{KEY_VARIABLE} holds a character that no key has.")
        if key and not self.is_local and urlsplit(self.base).scheme != "https":
            raise Invalid(
                f"A key goes to another machine only over https. Use that, or unset {KEY_VARIABLE}."
            )
        return key


def has_key() -> bool:
    return bool(os.environ.get(KEY_VARIABLE, "").strip())


def required_endpoint(session: Session) -> Endpoint:
    if (endpoint := current_endpoint(session)) is None:
        raise NotSetUp
    return endpoint


def current_endpoint(session: Session) -> Endpoint | None:
    endpoint = Endpoint(
        api=get_preference(session, preferences.TIDY_API),
        base=get_preference(session, preferences.TIDY_URL),
        model=get_preference(session, preferences.TIDY_MODEL),
        token_budget=get_preference(session, preferences.TIDY_TOKEN_BUDGET),
        answer_tokens=get_preference(session, preferences.TIDY_ANSWER_TOKENS),
        timeout=get_preference(session, preferences.TIDY_TIMEOUT),
    )
    return endpoint if endpoint.base and endpoint.model else None
