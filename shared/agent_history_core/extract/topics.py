"""Topics in prose: names of technologies, and the noun pairs that people name things by."""

import re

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
_KNOWN = {
    form.encode(): name
    for word, name in [*((name, name) for name in _NAMES.split()), *_ALIASES.items()]
    for form in (word, word.lower(), word.upper(), word.title(), word + "s", word.lower() + "s")
} | {name.encode(): name for name in _CAPITALISED.split()}

_VAGUE = STOP_WORDS | frozenset(
    ["above", "actual", "additional", "after", "again", "against", "already", "always", "another", "approach", "back", "bad", "based", "basic", "before", "below", "best", "better", "between", "big", "bit", "both", "broad", "case", "cases", "change", "changes", "check", "checks", "clean", "clear", "code", "common", "complete", "concrete", "core", "correct", "couple", "current", "default", "detail", "details", "different", "direct", "directly", "each", "earlier", "easy", "either", "end", "entire", "even", "every", "exact", "example", "existing", "extra", "few", "file", "files", "final", "fine", "first", "fix", "fixes", "following", "found", "full", "further", "general", "get", "gets", "given", "goes", "good", "great", "half", "high", "idea", "important", "information", "initial", "inside", "instead", "issue", "issues", "itself", "keep", "key", "kind", "large", "last", "later", "latest", "left", "less", "let", "level", "like", "likely", "line", "lines", "little", "local", "long", "look", "looks", "lot", "made", "main", "make", "makes", "many", "may", "might", "minimal", "more", "most", "much", "must", "name", "need", "needs", "never", "new", "next", "normal", "now", "number", "off", "old", "once", "one", "ones", "only", "option", "original", "other", "overall", "own", "part", "parts", "pass", "passes", "path", "per", "picture", "piece", "place", "plain", "plan", "point", "possible", "previous", "problem", "proper", "question", "quick", "rather", "ready", "real", "reason", "recent", "related", "relevant", "remaining", "rest", "result", "results", "right", "run", "runs", "same", "say", "says", "second", "section", "see", "seems", "separate", "set", "several", "short", "show", "shows", "side", "simple", "since", "single", "small", "specific", "state", "step", "steps", "still", "strong", "such", "summary", "sure", "take", "takes", "thing", "things", "third", "three", "through", "time", "too", "top", "true", "two", "under", "until", "use", "user", "uses", "using", "usual", "very", "via", "want", "wants", "way", "well", "whether", "while", "whole", "within", "without", "work", "works", "wrong", "yet", "because", "across", "around", "calls", "exists", "fails", "returns", "contains", "includes", "creates", "matches", "adds", "means", "looked", "seem", "comes", "become", "becomes", "stays", "does", "keeps", "reads", "writes", "requires", "handles", "exist", "fail", "include", "contain", "apply", "applies", "ones", "shape", "update"]
)  # fmt: skip
_PAIR = re.compile(r" (?:the|a|an|our|this|my|its|your) ([a-z]{3,20}+)[ -]([a-z]{3,20}+)(?=[.,:;?!)]| ([a-z]++)|$)")
_LONGEST = 20_000


def topics(text: str, tokens: list[bytes], limit: int = 12) -> list[str]:
    found = dict.fromkeys(sorted(_KNOWN[token] for token in _KNOWN.keys() & tokens))
    for first, second, after in _PAIR.findall(" " + text[:_LONGEST].lower()):
        if len(found) >= limit:
            break
        if first in _VAGUE or second in _VAGUE or (after and after not in STOP_WORDS):
            continue
        if not first.endswith(("ed", "ly", "est", "ous")) and not second.endswith(("ed", "ly", "able")):
            plural = second.endswith("s") and not second.endswith(("ss", "us", "is", "as", "ies", "ches", "ses", "xes"))
            found[f"{first} {second[:-1] if plural else second}"] = None
    return list(found)
