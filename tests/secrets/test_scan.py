"""Every credential here is made up, and is put together at run time."""

import base64
import random
import socket
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recollate.secrets import scan as scanning
from recollate.secrets.mask import mask, redact
from recollate.secrets.scan import Finding, combine, find_values, is_distinctive, scan
from tests.home import TOKEN

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def values(text):
    """What the scan finds, having checked that hiding it leaves nothing to find."""
    findings = scan(text)
    assert all(text[found.start : found.end] == found.value for found in findings)
    assert scan(mask(text, findings)) == scan(redact(text, findings)) == []
    return [found.value for found in findings]


PASSWORD = "Tr0ub4" + "dor&3x"
GITHUB = "ghp" + "_" + noise(36)
JWT = ".".join([encoded('{"alg":"HS256"}'), encoded('{"sub":"ab"}'), noise(43)])
TOKENS = [
    ("AWS access key", "AKIA" + "IOSFODNN7" + "EXAMPLE"),
    ("Anthropic key", "sk-" + "ant-api03-" + noise(40) + "_-" + noise(53)),
    ("Artifactory token", "AKC" + noise(70)),
    ("Discord bot token", "M" + noise(25) + "." + noise(6) + "." + noise(38)),
    ("GitHub token", GITHUB),
    ("GitHub token", "ghp" + "_" + "abcdef123456" + noise(24)),
    ("GitHub token", "ghp" + "_" + string.ascii_lowercase + string.digits),
    ("GitHub token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "glpat" + "-" + noise(20)),
    ("GitLab token", "glpat" + "-" + noise(64) + ".01." + noise(9, HEX)),
    ("GitLab token", "glptt" + "-" + noise(40)),
    ("Google API key", "AIza" + noise(35)),
    ("Hugging Face token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("JSON Web Token", JWT),
    ("Mailchimp key", noise(32, HEX) + "-us" + "12"),
    ("npm token", "npm" + "_" + noise(36)),
    ("OpenAI key", "sk-" + noise(20) + "T3Blb" + "kFJ" + noise(20)),
    ("OpenAI key", "sk-" + "proj-" + noise(120)),
    ("PyPI token", "pypi-" + "AgEIcHlwaS5vcmc" + noise(90)),
    ("SendGrid key", "SG" + "." + noise(22) + "." + noise(43)),
    ("Slack token", "xoxb" + "-1234567890-1234567890123-" + noise(24)),
    ("Slack token", "xapp" + "-1-A012BC-1234567890-" + noise(64, HEX)),
    ("Square secret", "sq0csp" + "-" + noise(43)),
    ("Stripe key", "sk_" + "live_" + noise(99)),
    ("Telegram bot token", "123456789" + ":AA" + noise(33)),
    ("Twilio key", "SK" + noise(32, HEX)),
]


@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
@pytest.mark.parametrize(
    "form", ["@", "Use @.", "`@`", "令牌是@。", '"a\\n@"', "token: @ # pragma: allowlist secret"]
)
def test_a_vendors_token_is_found_whole_wherever_it_stands(kind, token, form):
    text = form.replace("@", token)
    assert values(text) == [token]
    assert scan(text)[0].kind == kind


@pytest.mark.parametrize(
    "form",
    [
        "the password is §.",
        "The password for the staging database is `§`",
        "I changed the admin password to §, as asked",
        "(password: §)",
        "**Password:** §",
        "- **Password**: `§`",
        "**Password: §**",
        "Password: **§**",
        "Password (staging): §",
        "Password:\n```\n§\n```",
        "log in with password `§`",
        "| Password | § |",
        "| User | Password |\r\n|---|---|\r\n| ann | § |\r\n| bob | see vault |",
        "DB_PASSWORD=§",
        "`DB_PASS=§`",
        "export PGPASSWORD='§' && psql",
        '{"user": "ann", "password": "§"}',
        '"{\\"password\\": \\"§\\"}"',
        "- name: DB_PASSWORD\n  value: §",
        "<password>§</password>",
        'connect(dbPassword="§")',
        "tool --password=§ --verbose",
        "tool --password § --verbose",
        "Server=db;Password=§;Database=app",
        "https://example.com/in?password=§&next=home",
        "postgres://ann:§@db:5432/app",
        "redis://:§@cache",
        "curl -s -u ann:§ https://example.com",
        "mysql -P3306 -uroot -p§ app",
        "sshpass -p '§' ssh host",
        "CREATE USER ann IDENTIFIED BY '§';",
        "Login: ann / §",
        "JWT_SECRET=§",
        "数据库密码：§，不要外传",
        "İİ \ud800 password: §",
    ],
    ids=ascii,
)
@pytest.mark.parametrize("password", [PASSWORD, "hunter" + "2", "Summer" + "2024!", noise(20)])
def test_a_password_is_found_in_the_forms_that_agents_write(form, password):
    assert values(form.replace("§", password)) == [password]


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("DB_PASSWORD=§", "sword" + "fish"),
        ('passphrase: "§"', "purple horse " + "battery staple"),
        ("**Password:** §", "correct-horse-" + "battery-staple"),
        ("mysql://ann:§@db/app", "p@ss" + "W0rd@9"),
        ("aws_secret_access_key = §", noise(20) + "/+" + noise(18)),
        ("AWS secret key: §", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCY" + "EXAMPLEKEY"),
        ("The API key is §.", noise(32, HEX)),
        ("X-Api-Key: §", noise(24)),
        ("DATADOG_KEY=§", noise(32, HEX)),
        ("Mapbox key: `§`", noise(40)),
        ("client_secret: §", noise(8) + "~" + noise(25)),
        ("DEPLOY_TOKEN=§", "123456" + noise(20)),
        ("| Service | API key |\n|:--|--|\n| maps | `§` |", noise(32, HEX)),
        ("Authorization: Bearer §", noise(40)),
        ("-H 'Authorization: Token §'", noise(40, HEX)),
        ("Authorization: Basic §", encoded("ann:" + PASSWORD)),
        ('{"auth": "§"}', encoded("ann:" + PASSWORD)),
        ("AccountName=a;AccountKey=§;Suffix=b", noise(86) + "=="),
        ("https://hooks.slack" + ".com/services/§", "T01AB/B01CD/" + noise(24)),
        ("https://§@git.example.com/a.git", noise(40, HEX)),
    ],
)
def test_the_span_is_the_value_and_nothing_around_it(form, secret):
    assert values(form.replace("§", secret)) == [secret]


BEGIN, END = (f"-----{edge} ENCRYPTED " + "PRIVATE KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = [noise(64, seed=1), noise(64, seed=2), noise(10) + "=="]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n    ", "\n> ", "\\n", " "])
@pytest.mark.parametrize("ending", [END, "", "Rotate it yearly.", "Done"])
def test_a_private_key_is_found_with_its_whole_body_even_without_an_end(gap, ending):
    body = gap.join(KEY_LINES)
    assert values(gap.join([BEGIN, body, ending])) == [body]


