"""An agent's TOML settings, in which we set and remove a server and a flag."""

import tomllib

from recollate.connect.toml_config import TomlConfig, statements
from recollate.connect.toml_flag import TomlFlag
from recollate.files.json_spans import Malformed
from tests.trust.fuzz.inputs import ODD, texts_of

SERVER = {"command": "/bin/recollate", "args": ["mcp"]}
EDITS = [
    (TomlConfig("", "servers", SERVER), "servers", "recollate", SERVER),
    (TomlFlag("", "features", "memories", False), "features", "memories", False),
]

SEEDS = [
    '# mine\nmodel = "x"\n\n[features]\nother = true\n\n[servers.x]\nargs = [\n  "a", # b\n]\n',
    'servers = { x = { command = "x" } }\r\nfeatures.memories = true\r\nt = """\r\n[a]\r\n"""',
    '[servers.recollate]\ncommand = "old/recollate"\nargs = ["mcp"]\n# next\n[[b]]\nc = 1979-05-27',
]
WORDS = [*'{}[],."#', " = ", '"""', "'''", "[servers]\n", "[features]\n", "a = 1\n", "nan", *ODD]


def check(data):
    [text] = texts_of(data, 1)
    for config, table, key, value in EDITS:
        traces = {}
        try:
            connected = config.connected(text, traces)
            assert config.connected(connected, traces) == connected, "twice changes nothing"
            disconnected = config.disconnected(connected, traces)
        except Malformed:
            continue
        assert "".join(statement for statement, _ in statements(text)) == text
        written = tomllib.loads(connected)[table][key]
        assert written == value or written.items() >= value.items(), "our entry reads back"
        assert key not in tomllib.loads(disconnected).get(table, {}), "and goes again"
        if key not in tomllib.loads(text).get(table, {}):
            assert disconnected == text, "disconnecting gives the bytes back"
