"""Redaction."""

import json
import random

import pytest

from agent_history_core.extract.redact import redact_nameless
from agent_history_core.extract.text import scrub, scrub_within
from agent_history_core.sources.values import diff, flatten
from support import leaks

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


@pytest.mark.parametrize("seed", range(4))
def test_generated_secrets_in_generated_layouts_are_redacted_once_and_for_all(seed):
    for leak in leaks.leaks(seed, rounds=4):
        scrubbed = scrub(leak.text)
        assert not leak.shows_in(scrubbed), leak.text
        assert scrub(scrubbed) == scrubbed


def test_no_random_token_gets_through():
    rng = random.Random(1)
    assert {scrub(f"use {leaks.token(rng)} here") for _ in range(2000)} == {"use [REDACTED] here"}


@pytest.mark.parametrize(
    "text",
    [
        "run ${{DB_PASSWORD:-{}}}",
        "Server=db;Pwd={};Encrypt=true",
        "https://files.example.test/a?sv=1&sig={}&se=2",
        "https://{}@git.example.test/shop",
        "redis://default:{}@cache:6379",
        "the password is {} now",
        "API key: {}",
        "密码 password：{}，好",
        "aws configure set aws_secret_access_key {}",
        "machine example.test\n  login me\n  password {}",
        "ParameterKey=DBPassword,ParameterValue={}",
        "- value: {}\n  name: DB_PASSWORD",
        "secrets:\n  db: {}",
        "password = <<EOT\n{}\nEOT",
        "const key = process.env.API_KEY || '{}'",
        'source.setPassword("{}");',
        'get(url, auth=("me", "{}"))',
        '<property name="password"><value>{}</value></property>',
        "curl -u {}: https://example.test",
        "htpasswd -bc users me {}",
    ],
)
def test_only_the_value_is_taken(text):
    assert scrub(text.format("Wm4tR9xq2LpZ7vKd3nHs")) == text.format("[REDACTED]")


@pytest.mark.parametrize(
    "text", ["db:\n  password: {}\n", "PGPASSWORD={} psql", "login --password {} -v", '{{"secret": "{}"}}']
)
@pytest.mark.parametrize("word", ["letmein", "123456", "OpenSesame", "пароль123", "$ecret123", "my-plain-words"])
def test_a_weak_password_is_redacted_too(text, word):
    assert scrub(text.format(word)) == text.format("[REDACTED]")


def test_a_tools_arguments_keep_their_lines_and_lose_their_secrets():
    given = {"host": "db", "port": 1, "login": {"user": "me", "password": "letmein"}, "key": "Enter", "tags": ["a", ""]}
    assert flatten(given) == "db\nme\n[REDACTED]\nEnter\na"
    assert flatten({"Authorization": f"Bearer {BODY}", "page_token": BODY}) == f"Bearer [REDACTED]\n{BODY}"


def test_generated_arguments_are_redacted():
    rng = random.Random(1)
    for given, secret in (made for _ in range(20) for made in leaks.arguments(rng)):
        assert not leaks.Leak("", "", secret).shows_in(scrub(flatten(given))), given


def shown_lines(lines, text):
    return [line for line in lines if " " not in line and len(line) >= 16 and (line[:16] in text or line[-16:] in text)]


@pytest.mark.parametrize("filler", [100, 5000, 400_000])
def test_a_long_output_is_redacted_before_it_is_cut(filler):
    lines = leaks.key_lines(random.Random(filler))
    keys = "\n".join(lines * 30)
    middle = "ordinary line\n" * filler + "password: |\n  error-in-the-middle\n" + "ordinary line\n" * filler
    kept = scrub_within(f"start\n{keys}\n{middle}{keys}\nend", 1000)
    assert shown_lines(lines, kept) == []
    assert "error-in" not in kept
    assert kept.startswith("start\n")
    assert kept.endswith("\nend")
    assert len(kept) <= 1000


def test_an_edit_within_a_key_shows_none_of_it():
    rng = random.Random(1)
    old = leaks.key_lines(rng)
    new = [*old[:4], leaks.drawn(rng, leaks.ALPHANUMERIC, len(old[1])), *old[5:]]
    assert shown_lines(old + new, scrub(diff("\n".join(old), "\n".join(new)))) == []


@pytest.mark.parametrize("seed", range(10))
def test_output_that_arrives_in_pieces_is_redacted(seed):
    rng = random.Random(seed)
    lines, token, key = leaks.key_lines(rng), f"ghp_{BODY}", leaks.drawn(rng, leaks.ALPHANUMERIC, 60)
    whole, kept = "\n".join([*lines, f"use {token}", f"API_KEY={key}", "done"]), ""
    size = rng.randrange(20, 200)
    for start in range(0, len(whole), size):
        kept = scrub(kept + whole[start : start + size])
    assert shown_lines([*lines, token, key], kept) == []