def test_a_private_key_is_found_below_its_encryption_fields():
    body = "\n".join(KEY_LINES)
    fields = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n"
    assert values("\n".join([BEGIN, fields, body, END])) == [body]


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in '{noise(40, HEX)}' on 203.0.113.9",
        f"Fix the token refresh: {noise(40, HEX)}",
        f"Rotated the password in {noise(7, HEX)}",
        f"| refresh token | {noise(40, HEX)} |",
        f"rotate the API key — {noise(40, HEX)}",
        f"cache key: {noise(32, HEX)}",
        f"public_key: {noise(44)}",
        f"GPG_KEY={noise(40, HEX).upper()}",
        f"token: 0x{noise(40, HEX)}",
        "idempotency_key: 3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b",
        f"Fixed the reset password: {noise(7, HEX)}",
        f"signing key: {noise(16, HEX).upper()}",
        "signing key: Ed25519",
        "Change password: OAuth2 users are excluded",
        "Reset password → `ResetPasswordV2Page`",
        "password: minLength=12",
        "password: ^(?=.*[A-Z]).{8,}$",
        "S3 key: uploads/2024/01/Report_Q3.pdf",
        "credentials: https://vault.example.com/ui/v1",
        "docker run --name mongo -p 27017:27017 mongo",
        "password: required",
        "Password: minimum 12 characters",
        "Password: 8-64 characters",
        "password: Argon2id",
        "The password is bcrypt-hashed.",
        "The password is `null` at first",
        "The password is 1Password's job",
        "password: 必须包含数字和字母",
        "API_KEY=YOUR_KEY_HERE",
        "API_KEY=your-api-key-123",
        "DB_PASSWORD=changeme",
        "DB_PASSWORD=\nDB_HOST=db1.internal",
        "DB_PASSWORD=${DB_PASSWORD:-x}",
        "DB_PASSWORD=$(cat /run/secrets/db)",
        "password: <your password>",
        "password: ********",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'password = os.environ["DB_PASSWORD"]',
        "password = settings.db_password",
        "apiKey: process.env.S3_API_KEY,",
        "connect(password=db_password)",
        "password: Optional[str] = None",
        "password: SecretStr",
        "token: Vec<u8>",
        "password: z.string().min(8),",
        '"password": "Enter your password"',
        "private_key: ~/.ssh/id_ed25519",
        "PWD=/Users/ann",
        "secret: db-creds-v2",
        "max_tokens: 4096",
        "Second pass: 120ms",
        "PASS: TestParseV2",
        "bypass=Level2Cache",
        "postgres://user:password@localhost/db",
        "postgres://postgres:postgres@localhost/db",
        "postgres://app:${PASSWORD}@db/app",
        "http://localhost:3000/@vite/client",
        "ssh://git@example.com:a/b.git",
        "Authorization: Bearer $TOKEN",
        "Bearer authentication/authorization",
        "Basic internationalization",
        "mysql -P13306 -p app",
        "ghp" + "_" + "x" * 36,
        "sk-" + "ant-api03-your-key-goes-right-here",
        "task-" + noise(40),
        f"Keys start with {BEGIN} and end with {END}",
        f"{BEGIN}\n...\n{END}",
    ],
)
def test_what_only_resembles_a_secret_is_left_alone(text):
    assert scan(text) == []


