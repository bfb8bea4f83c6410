"""Made-up secrets in made-up layouts. They are built at run time, so that no scanner takes this file for a leak."""

import json
import random
import shlex
import string
import textwrap
import uuid
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import escape

ALPHANUMERIC = string.ascii_letters + string.digits
PUNCTUATION = "!#$%&()*+,-./:;<=>?@[]^_{|}~"
PASSWORD_NAMES = ["password", "db password", "smtp pass", "client secret", "admin passwd", "secret key", "passphrase"]
KEY_NAMES = ["api key", "access token", "token", "auth token", "billing api key", "signing key", "refresh token"]
SUFFIXES = ["", "", "", " prod", " 2", " staging", " eu west"]
# N is the name and V the value as it is. J, S, X and U are the value as JSON, a shell, XML and a URL write it.
NAMED = {
    "env": ["«N»=«V»", "export «N»=«S» && run", "docker run -e «N»=«S» app", "+«N»=«V»", "  - «N»=«V»", "ENV «N» «J»"],
    "settings": ["«N» = «V»", "«N»      = «J»", "«N» ?= «V»", "$env:«N» = «J»", "//registry.example.test/:«N»=«V»"],
    "yaml": [
        "db:\n  «N»: «V»\n  port: 1",
        "«N»: «J» # note",
        "«N»: |\n  «V»\nnext: 1",
        "«N»: >-\n    «V»\n",
        "«N»:\n  - «J»\n",
        "- name: «N»\n  value: «J»",
        "   - name: «N»\n-    value: old\n+    value: «V»",
        "    12→  «N»: «V»",
    ],
    "json": ['{"a":1,"«N»":«J»,"b":"c"}', '{\n  "«N»": [«J»]\n}', '{"name": "«N»", "value": «J»}', '["«N»", «J»]'],
    "code": [
        "«N»: str = «J»",
        "const «N»: &'static str = «J»;",
        "var «N» string = «J»",
        "«N» := «J»",
        "'«N»' => «J»,",
        "connect(user=user, «N»=«J»)",
        "settings['«N»'] = «J»",
        "os.getenv('«N»', «J»)",
        "«N» = SecretStr(«J»)",
        "«N» = (\n    «J»\n)",
        "char «N»[] = «J»;",
        'variable "«N»" {\n  type    = string\n  default = «J»\n}',
    ],
    "xml": [
        "<«N»>«X»</«N»>",
        '<db «N»="«X»" />',
        '<add key="«N»" value="«X»"/>',
        "<key>«N»</key>\n<string>«X»</string>",
    ],
    "markdown": ["**«N»:** «V»", "- **«N»**: `«V»`", "| «N» | `«U»` |", "| Host | «N» |\n|---|---|\n| db | «U» |"],
    "flag": ["run --«N» «S» --fast", "run --«N»=«S»", '["run", "--«N»", «J»]'],
    "query": ["https://example.test/v1?a=1&«N»=«U»&page=2", "Server=db;«N»=«U»;Encrypt=true"],
}
UNNAMED = {
    "url": ["postgres://app:«U»@db:5432/shop", "amqp://me@example.test:«U»@mq", "app:«U»@tcp(db:3306)/shop"],
    "command": [
        "curl -s -u admin:«U» https://example.test",
        "curl https://example.test \\\n  --user 'admin:«V»'",
        "mysqldump -h db -u root -p«S» shop",
        "sshpass -p «S» ssh -p 22 host",
        "docker login -u me -p «S» registry.example.test",
        "echo «S» | docker login --password-stdin",
        "redis-cli -h cache -a «S» ping",
    ],
    "sql": ["ALTER ROLE app WITH PASSWORD '«V»';", "create user app identified by '«V»';"],
    "file": ["machine example.test login me password «V»", "db:5432:shop:app:«U»", "requirepass «V»"],
    "header": ["Authorization: Basic «B»", "-H 'Authorization: Bearer «B»'", "Cookie: theme=dark; sid=«B»; a=1"],
}


class Leak(NamedTuple):
    """A text, and the secret as it is written there."""

    kind: str
    text: str
    secret: str

    def shows_in(self, shown: str) -> bool:
        """Whether any eight of its characters in a row do."""
        return any(self.secret[start : start + 8] in shown for start in range(len(self.secret) - 7))


