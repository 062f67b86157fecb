"""The HTTP status of each kind of refusal."""

from recollate.errors import Refusal

_STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "read_only": 403,
    "not_found": 404,
    "ambiguous": 409,
    "confirm": 409,
    "conflict": 409,
    "too_large": 413,
    "invalid": 422,
    "secret": 422,
    "unusable_config": 422,
    "rate_limited": 429,
    "unavailable": 503,
}


def http_status(refusal: Refusal) -> int:
    return _STATUSES.get(refusal.code, 400)
