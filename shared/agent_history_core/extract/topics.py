"""Topics in prose: names of technologies, and the noun pairs that people name things by."""

import re

from agent_history_core.extract.redact import ascii_lower
from agent_history_core.extract.terms import STOP_WORDS

# Names that are no everyday word, so any spelling counts.
_NAMES = """Airflow Android Angular Ansible Apache asyncio Auth0 AWS Azure Bazel BigQuery Biome Blender Cassandra CDN
ClickHouse Cloudflare CMake CodeQL CORS CSP CSRF CSS CUDA Cypress Datadog Debian Deno Dependabot Django DNS Docker
DuckDB DynamoDB Elasticsearch esbuild ESLint FastAPI ffmpeg Figma Firebase Firefox Firestore Flask Flutter GCP GitHub
GitLab Godot GoReleaser GPG Gradle Grafana GraphQL gRPC Gunicorn Heroku Homebrew Hono HTML i18n IAM iOS Java JavaScript
Jenkins Jest Jinja Jira JWT Kafka Keycloak Kotlin Kubernetes Lambda Laravel LDAP Linux macOS MariaDB Markdown Maven MCP
Memcached MongoDB MonoGame mypy MySQL Netlify nginx NuGet NumPy OAuth OIDC Okta Ollama OpenAI OpenAPI OpenGL OpenSSL
OpenTelemetry pandas PHP Playwright Podman PostgreSQL PostHog PowerShell Prisma Prometheus Protobuf Pydantic PyPI
Pyright pytest Python PyTorch RabbitMQ RBAC Redis Redux regex Ruff S3 Safari SAML Selenium Sentry SMTP Snowflake
SQLAlchemy SQLite SSE SSH SSL SSO SSR Storybook Supabase Svelte SwiftUI systemd Tailwind TCP TensorFlow Terraform TLS
tmux Traefik Twilio TypeScript Ubuntu UDP Unicode Vercel Vite Vitest VPN Vue WASM webhook webpack WebRTC WebSocket
Wrangler WSL Xcode XSS YAML Zod Alembic Celery PgBouncer authentication authorization caching concurrency
deadlock encryption localization migration pagination serialization telemetry accessibility idempotency"""
# Names that are also everyday words, and count only as written here.
_CAPITALISED = "React Rust Swift Stripe Slack Helm Electron Express Rails Ruby Unity Chrome Windows Bun Cobra Spark"
_ALIASES = {"postgres": "PostgreSQL", "k8s": "Kubernetes", "mongo": "MongoDB", "oauth2": "OAuth", "sqlite3": "SQLite"}


def _names_by_token() -> dict[bytes, str]:
    """Each spelling that counts, to the name of its topic."""
    names_by_word = {name: name for name in _NAMES.split()} | _ALIASES
    known = {}
    for word, name in names_by_word.items():
        for spelling in (word, word.lower(), word.upper(), word.title(), word + "s", word.lower() + "s"):
            known[spelling.encode()] = name
    for name in _CAPITALISED.split():
        known[name.encode()] = name
    return known


_KNOWN = _names_by_token()

# A noun pair is a topic if its second word names a thing, and its first word says which thing.
_THINGS = """adapter agent algorithm api archive asset audit backend backup badge batch benchmark binary board branch
budget buffer build bundle button cache callback card certificate changelog channel chart checkpoint cli client cluster
column command commit config console cookie credential cursor daemon dashboard database dependency dialog diff
directory driver email endpoint engine error event export feature field filter fixture flag flow folder form format
framework gateway graph guard hash header history hook host icon image import index invoice job key layer layout leak
library limit link list lock log login loop manifest map menu message metric middleware modal mode model module network
package page panel patch payload permission pipeline platform plugin policy pool port profile prompt protocol proxy
query queue race record ref registry release repo report repository request response retry review role route rule
runtime sandbox schema scope score screen script search secret service session shell sidebar signature skill snapshot
socket stack storage store strategy stream suite sync system tab table tag task template test theme thread timeout
timestamp token tool toolchain trace transcript transport tray tree trigger type upload url version view warning widget
window workflow workspace worktree"""
_NOUN_ENDINGS = (
    "tion",
    "sion",
    "ment",
    "ator",
    "izer",
    "iser",
    "ler",
    "ser",
    "ner",
    "ter",
    "ver",
    "ker",
    "ctor",
    "ger",
)
_VAGUE = """above actual after again against already always another back bad based basic before below best better
between big both broad clean clear common complete concrete correct couple current dense different direct each earlier
easy either entire even every exact existing explicit extra fast few final fine first following fresh full further
general given good great half hard high important initial inside instead key large last later latest left less likely
little long main many may might minimal missing more most much must never new next normal now off old once one only
original other overall own plain possible previous primary proper question quick rather ready real recent related
relevant remaining right same second section separate several short simple since single small specific stale still
strong such sure third three through too top true two under underlying until usual valid very via whether while whole
within without wrong yet because across around matter mention however whatever longer larger bigger faster cleaner
closer answer moment addition suggestion actually user"""
_THING_WORDS = frozenset(_THINGS.split())
_VAGUE_WORDS = STOP_WORDS | frozenset(_VAGUE.split())
_NOT_NOUN_ENDINGS = ("ed", "ly", "est", "ous", "able", "ible", "ful", "less", "rer", "ier")
# Two words after `the`, `our` or the like, as in `the retry queue`. It also captures the word that follows, if any.
_PAIR = re.compile(r" (?:the|an?|our|this|my|its|your) ([a-z]{3,20}+)[ -]([a-z]{3,20}+)(?=[.,:;?!)]| ([a-z]++)|$)")
_LONGEST = 20_000


def topics(text: str, tokens: list[bytes], limit: int = 12) -> list[str]:
    """The known names among the tokens, and then noun pairs until there are `limit` topics."""
    found = dict.fromkeys(sorted(_KNOWN[token] for token in _KNOWN.keys() & tokens))
    for first, second, after in _PAIR.findall(" " + ascii_lower(text[:_LONGEST])):
        if len(found) >= limit:
            break
        thing = second if second in _THING_WORDS else second.removesuffix("s")
        if first in _VAGUE_WORDS or thing in _VAGUE_WORDS or first.endswith(_NOT_NOUN_ENDINGS):
            continue
        verb_follows = thing == second and after.endswith(("s", "ed"))
        ends_phrase = not after or after in STOP_WORDS or verb_follows
        if ends_phrase and (thing in _THING_WORDS or thing.endswith(_NOUN_ENDINGS)):
            found[f"{first} {thing}"] = None
    return list(found)