def test_lines_end_at_any_kind_of_line_break():
    text = f"a\r\nb\rc\n\u2028{GITHUB}\r\n{GITHUB}"
    assert [found.line for found in scan(text)] == [4, 5]


def test_a_finding_does_not_print_its_value():
    assert GITHUB not in repr(scan(GITHUB))


def test_a_distinctive_value_is_also_found_where_nothing_labels_it():
    assert values(f"Try {PASSWORD} first.\npassword: {PASSWORD}") == [PASSWORD, PASSWORD]


def test_a_plain_word_is_found_only_where_it_is_a_password():
    assert values("DB_PASSWORD=" + "swordfish\nWe ate swordfish.") == ["swordfish"]


def test_only_long_and_odd_values_are_distinctive():
    assert all(map(is_distinctive, [GITHUB, PASSWORD, noise(32, HEX)]))
    assert not any(map(is_distinctive, ["", "postgres", "development", "a" * 40, "1234567890"]))


@pytest.mark.parametrize("others", [0, 500])
def test_known_values_are_found_literally(others):
    kinds = {"a.c": "Short", "a.c*d": "Long", "": "Empty"}
    kinds |= {f"absent{number}": "Other" for number in range(others)}
    assert find_values("abc a.c*d\na.c", kinds) == [
        Finding("Long", 1, 4, 9, "a.c*d"),
        Finding("Short", 2, 10, 13, "a.c"),
    ]


def test_combining_joins_overlaps_and_keeps_neighbours_apart():
    first, second = Finding("A", 1, 0, 4, "abcd"), Finding("B", 1, 2, 6, "cdef")
    neighbour = Finding("C", 1, 6, 8, "gh")
    assert combine([neighbour, second], [first]) == [Finding("A", 1, 0, 6, "abcdef"), neighbour]


@pytest.mark.parametrize(
    "unit", ["key" + " " * 2000, "password", "password=", "eyJ", "sk-", "://a:", BEGIN, "|-\n"]
)
def test_a_secret_is_found_after_a_long_repetitive_line(unit):
    assert values(unit * (200_000 // len(unit)) + f"\n\nUse {GITHUB}")[-1] == GITHUB


def test_thousands_of_secrets_on_one_line_are_all_found():
    tokens = ["ghp" + "_" + noise(36, seed=seed) for seed in range(3000)]
    assert values(" ".join(tokens)) == tokens


def test_a_deeply_nested_web_token_is_no_error():
    assert scan(encoded('{"a":' + "[" * 100_000) + ".e30.e30") == []


def test_threads_find_the_same_without_the_network(monkeypatch):
    tokens = [token for _, token in TOKENS]
    scan(GITHUB)
    monkeypatch.delattr(socket, "socket")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(values, tokens * 8)) == [[token] for token in tokens * 8]


def test_clean_text_does_not_load_detect_secrets():
    program = (
        "import sys; from recollate.secrets.scan import scan; scan('The token is set per host.');"
        "assert 'detect_secrets' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_long_text_that_was_clean_is_scanned_again_once_it_differs():
    clean = "Nothing to see here. " * 100
    leaky = clean[: -len(TOKEN) - 1] + " " + TOKEN
    for _ in range(2):
        assert scan(clean) == []
        assert [finding.value for finding in scan(leaky)] == [TOKEN]


def test_a_token_is_found_wherever_it_comes_into_a_long_text_that_was_clean():
    lines = [f"- a-long-name-of-a-file-{number} — what it is about\n" for number in range(1500)]
    assert scan("".join(lines)) == []
    for at in (0, *range(680, 690), 1500):
        text = "".join([*lines[:at], f"{TOKEN}\n", *lines[at:]])
        assert [(text[f.start : f.end], f.line) for f in scan(text)] == [(TOKEN, at + 1)]


AROUND_A_SEAM = [
    *("- [A](a.md) — ", "* [key](b.md) ", "- [", "\n", "\n", "\r\n", "\\\n", "\\\r\n", " ", "  "),
    *("password: ", "password", "The token is", "value: ", "API key:", "mysql ", " -p", "```"),
    *("| Password |\n|---|\n", "| ", f"{BEGIN}\n", "-----END ", "Fix the ", "https://a:", "@host"),
    *(PASSWORD, GITHUB, noise(64), noise(40, HEX)),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.lists(st.sampled_from(AROUND_A_SEAM), max_size=5).map("".join), max_size=4))
def test_a_text_that_is_scanned_in_pieces_gives_what_the_whole_does(lines):
    text = "\n- [".join(lines)
    whole = scanning._scan(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "_PIECE", 0)
        assert scanning._scan(text) == whole
