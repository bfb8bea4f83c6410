"""The pure functions: redaction, command lines, error signatures and entities."""

import pytest

from agent_history_core.extract import entities, failures, shell, terms
from agent_history_core.extract.text import scrub, scrub_within
from agent_history_core.sources.events import Kind, Message

BODY = "Zq7" * 12  # Tokens are put together here, so that no scanner takes this file for a leak.
TOKENS = [
    *(
        prefix + BODY
        for prefix in (
            "sk-",
            "sk-ant-api03-",
            "sk-proj-",
            "ghp_",
            "github_pat_",
            "glpat-",
            "xoxb-",
            "AIza",
            "npm_",
            "hf_",
            "sk_live_",
        )
    ),
    "AKIA" + "Q7" * 8,
    ".".join(["eyJ" + BODY, "eyJ" + BODY, BODY]),
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("around", ["use {} here", '{{"k":"a\\n{}"}}', "密钥{}好"])
def test_tokens_are_redacted(token, around):
    assert scrub(around.format(token)) == around.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://admin:{}@db.example.com/shop",
        "redis://:{}@cache:6379",
        "export DB_PASSWORD={} && run",
        "AWS_SECRET_ACCESS_KEY = {}",
        "SECRET_KEY_BASE={}",
        'config = {{"apiKey": "{}", "x": 1}}',
        '{{\\"client_secret\\": \\"{}\\"}}',
        "  password: {}\n",
        "GITHUB_TOKEN='{}'",
        "login --password {} --fast",
        "curl -H 'Authorization: Bearer {}'",
        "curl -H 'x-api-key: {}'",
        "https://example.com/?access_token={}&page=2",
    ],
)
def test_named_secrets_are_redacted(text):
    assert scrub(text.format("h0rse-B4ttery-st4ple9")) == text.format("[REDACTED]")


def test_private_keys_are_redacted_even_when_cut():
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + (BODY + "\n") * 5
    assert scrub(f"a\n{key}-----END RSA PRIVATE KEY-----\nb") == "a\n[REDACTED PRIVATE KEY]\nb"
    assert scrub(f"a\n{key}and so on") == "a\n[REDACTED PRIVATE KEY]\nand so on"


@pytest.mark.parametrize("offset", range(0, 1400, 37))
def test_shortening_never_leaves_half_a_secret(offset):
    filler = "word " * 4000
    for text in (filler[:offset] + f" ghp_{BODY} " + filler, filler + f" ghp_{BODY} " + filler[:offset]):
        assert "Zq7" not in scrub_within(text, 1000)


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "id: 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34",
        "token = next_token()",
        "password: string",
        "max_tokens=40960000",
        "API_KEY=$API_KEY",
        "secret = settings.secret_key",
        'cache_key = "users-2026-page-1"',
        "task-management-system-for-everyone",
        "https://example.com:8080/a@b",
    ],
)
def test_what_is_no_secret_stays(text):
    assert scrub(text) == text


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("cd x && FOO=1 timeout 60 uv run pytest -q 2>&1 | tail -5", ["uv run pytest"]),
        ("docker compose -f a.yml logs api", ["docker compose logs api"]),
        ("git -C sub commit -m 'a; b && c'; git status", ["git commit"]),
        ("python3 - <<'EOF'\nimport os\nrun(it)\nEOF\nmake all", ["python", "make all"]),
        ("for f in *.py; do cat $f; done", []),
        ("sed -i s/a/b/ f && sed -n 1p f", ["sed"]),
        ("pip install requests", ["pip install"]),
    ],
)
def test_the_working_steps_of_a_command_line(command, names):
    assert [step.name for step in shell.steps(command) if not step.looks] == names


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/a.ts(12,5): error TS2322: Type is wrong", "lib/b/c.ts(99,1): error TS2322: Type is wrong"),
        ("main.go:4:2: undefined: harbour", "./cmd/x/y.go:88:13: undefined: harbour"),
        (
            "2026-01-02T03:04:05Z ERROR job 81 lost /tmp/a1/x after 1.5s",
            "2025-11-12 13:14:15 ERROR job 7 lost C:\\Temp\\b\\y after 30s",
        ),
        ("Error: no object 3f786850e3 at 0x7ffe12", "Error: no object 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34 at 0x1"),
    ],
)
def test_a_signature_ignores_what_varies(one, other):
    assert failures.signature(one) == failures.signature(other)
    assert failures.error_lines(f"noise\n{one}\nnoise", failed=False) == [one]


def test_a_signature_keeps_what_tells_errors_apart():
    lines = [
        "error TS2322: x",
        "error TS2345: x",
        "Error: status 403",
        "Error: status 404",
        "No module named 'a'",
        "No module named 'b'",
    ]
    assert len(set(map(failures.signature, lines))) == len(lines)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            Message(Kind.PROMPT, "Fix the rate limiter in src/api.py; it uses postgres and Node.js"),
            {"topic:rate limiter", "topic:PostgreSQL", "path:src/api.py"},
        ),
        (
            Message(Kind.EDIT, "+import numpy as np\n+from a.b import c\n-import old", path="/w/x.py"),
            {"api:numpy", "api:a", "path:x.py"},
        ),
        (
            Message(Kind.EDIT, "+import x from '@scope/pkg/sub'\n+import y from './local'", path="/w/x.ts"),
            {"api:@scope/pkg", "path:x.ts"},
        ),
        (Message(Kind.COMMAND, "npm install zod@3 --save"), {"command:npm install", "api:zod"}),
    ],
)
def test_entities(message, expected):
    assert set(entities.entities(message, terms.tokens(message.text), [], "/w")) == expected
