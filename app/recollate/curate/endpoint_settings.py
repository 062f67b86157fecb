"""Checks on the settings that say where a tidy-up sends memory."""

from urllib.parse import urlsplit

from recollate import limits
from recollate.errors import Invalid
from recollate.files.addresses import is_web_address
from recollate.secrets.scan import scan

APIS = {"openai": "OpenAI-compatible", "anthropic": "Anthropic"}
KEY_VARIABLE = "RECOLLATE_TIDY_KEY"
_NO_KEY_HERE = f"A key belongs in the environment variable {KEY_VARIABLE}, not in a setting."


def parse_url(written: str) -> str:
    """No refusal repeats it, since it may hold a key."""
    url = written.strip().rstrip("/")
    limits.check_length("address", url, limits.DESCRIPTION_CHARACTERS)
    if not url:
        return ""
    if not is_web_address(url):
        raise Invalid("Give an address in ASCII that starts with http:// or https://.")
    if "@" in urlsplit(url).netloc or "?" in url or "#" in url or scan(url):
        raise Invalid(f"The address can hold no login, query or secret. {_NO_KEY_HERE}")
    return url


def parse_api(written: str) -> str:
    if (api := written.strip().lower()) not in APIS:
        raise Invalid(f"The API is {' or '.join(APIS)}.")
    return api


def parse_model(written: str) -> str:
    model = written.strip()
    limits.check_length("model's name", model, limits.NAME_CHARACTERS)
    if not model.isprintable():
        raise Invalid("A model's name is one line of printable characters.")
    if scan(model):
        raise Invalid(f"That looks like a secret, not a model's name. {_NO_KEY_HERE}")
    return model
