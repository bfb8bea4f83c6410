"""Redaction in what programs print and people write around a secret, and what only resembles one."""

import json
import random
import re

import pytest

from agent_history_core.extract.text import scrub
from agent_history_core.sources.values import flatten
from agent_history_core.system.secrets.patterns import compiled, mended
from support import leaks

RANDOM = "Wm4tR9xq2LpZ7vKd3nHs"
PHRASE = "otter-cinder-meadow-violin"


def assert_taken(layout, value):
    expected = layout.replace("§", "[REDACTED]")
    assert scrub(layout.replace("§", value)) == expected
    assert scrub(expected) == expected


@pytest.mark.parametrize(
    "margins",
    [
        ("{}:", "{}-"),
        ("{}:", "{}:"),
        ("ops/app-2-b.yml:{}:", "ops/app-2-b.yml-{}-"),
        ("Makefile-{}-", "Makefile:{}:"),
        (r"C:\ops\app.yml:{}:", r"C:\ops\app.yml-{}-"),
        ("app/[id]/a.yml:{}:", "app/[id]/a.yml-{}-"),
        ("./ops/app.yml:", "./ops/app.yml-"),
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "  - name: SMTP_PASSWORD\n    value: §",
        "  - value: §\n    name: SMTP_PASSWORD",
        'variable "api_token" {\n  type    = string\n  default = "§"\n}',
        "  <key>ClientSecret</key>\n  <string>§</string>",
        "  password: |\n    §\n    §\n  port: 5000",
        "api_keys:\n  - §",
        "pg.example.test:5432:orders:me:§",
        "| password | § |",
        "| user | password |\n|---|---|\n| me | § |",
    ],
)
def test_a_layout_is_read_behind_the_margins_of_grep(layout, margins):
    lines = [margins[number > 9].format(number) + line for number, line in enumerate(layout.split("\n"), 9)]
    assert_taken("\n".join(lines), RANDOM)


def test_margins_are_read_within_json():
    assert_taken(json.dumps({"out": "3:- name: API_TOKEN\n4-  value: §\n5-x: 1"}, ensure_ascii=False), RANDOM)


@pytest.mark.parametrize("value", [RANDOM, "Marmalade2031", PHRASE])
@pytest.mark.parametrize(
    "layout",
    [
        "my password is: §",
        "This is the API key:\n\n§\n\nThanks",
        "access token:\n```text\n§\n```",
        'reset her password to "§" today',
        "The password of the reporting replica is §.",
        "the api key I made yesterday is `§`",
        "the password has been changed to §",
        "[Note] A temporary password is generated for me@localhost: §",
        "Password for the search user (reset with `bin/new-password -u search`):\n  §\n",
        "Recovery Key 3: §",
        "password: me / §",
        "const signing = process.env.COOKIE_SECRET ?? '§';",
        "DB_PASSWORD: ${DB_PASSWORD:-§}",
        'password: "${PW:-§}"',
        "here is my api key\n\n§",
        "credentials: me / §",
        "echo 'me:§' | sudo chpasswd",
        "the root password is now §",
        "One-time password generated: §",
        """tab.fill('input[name="password"]', '§')""",
        "GENERATED ADMIN PASSWORD: §",
        "keyPassword '§'",
        "password = §",
        "| Admin password | § |",
        "tab.fill('#password', '§')",
        "┌──────────┬───┐\n│ password │ § │\n├──────────┼───┤\n│ user     │ a │\n└──────────┴───┘",
        "┏━━━━━━┳━━━━━━━━━┓\n┃ user ┃ api_key ┃\n┡━━━━━━╇━━━━━━━━━┩\n│ me   │ § │",
        "-[ RECORD 2 ]---\nlogin    | me\npassword | §",
        "echo § | gh secret set DEPLOY_KEY",
        "printf '%s' '§' | docker secret create db -",
        'echo -n "§" | vercel env add MAIL_TOKEN preview',
        "gh secret set DEPLOY -b '§'",
        "gh secret set DEPLOY <<< '§'",
        'imap.login(account.name, "§")',
        'DriverManager.getConnection(url, "me", "§");',
        'getConnection(\n    "jdbc:mysql://db/shop",\n    user,\n    "§")',
        'new NetworkCredential("me", "§")',
    ],
)
def test_a_random_value_and_a_passphrase_are_taken_alike(layout, value):
    assert_taken(layout, value)


