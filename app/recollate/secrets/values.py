"""Judge a value by its looks: a secret, or a word, a name or a stand-in for one?"""

import re

from recollate.secrets.vocabulary import DESCRIBING_WORDS, PLACEHOLDER_WORDS, WELL_KNOWN_PASSWORDS

# The start of a value says enough, and judging no more bounds the cost of a huge one.
_JUDGED = 256

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]", re.IGNORECASE)
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f-]{16,}", re.IGNORECASE)
_INNER_DIGITS = re.compile(r"[A-Za-z]\d+(?=[A-Za-z])")
_KEY_CHARACTERS = re.compile(r"[!-~]+")
_BLANKED = re.compile(r"•|\[redacted\]|\.\.\.|…|\*\*\*|(?i:x{5}|^x+$)|0{12}|^(.)\1*$")
_TEMPLATE = re.compile(
    r"""
      [$\#]\{\w+(?:[}.:\[(-]|$) | \$\([a-z<]+(?:\s|$) | \$\([A-Z_]+\) | ^\$[({] | \{\{[\ .$a-z]
    | ^\{\{ | ^<% | %\(\w+\) | \{\w{3,}\} | <[A-Za-z][A-Za-z\ _-]{3,}> | ^%\w+%$ | ^__\w+__$
    | ^<.*>$ | ^\[.*[\])]$ | ^\{.*\}$ | ^\(.*\)$ | ^[<{\[(][\w.:,-]*$
    | \$[A-Z]+_[A-Z]{2}
    | ^\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|\d)(?:$|[:./\[-])
    """,
    re.VERBOSE,
)
_NOT_A_CREDENTIAL = re.compile(
    r"""
    # A reference to where the secret is kept
      [a-z][a-z0-9+.-]*:// | (?:arn|env|file|vault|ssm|op|secret|keyring): | 1[Pp]assword
    | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$ | --[a-z] | -----BEGIN | \.\w+\.[a-zA-Z.]+$
    # A path or an address
    | (?:~|\.\.?)[/\\] | [A-Za-z]:\\ | /[A-Za-z.][a-z0-9_.-]{2,}(?:/|$)
    | [\w./-]+\.(?:md|txt|json|ya?ml|toml|env|pem|key|p12|pub|conf|ini|py|[jt]sx?|go|rs|sh)
      (?:[:\#][\w:-]+)?$
    | (?:[\w.-]+/)+[\w.-]+\.[a-z]{2,4}$ | //[a-z0-9-]+[./:] | \d{2,5}:\d{2,5}$
    | [\w.+-]+@[a-z0-9.-]+\.(?:com|org|net|io|dev)$
    # Hashed, encrypted or meant to be public
    | sha\d+[:-] | \$(?:2[aby]|argon2i?d?)\$ | ENC[\[(] | pk_(?:live|test)_
    # A version, a date, a quantity or a ticket
    | [v^~<>=]*\d+(?:\.[\dx]+)+(?:[:/+-][\w.]+)?$ | \d{4}-\d\d-\d\d | \d+[-–~/]\d{1,3}$
    | [<>=≥]*\d{1,3}\+?-?[a-z]{1,10}$ | [A-Z]{1,8}(?:-[A-Z]{2,8})*(?:-\d{1,5})+$ | [A-Z]*\#\d+$
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
      [&*!@:]?[A-Za-z_$]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)*!?(?:\(|\[|<[A-Za-z&'])
    | [&*]?[A-Za-z_$]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]+(?:\d{1,3}(?:[A-Z_][A-Za-z_]+)?)?)+[!?]?$
    """,
    re.VERBOSE,
)
_EXPRESSION = re.compile(
    r"\(\?[:=!P<]|\[\^\\|\[a-z|\[A-Z|\\[sdw][*+]|\)=>|\(\{$|^!\d,|^[\w.]+,\w+:"
    r"|^[A-Za-z_]{3,}=\w{1,3}$|^[\w.]{2,}\([\w.,]*\)(?:$|[,.{])|^\w+\.[a-z]{3,}\("
)
# Names with a digit in them, which would otherwise make a password of "OAuth2Provider".
_TECHNICAL_TERM = re.compile(
    r"""(?i: oauth2 | auth0 | k8s | i18n | ipv[46] | fido2 | ed25519 | secp256\w1 | x\.?509 | 2fa
           | argon2i?d? | pbkdf2 | base(?:32|64) | utf-?8 | (?:sha|aes|rsa)-?\d{1,4}
           | u?int(?:32|64) | (?:postgres(?:ql)?|mysql|phase|step|tier)\d\d?(?!\d) )
      | [HRE]S(?:256|384|512) | P-256 | EC2 | MD5 | ^S3 | (?:(?<=[a-z])V|\bv)\d(?!\d)
    """,
    re.VERBOSE,
)
_WORDS = re.compile(r"[\W_]*(?:[A-Za-z]+(?:[ _./|'’,:=-]+|[?!)]*$))+")
_NAME_PART = r"(?:[a-z]{1,14}\d{0,4}|\d{1,4})"
_JOINED_WORDS = re.compile(rf"{_NAME_PART}(?:[_/-]{_NAME_PART})+")


