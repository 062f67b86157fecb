"""One request to the endpoint, which can be cancelled at any point, and what may go wrong."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime

import httpx2

from recollate.curate.endpoint_settings import APIS, KEY_VARIABLE
from recollate.files.document import one_line
from recollate.store.tables import Json
from recollate.suggest.tidy.endpoint import Endpoint
from recollate.suggest.tidy.wire import Answer, Wire

POLL_SECONDS = 0.2
_ANSWER_BYTES = 4 * 1024 * 1024
_SHOWN_CHARACTERS = 200
_BUSY = (408, 409, 429)  # and every 5xx, as in both makers' clients
_SHOULD_RETRY = {"true": True, "false": False}
_NO_MONEY = re.compile("insufficient_quota|billing_error|spend_limit_reached")


class Cancelled(Exception):
    pass


class Failure(Exception):
    """This topic stays unread. Another may fare better."""


class Hopeless(Failure):
    """No other topic would fare better."""


class Busy(Failure):
    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait  # seconds, if the server says


class Unanswered(Failure):
    """The model may have worked on it, and charged for that."""


def ask(
    wire: Wire,
    text: str,
    most_tokens: int,
    is_cancelled: Callable[[], bool],
    mask: Callable[[str], str],
) -> Answer:
    """`mask` takes the secrets out of what a server says."""
    key = wire.endpoint.key()
    while True:
        request = wire.request(text, most_tokens)
        response, data = asyncio.run(_post_unless(is_cancelled, wire, key, request))
        said = data[: 64 * 1024].decode(errors="replace")
        if response.is_success or not wire.adapt(response.status_code, said):
            break
    if not response.is_success or (answer := wire.answer(data)) is None:
        message = _message(said)
        message = mask(message.replace(key, "[key]") if key else message)
        if not response.is_success:
            raise _failure(response, message, is_unpaid=bool(_NO_MONEY.search(said)))
        if message:  # a gateway that has sent its 200 can tell of a failure only so
            raise Unanswered(
                f"The endpoint answers with an error: “{message[:_SHOWN_CHARACTERS]}”."
            )
        raise Unanswered(f"The answer is not in the shape of the {APIS[wire.endpoint.api]} API.")
    # Local servers take any word as a key, and such a word may well stand in a draft.
    if len(key) >= 12 and key in answer.text:
        raise Unanswered("The answer holds the key, so none of it was kept.")
    return answer


async def _post_unless(
    is_cancelled: Callable[[], bool], wire: Wire, key: str, request: Json
) -> tuple[httpx2.Response, bytes]:
    """Cancelling closes the connection, which tells a local server to stop working."""
    task = asyncio.create_task(_post(wire, key, request))
    while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
        if is_cancelled():
            raise Cancelled  # and `asyncio.run` cancels the task
    return task.result()


async def _post(wire: Wire, key: str, request: Json) -> tuple[httpx2.Response, bytes]:
    endpoint, data = wire.endpoint, bytearray()
    headers = wire.headers(key) | {"Accept-Encoding": "identity"}
    try:
        async with (
            asyncio.timeout(endpoint.timeout),  # for the whole answer, however it trickles
            _client(endpoint) as client,
            client.stream("POST", endpoint.url, json=request, headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > _ANSWER_BYTES:
                    raise Unanswered("The answer is larger than 4 MiB, the limit.")
    except TimeoutError:
        raise Unanswered(
            f"No whole answer came in {endpoint.timeout:,} s (tidy.timeout)."
        ) from None
    except (httpx2.ConnectError, httpx2.ProxyError, httpx2.InvalidURL) as error:
        raise Hopeless(f"Cannot connect to {endpoint.url}: {error}.") from None
    except httpx2.HTTPError as error:  # its words may hold a header
        raise Unanswered(f"The answer broke off ({type(error).__name__}).") from None
    return response, bytes(data)


def _client(endpoint: Endpoint) -> httpx2.AsyncClient:
    try:
        return httpx2.AsyncClient(
            timeout=None, follow_redirects=False, trust_env=endpoint.may_use_proxy
        )
    except (ValueError, ImportError, OSError, httpx2.InvalidURL):  # their words may hold a login
        raise Hopeless(
            "The environment names a proxy or certificates that cannot be used. Check "
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and SSL_CERT_FILE. SOCKS is not supported."
        ) from None


def _failure(response: httpx2.Response, said: str, *, is_unpaid: bool) -> Failure:
    status = response.status_code
    if status < 400:
        return Hopeless(
            f"The endpoint redirects ({status}), and no redirect is followed. "
            "Set tidy.url to the final address."
        )
    if status in (401, 403):  # these tend to repeat a part of the key
        return Hopeless(f"The endpoint refuses access ({status}). Check {KEY_VARIABLE}.")
    message = f"The endpoint answers {status}" + (
        f": “{said[:_SHOWN_CHARACTERS]}”." if said else "."
    )
    if is_unpaid or status == 402:  # most send 429 for it, but no waiting helps
        return Hopeless(f"{message} Check the account's credit and spending limit.")
    is_busy = status in _BUSY or status >= 500
    if _SHOULD_RETRY.get(response.headers.get("x-should-retry", ""), is_busy):
        return Busy(message, _wait(response.headers))
    if status in (404, 405):
        return Hopeless(f"{message} Check tidy.url, tidy.api and tidy.model.")
    is_too_long = status == 413 or "context" in said or "too long" in said
    return Failure(f"{message} Lower tidy.topic_bytes." if is_too_long else message)


def _message(said: str) -> str:
    """Both APIs put it in `error`, Mistral at the top. A proxy's page of HTML is left out."""
    try:
        body = json.loads(said)
        error = body.get("error", body)
        message = error["message"] if isinstance(error, dict) else error
    except (ValueError, LookupError, AttributeError, RecursionError):
        return ""
    return one_line(message) if isinstance(message, str) else ""


def _wait(headers: httpx2.Headers) -> float | None:
    milliseconds = _seconds(headers.get("retry-after-ms", ""))
    return milliseconds / 1000 if milliseconds else _seconds(headers.get("retry-after", ""))


def _seconds(retry_after: str) -> float | None:
    """It is a number of seconds, or a date."""
    try:
        if retry_after.strip().replace(".", "", 1).isdecimal():
            return min(float(retry_after), 1e9)
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