@pytest.mark.parametrize("layout", ["the credentials are me:§", "the token for CI is: §"])
def test_a_random_value_is_taken_after_a_less_sure_name(layout):
    assert_taken(layout, RANDOM)


@pytest.mark.parametrize("value", ["7c41e9a2-05bd-4f63-9a1e-d28b6f0c3e57", "c81f5e20a97d4b36e0f18a2c7d95b463"])
@pytest.mark.parametrize(
    "layout",
    ["my mail token is §", "the token for staging is §.", "token     §", "try this token `§` now", "Token:\n§"],
)
def test_a_token_may_be_a_uuid_or_hex(layout, value):
    assert_taken(layout, value)


def test_a_passphrase_among_a_tools_arguments_is_redacted():
    assert flatten({"db": {"pass": PHRASE, "name": PHRASE}}) == f"[REDACTED]\n{PHRASE}"


@pytest.mark.parametrize("password", ["k@7Tq/x9Lm", "k/7Tq@x9Lm", "a@b/c@d/e9", "k@7Tq?x/9Lm", "k@/7Tq,x9"])
@pytest.mark.parametrize("layout", ["mysql://me:§@db/orders", "https://me:§@example.test/@scope/a@1?to=a@b"])
def test_a_password_in_an_address_may_hold_any_signs(layout, password):
    assert_taken(layout, password)


def test_tokens_of_supabase_and_telegram_are_redacted():
    rng = random.Random(1)
    assert_taken("use § here", "sbp" + "_" + rng.randbytes(20).hex())
    assert_taken("use § here", "sb_secret" + "_" + leaks.drawn(rng, leaks.ALPHANUMERIC, 31))
    assert_taken("https://example.test/bot7000000001:§/getMe", "AA" + leaks.drawn(rng, leaks.ALPHANUMERIC, 33))


@pytest.mark.parametrize(
    "text",
    [
        "extern struct passwd *getpwuid(uid_t), *getpwnam();",
        "X509_PRIV_KEY_INFO *EVP_PKEY2PKCS8(const EVP_PKEY *key);",
        "FLAG_NO_ECHO_PASSWORD = 1<<4,",
        "#define USE_SHARED_KEY\t0x00000004",
        'token_span = "%d:%d-%d:%d" % span',
        r"const WORD_TOKENS = /^[\t\u0020-\u007e]+$/",
        '"check-password": "~2.10.3",',
        'kind = masked ? "password" : "plain"',
        'formErrors.password = "Not long enough"',
        "'password' => 'nullable|string|max:64',",
        "podman build --secret id=pip,src=pip.conf .",
        "The password is stored as base64url in the column.",
        "The password was fixed in commit: 3f786850e",
        "the token is passed to Utf8Decoder",
        "the token was renewed in commit: 5d0c9e71b2a84f36c7e19d05a3b8f2641c7e90ad",
        "page_token 7c41e9a2-05bd-4f63-9a1e-d28b6f0c3e57",
        "the password for it is in docs/setup-v2.md",
        "kubectl describe secret shop-orders-database-main",
        "the password is not-yet-known-here",
        "--- PASS: TestLogin_V2/#00 (0.00s)",
        "DB_PASSWORD=${DB_PASSWORD:-}",
        "grep password | sha256sum",
        "echo production | vercel env add STAGE",
        "│ password │ varchar(255) │",
    ],
)
def test_what_only_resembles_a_secret_stays(text):
    assert scrub(text) == text


@pytest.mark.parametrize("unit", ["1:password is ", "a.b-1-token:\n", "password to: ", "│ key │ a │\n", "://a:b@c/"])
def test_hostile_text_is_redacted_to_its_end(unit):
    assert scrub(unit * 2000 + f"\nexport API_KEY={RANDOM}").endswith("API_KEY=[REDACTED]")


@pytest.mark.parametrize(
    ("pattern", "text", "match"),
    [(r"(?:ab?c)*+", "aca", "ac"), (r"(?:(?!\\n).){1,9}+", r"ab\nc", "ab"), (r"[)*+]++\)*+", "*+))|", "*+))")],
)
def test_a_possessive_group_ends_alike_in_every_python(pattern, text, match):
    assert compiled(pattern).match(text)[0] == re.match(mended(pattern), text)[0] == match


@pytest.mark.parametrize("plain", ["a", "é"])
def test_controls_go_and_accents_are_composed(plain):
    assert scrub(f"{plain}\x7f\x00b") == f"{plain}  b"
    assert scrub(f"{plain}\x85\u2028\ud800e\u0301") == f"{plain}   é"
