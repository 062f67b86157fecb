import tomllib

import pytest

from recollate.connect.config import NameTaken
from recollate.connect.toml_config import TomlConfig
from recollate.files.json_spans import Malformed

ENTRY = {"command": 'C:\\é "x"\\python', "args": ["recollate", "mcp"], "env": {"A": "1"}}
CONFIG = TomlConfig("config.toml", "mcp_servers", ENTRY)
STALE = """\
[mcp_servers.recollate]
command = "/old/recollate" # mine
args = [
  "mcp",
]
enabled = false

[mcp_servers.recollate.env]
B = "2"

# About the next table.
[tui]
theme = "dark"
"""


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        'model = "x"',
        'model = "x"\r\n\r\n[tui]\r\na = nan\r\n\r\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\n# the end\n',
        "[mcp_servers]\n",
        'mcp_servers.a.command = "a"\n',
        'mcp_servers = {a = {command = "a"}} # inline\n',
        "mcp_servers = {}\n",
        'note = """\n[mcp_servers.recollate]\n"""\n',
    ],
)
def test_the_table_goes_in_and_out_leaving_every_other_byte(text):
    traces = {}
    connected = CONFIG.connected(text, traces)
    assert tomllib.loads(connected)["mcp_servers"]["recollate"] == ENTRY
    assert ("\r" in text) == ("\n" not in connected.replace("\r\n", "")) or "= {" in text
    assert CONFIG.connected(connected, traces) == connected
    assert CONFIG.disconnected(connected, traces) == text


def test_a_stale_entry_is_updated_and_keeps_what_the_user_added():
    connected = CONFIG.connected(STALE, {})
    entry = tomllib.loads(connected)["mcp_servers"]["recollate"]
    assert entry == ENTRY | {"enabled": False, "env": {"A": "1", "B": "2"}}
    assert "# mine" in connected


def test_removal_takes_subtables_but_leaves_the_comment_of_the_next_table():
    assert CONFIG.disconnected(STALE, {}) == '\n# About the next table.\n[tui]\ntheme = "dark"\n'


def test_another_server_of_our_name_is_neither_replaced_nor_removed():
    text = '[mcp_servers.recollate]\nurl = "http://localhost:1/mcp"\n'
    assert CONFIG.disconnected(text, {}) == text
    with pytest.raises(NameTaken):
        CONFIG.connected(text, {})


def test_a_fault_is_named_with_its_line():
    with pytest.raises(Malformed, match="invalid value") as fault:
        CONFIG.connected("a = 1\nmodel = gpt\n", {})
    assert fault.value.line == 2


@pytest.mark.parametrize(
    ("value", "cause"),
    [("[" * 150 + "]" * 150, "100 levels"), ("9" * 5_000, "digits")],
    ids=["deep", "long"],
)
def test_a_value_past_the_parsers_limits_is_refused_with_its_cause(value, cause):
    with pytest.raises(Malformed, match=cause):
        CONFIG.connected(f"a = {value}\n{STALE}", {})


def test_a_long_list_is_not_parsed_again_for_each_of_its_lines(monkeypatch):
    text = "a = [\n" + '  ["b"],\n  "c", # why\n' * 500 + "]\n"
    connected, parsed, loads = CONFIG.connected(text, {}), [], tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda each: parsed.append(len(each)) or loads(each))
    assert CONFIG.disconnected(connected, {}) == text
    assert sum(parsed) < 10 * len(text)


def test_a_pasted_no_break_space_is_named():
    with pytest.raises(Malformed, match=r"column 8 has the invisible U\+00A0") as fault:
        CONFIG.connected('a = 1\r\nmodel =\xa0"o3"\r\n', {})
    assert fault.value.line == 2
