"""Putting a workflow into words: its title, its steps with placeholders, and a draft SKILL.md."""

import json
import re
from collections import Counter

from agent_history_core.queries.skills.types import Skill

# What a step is for, by the words in its name. The first match counts.
_PURPOSES = [
    (re.compile(pattern), purpose)
    for pattern, purpose in (
        (r"^git (add|commit)", "commit"),
        (r"^git push", "push"),
        (r"^git (fetch|pull)", "sync"),
        (r"^git (checkout|switch|branch|worktree)", "switch branch"),
        (r"^gh release", "release"),
        (r"^git (rebase|merge|cherry-pick|stash|tag)", r"\1"),
        (r"^(gh pr|glab mr) create", "open a pull request"),
        (r"^gh pr merge", "merge the pull request"),
        (r"^gh (pr checks|run)", "check CI"),
        (r"^gh pr (comment|review)", "answer the review"),
        (r"^gh pr (view|diff|list)", "read the pull request"),
        (r"^gh pr edit", "update the pull request"),
        (r"^gh issue (view|list)", "read the issue"),
        (r"^gh issue create", "file an issue"),
        (r"^gh api", "query GitHub"),
        (r"\b(fmt|gofmt|format|prettier|black)\b", "format"),
        (r"\b(lint|eslint|ruff|clippy|vet|biome)\b", "lint"),
        (r"\b(tsc|typecheck|mypy|pyright|ty)\b", "type-check"),
        (r"\b(test|tests|pytest|vitest|jest|rspec)\b", "test"),
        (r"\b(migrate|migration|makemigrations|alembic)\b", "migrate"),
        (r"\b(install|sync|tidy|ci)\b", "install dependencies"),
        (r"\b(build|deploy|publish|release|restart|generate|check|validate|push|apply|plan|upload)\b", r"\1"),
        (r"\blogs\b", "read the logs"),
        (r"\brollout\b", "watch the rollout"),
    )
]
_SHAPES = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"\w+://", "url"),
        (r"#?\d+$", "number"),
        (r"[\w./-]+:[\w.-]+$", "name:tag"),
        (r"v?\d+\.\d+", "version"),
        (r"[0-9a-f]{7,40}$", "commit"),
        (r"[\"']", "text"),
        (r".*[/.]", "path"),
    )
]
_AFTER_FLAG = {"-m": "message", "-am": "message", "-b": "branch", "origin": "branch", "-t": "tag"}


def purposes(names: tuple[str, ...]) -> list[str]:
    found = []
    for name in names:
        matches = ((pattern.search(name), purpose) for pattern, purpose in _PURPOSES)
        found.append(
            next((match.expand(purpose) for match, purpose in matches if match), f"run {name.rpartition(' run ')[2]}")
        )
    return list(dict.fromkeys(found))


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def title(names: tuple[str, ...]) -> str:
    text = _listed(purposes(names))
    if (mentions := text.count(" pull request")) > 1:
        text = re.sub(r" (?:the|a) pull request", "", text, count=mentions - 1)
    tools = list(
        dict.fromkeys(tool for name in names if (tool := name.split()[0]) not in ("git", "gh") and tool not in text)
    )
    return text[0].upper() + text[1:] + (f" ({', '.join(tools[:3])})" if tools else "")


def slug(text: str) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in ("a", "an", "the", "and")]
    return "-".join(words)[:64].strip("-") or "workflow"


def template(uses: list[tuple[str, ...]]) -> str:
    """The most typical use of a step, with a placeholder for each argument that varies."""
    counts = Counter(word for use in uses for word in set(use))
    steady = {word for word, count in counts.items() if count > len(uses) * 0.6}
    shapes = Counter(_shape(use, steady) for use in uses)
    return " ".join(min(shapes, key=lambda shape: (-shapes[shape], len(shape), shape)))


def _shape(use: tuple[str, ...], steady: set[str]) -> tuple[str, ...]:
    words: list[str] = []
    for number, word in enumerate(use):
        before = use[number - 1] if number else ""
        if word.startswith("-") and word not in steady:
            word = re.sub(r"=.*", "=<value>", word, flags=re.DOTALL)
        elif number and (word not in steady or "\n" in word):
            named = _AFTER_FLAG.get(before) or (before[2:] if re.fullmatch(r"--[a-z-]+", before) else "")
            word = f"<{named or next((name for pattern, name in _SHAPES if pattern.match(word)), 'name')}>"
        if not words or word != words[-1]:
            words.append(word)
    return tuple(words)


def draft(skill: Skill) -> str:
    description = f"{skill.title}. Use when asked to {skill.title[0].lower()}{skill.title[1:]}."
    lines = ["---", f"name: {skill.slug}", f"description: {json.dumps(description[:1000])}", "---", ""]
    lines += [f"# {skill.title}", "", "## When to use", "", *(f"- {line}" for line in skill.when_to_use), ""]
    lines += ["## Steps", "", "Fill in each `<placeholder>`, and stop at the first step that fails.", ""]
    lines += [f"{number}. `{step.replace('`', chr(39))}`" for number, step in enumerate(skill.steps, 1)]
    if skill.failures:
        lines += ["", "## Usual failures", "", *(f"- {failure}" for failure in skill.failures)]
    return "\n".join([*lines, ""])