def looks_random(value: str) -> bool:
    """Whether little of the value reads as words."""
    value = value[:_JUDGED]
    if _HEX.fullmatch(value):
        return True
    if _JOINED_WORDS.fullmatch(value) and not _UNSPEAKABLE.search(max(_pieces(value), key=len)):
        return False
    pieces = _pieces(value)
    spoken = sum(
        len(piece)
        for piece in pieces
        if (piece in DESCRIBING_WORDS and len(piece) > 1)
        or (len(piece) > 3 and not _UNSPEAKABLE.search(piece))
    )
    return spoken < 0.62 * sum(map(len, pieces))


def is_distinctive(value: str) -> bool:
    """Whether the same characters elsewhere are surely the same secret."""
    value = value[:_JUDGED]
    if len(value) < 10 or len(set(value)) < 5:
        return False
    if len(value) >= 24 or (len(value) >= 16 and looks_random(value)):
        return True
    tests = (str.islower, str.isupper, str.isdigit, "!#$%&*+?@^~".__contains__)
    classes = sum(any(map(test, value)) for test in tests)
    return classes >= 3 or (classes == 2 and any(map(str.isdigit, value)) and value.isalnum())


def is_sample_token(body: str) -> bool:
    """Whether what follows a vendor's prefix is filler, as in documentation."""
    body = body[:_JUDGED]
    if re.search(r"[xX]{8}|0{16}", body) or _JOINED_WORDS.fullmatch(body.swapcase()):
        return True
    if _JOINED_WORDS.fullmatch(body):
        return True
    if _INNER_DIGITS.search(body) or looks_random(body):
        return False
    return _has_placeholder_word(_pieces(body))


def is_key(value: str) -> bool:
    """Whether a value could be a generated key or token."""
    value = value[:_JUDGED]
    if len(value) < 12 or not _KEY_CHARACTERS.fullmatch(value) or _stands_in(value):
        return False
    if value.isdigit() or _reads_as_code(value):
        return False
    if looks_random(value):
        return True
    # By chance, some keys can be pronounced; a name does not scatter digits like this.
    return len(_INNER_DIGITS.findall(value)) >= 3


def is_password(value: str, *, literal: bool) -> bool:
    """Whether a value could be a password.

    Plain words count only when `literal`: the syntax around them says that they are a value.
    """
    value = value[:_JUDGED]
    if len(value) < (5 if literal else 6) or _stands_in(value):
        return False
    if value.lower() in WELL_KNOWN_PASSWORDS or _reads_as_code(value):
        return False
    if is_key(value):
        return True
    words = _pieces(value)
    if _has_placeholder_word(words) or sum(map(len, words)) < len(value) / 2:
        return False
    described = [word in DESCRIBING_WORDS for word in words if not word.isdigit()]
    if _WORDS.fullmatch(value) or " " in value or (not value.isascii() and value.isalpha()):
        return _is_passphrase(value, described, literal=literal)
    if _JOINED_WORDS.fullmatch(value.lower()):
        return not all(described) and (literal or not any(described))
    return True


def _is_passphrase(value: str, described: list[bool], *, literal: bool) -> bool:
    if all(described) or re.search(r"passw|secret|^pass|pass$", value, re.IGNORECASE):
        return False
    if (
        value.isalpha()
        and len(described) >= 4
        and not re.fullmatch(r"[a-z]*(?:[A-Z]+[a-z]{2,})+", value)
    ):
        return not any(described)
    if len(described) == 1:
        return literal or (len(value) >= 20 and value.isalpha())
    if " " in value:
        return literal and len(described) >= 3 and value[0].islower() and sum(described) <= 1
    if literal:
        return sum(described) * 2 < len(described)
    return len(described) >= 4 and sum(described) <= 1 and bool(re.fullmatch(r"[a-z-]+", value))


def _is_technical_name(value: str) -> bool:
    rest, terms = _TECHNICAL_TERM.subn("-", value)
    if not terms or re.search(r"[\d!#$%&*@^]", rest):
        return False
    return len(rest) < 10 or not looks_random(rest)


def _reads_as_code(value: str) -> bool:
    if _EXPRESSION.search(value):
        return True
    if not _CODE.match(value) or re.search(r"[#%^@~]", value[1:]):
        return False
    name = re.split(r"[(\[<]", value)[0]
    if len(name) < len(value) and not re.search(r"[)\]>(\[][;,?!]?$|[\"'.]|[(\[<]\w+$", value):
        return False
    return not any(len(part) > 3 and _is_scrambled(part) for part in re.split(r"\W+", name))


def _is_scrambled(name: str) -> bool:
    return looks_random(name) and not re.fullmatch(r"[a-z_]+\d*|[A-Z_]+|(?:[A-Z]?[a-z]{2,})+", name)


def _stands_in(value: str) -> bool:
    if _BLANKED.search(value) or _TEMPLATE.search(value) or _NOT_A_CREDENTIAL.match(value):
        return True
    return _is_technical_name(value)


def _has_placeholder_word(words: list[str]) -> bool:
    return any(word in PLACEHOLDER_WORDS or word.startswith(("your", "changeme")) for word in words)


def _pieces(value: str) -> list[str]:
    """The words and numbers of a value, split at case changes too, in lower case."""
    return [piece.lower() for piece in _PIECE.findall(value)]