def test_a_key_on_one_line_is_redacted():
    lines = leaks.key_lines(random.Random(1))
    assert scrub(json.dumps({"private_key": "\n".join(lines)})) == '{"private_key": "[REDACTED PRIVATE KEY]"}'
    assert shown_lines(lines, scrub(json.dumps("\n".join(lines[2:6])))) == []
    assert shown_lines(lines, scrub(" ".join(lines[:6]))) == []


def test_a_certificate_stays():
    body = leaks.key_lines(random.Random(1))[1:-1]
    certificate = "\n".join(["-----BEGIN CERTIFICATE-----", *body, "-----END CERTIFICATE-----"])
    assert scrub(certificate) == certificate


@pytest.mark.parametrize("rest", [";rest-of-it", "&x)7", BODY, f"/{BODY}=="])
def test_what_an_earlier_release_left_of_a_value_is_redacted(rest):
    assert scrub(f"DB_PASSWORD=[REDACTED]{rest}\nnext") == "DB_PASSWORD=[REDACTED]\nnext"


@pytest.mark.parametrize("value", ["Wm4tR9xq2LpZ7vKd", "tangerine42", "k#9!vT2$wq", "9f2c" * 8, f"Bearer {BODY}"])
def test_a_stored_argument_that_looks_like_a_secret_is_redacted(value):
    assert redact_nameless(f"db\n{value}\nshop") == "db\n[REDACTED]\nshop"


def test_other_stored_arguments_stay():
    kept = """/srv/shop/v2/app.py src/k8s/v1beta1 https://example.test/a?b=Zq7Zq7 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34
        3f786850e387550fdab836ed7e6dc881de23001b 3f786850e 2026-03-14T10:00:00Z v1.20.3-rc1 getUserById base64url
        Utf8Decoder files_with_matches **/*.{ts,tsx} me2@example.test feature/ABC-1234-login --max-depth [REDACTED]"""
    text = "\n".join([*kept.split(), "two words9 here"])
    assert redact_nameless(text) == text


@pytest.mark.parametrize(
    "unit", ['password="', "token=f(", "token: |\n ", "://a:", " :5432:a:b:", "mysql -p", "eyJ", "| key | a |\n", "\\"]
)
def test_hostile_text_is_redacted_to_its_end(unit):
    assert scrub(unit * 2000 + f" @\nuse ghp_{BODY}").endswith("use [REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "id: 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34",
        "key: 7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34",
        "repo_key: 3f786850e387550fdab836ed7e6dc881de23001b",
        "token = next_token()",
        "password: string",
        "    password: SecretStr",
        "def login(self, password: bytes):",
        "password: Optional[str] = None",
        "password: hashedPassword,",
        "    password=db_password",
        'password = ask("Password: ") or read("a")',
        'password = os.environ["DB_PASSWORD"]',
        "use lexer::token::Span;",
        "max_tokens=40960000",
        "API_KEY=$API_KEY",
        "API_KEY=your-api-key",
        "SECRET_KEY=\nDEBUG=true1234",
        "PASSWORD=$(cat /run/secrets/db)",
        "PASSWORD_MIN_LENGTH=1200",
        "token: ${{ secrets.DEPLOY_TOKEN }}",
        "secret = settings.secret_key",
        "secretName: tls-cert-2026",
        'cache_key = "users-2026-page-1"',
        'thumbnail_key = "photos/2026/small.png"',
        '"password": "Forgot your password?"',
        '"jsonwebtoken": "^9.0.2"',
        '<a href="/reset-password">Reset now</a>',
        "| password | string | yes |",
        "--- PASS: TestLogin2 (0.00s)",
        "cat: /etc/passwd: Permission denied",
        "the access-token lifetime is short",
        "Bearer authentication is used",
        "pass the --user and --password options",
        "mysql -u root -p shop",
        "docker run --name mongo -p 27017:27017 mongo",
        "find /var/lib/mysql -print",
        "arn:aws:secretsmanager:*:*:secret:shop-db-*",
        'token = state.push("bullet_list_open", "ul")',
        "arn:aws:logs:*:*:log-group:shop",
        "task-management-system-for-everyone",
        "/srv/sk-proj-payments-gateway-v3/app",
        "feature/sk-4821-Add-OAuth2-Login-For-Tablets",
        "https://example.com:8080/a@b",
        "http://127.0.0.1:8000?to=me@example.test",
        'first, last = "-----BEGIN PRIVATE' + ' KEY-----", "-----END PRIVATE KEY-----"',
    ],
)
def test_what_is_no_secret_stays(text):
    assert scrub(text) == text