def drawn(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def key(rng: random.Random) -> str:
    return rng.choice(
        [
            drawn(rng, ALPHANUMERIC, rng.choice([16, 24, 40, 1500])),
            rng.randbytes(rng.choice([16, 20, 32])).hex(),
            b64encode(rng.randbytes(rng.choice([18, 30, 32]))).decode(),
            urlsafe_b64encode(rng.randbytes(32)).decode(),
            str(uuid.UUID(bytes=rng.randbytes(16))),
        ]
    )


def password(rng: random.Random) -> str:
    phrase = rng.choice(["Marmalade", "tangerine", "BlueHeron"]) + str(rng.randrange(10, 3000)) + rng.choice(["", "!"])
    return rng.choice([key(rng), phrase, drawn(rng, ALPHANUMERIC + PUNCTUATION, rng.randrange(12, 50))])


def styled(rng: random.Random, name: str) -> str:
    first, *rest = name.split()
    camel = first + "".join(word.capitalize() for word in rest)
    return rng.choice([name.upper().replace(" ", "_"), name.replace(" ", "_"), name.replace(" ", "-"), camel])


def name_and_value(rng: random.Random) -> tuple[str, str]:
    names, value = rng.choice([(PASSWORD_NAMES, password), (KEY_NAMES, key)])
    return styled(rng, rng.choice(names) + rng.choice(SUFFIXES)), value(rng)


def laid_out(kind: str, layout: str, name: str, value: str) -> Leak:
    forms = {
        "«V»": value,
        "«J»": json.dumps(value),
        "«S»": shlex.quote(value),
        "«X»": escape(value),
        "«U»": quote(value, safe=""),
        "«B»": b64encode(value.encode()).decode(),
    }
    form = next(form for form in forms if form in layout)
    return Leak(kind, layout.replace("«N»", name).replace(form, forms[form]), forms[form].strip("\"'"))


def token(rng: random.Random) -> str:
    prefix = rng.choice(["ghp_", "hf_", "npm_", "sk_live_", "xai-"])
    url_safe = rng.choice(["sk-proj-", "sk-ant-api03-", "glpat-", "AIza", "xoxb-"])
    return rng.choice(
        [
            prefix + drawn(rng, ALPHANUMERIC, 36),
            url_safe + drawn(rng, ALPHANUMERIC + "-_", 35),
            "whsec_" + b64encode(rng.randbytes(24)).decode(),
            "AKIA" + drawn(rng, string.ascii_uppercase + "234567", 16),
        ]
    )


def key_lines(rng: random.Random) -> list[str]:
    """A private key's file."""
    label, width = rng.choice([("RSA PRIVATE", 64), ("PRIVATE", 64), ("OPENSSH PRIVATE", 70)])
    body = textwrap.wrap(b64encode(rng.randbytes(rng.randrange(400, 1200))).decode(), width)
    return [f"-----BEGIN {label} KEY-----", *body, f"-----END {label} KEY-----"]


def private_key(rng: random.Random) -> Leak:
    lines = key_lines(rng)
    if rng.random() < 0.1:
        encoded = b64encode("\n".join(lines).encode()).decode()
        return Leak("private key", f"data: {encoded}", encoded)
    lines = rng.choice([lines, lines[:5], lines[3:], lines[3:7]])
    if rng.random() < 0.2:  # as an agent cuts a long output
        whole = "\n".join(lines)
        cut = rng.randrange(len(whole) // 2)
        text = f"{whole[:cut]}…40 tokens truncated…{whole[cut + 160 :]}"
        return Leak("private key", text, " ".join(line for line in text.split("\n") if " " not in line))
    margin = rng.choice(["", "+", "-", "    ", "> ", "{:6}\t", "id.pem:{}:", "10:15:{:02}Z app-1 says "])
    text = "\n".join(margin.format(number) + line for number, line in enumerate(lines, 8))
    return Leak("private key", f"before\n{text}\nafter", " ".join(line for line in lines if " " not in line))


def leaks(seed: int, rounds: int) -> Iterator[Leak]:
    """In each round, one for every layout. Some are then put into a string of JSON, as a log would."""
    rng = random.Random(seed)
    for _ in range(rounds):
        made = [laid_out(kind, layout, *name_and_value(rng)) for kind in NAMED for layout in NAMED[kind]]
        made += [laid_out(kind, layout, "", password(rng)) for kind in UNNAMED for layout in UNNAMED[kind]]
        made += [Leak("token", f"use {secret} here", secret) for secret in (token(rng) for _ in range(4))]
        made += [private_key(rng) for _ in range(4)]
        for leak in made:
            is_escaped = rng.random() < 0.2
            yield leak._replace(text=json.dumps({"log": leak.text}, ensure_ascii=False)) if is_escaped else leak


def arguments(rng: random.Random) -> Iterator[tuple[dict, str]]:
    """A tool's arguments in each of the shapes that part a name from its value, each with its secret."""
    shapes = [
        lambda name, value: {"host": "db", name: value},
        lambda name, value: {"options": {"env": {name: value}}},
        lambda name, value: {name: [value]},
        lambda name, value: {name: {"value": value}},
        lambda name, value: {"env": [{"value": value, "name": name}]},
        lambda name, value: {"headers": [["Accept", "text/html"], [name, value]]},
        lambda name, value: {"argv": ["deploy", f"--{name}", value, "--fast"]},
        lambda name, value: {"body": json.dumps({name: value})},
    ]
    for shape in shapes:
        name, value = name_and_value(rng)
        yield shape(name, value), value
    value = password(rng)
    yield {"element": "Password field", "ref": "e7", "text": value}, value
    value = key(rng)
    yield {"headers": {"Authorization": f"Bearer {value}"}}, value
    value = key(rng)
    yield {"argv": ["curl", "-u", f"admin:{value}"]}, value
