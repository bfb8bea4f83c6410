"""Redaction."""

import pytest

from agent_history_core.extract.text import scrub, scrub_within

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
