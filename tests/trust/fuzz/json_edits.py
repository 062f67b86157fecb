"""An agent's JSON settings, which we connect and disconnect."""

import json

from recollate.connect.json_config import Flag, Hook, JsonConfig, Server
from recollate.files.json_spans import Malformed, is_blank, parse
from tests.trust.fuzz.inputs import ODD, texts_of

SERVER = {"command": "/bin/recollate", "args": ["mcp"]}
HOOK = Hook("Start", {"command": "recollate hook start x"}, {})
CONFIG = JsonConfig("", [Server("servers", SERVER), HOOK, Flag(("ours",), False)])

SEEDS = [
    '{\n  "servers": {\n    "x": {"command": "x"}\n  },\n  "hooks": {"Start": []}\n}\n',
    '// mine\r\n{"servers": { /* none */ }, "a": [1.5e3, null,], // why\r\n}',
    '{"hooks": {"Start": [{"hooks": [{"command": "\\u00e9"}]} // last\n]}}',
]
WORDS = [*'{}[],:"\\', "{}", "[]", "//", "/**/", "// c\n", '"a":1', "null", '"servers":', *ODD]


def check(data):
    [text] = texts_of(data, 1)
    try:
        strict = json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        pass
    else:
        assert _value(text) == strict, "we read JSON as the standard library does"
    traces = {}
    try:
        connected = CONFIG.connected(text, traces)
    except Malformed as fault:
        assert "must be" in str(fault) or not _parses(text), "only a faulty file is refused"
        return
    before, after = {} if is_blank(text) else _value(text), _value(connected)
    assert after["servers"].pop("recollate") == SERVER, "our entry reads back"
    assert after["servers"] == before.get("servers", {})
    assert all(after[key] == before[key] for key in before if key not in ("hooks", "ours"))
    assert CONFIG.connected(connected, traces) == connected, "connecting twice changes nothing"
    if "ours" not in before:
        assert CONFIG.disconnected(connected, traces) == text, "disconnecting gives the bytes back"


def _value(text):
    return parse(text).value(text)


def _parses(text):
    try:
        return bool(parse(text))
    except Malformed:
        return False
