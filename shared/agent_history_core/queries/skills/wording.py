"""Putting a workflow into words: its title, its steps with placeholders, and a draft SKILL.md."""

import json
import re
from collections import Counter

from agent_history_core.index.projections.commands import CUT_MARK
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
# A placeholder's name, by what the argument looks like. The first match counts.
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
# A placeholder's name, by the word before the argument.
_AFTER_FLAG = {"-m": "message", "-am": "message", "-b": "branch", "origin": "branch", "-t": "tag"}
_BEFORE_THE_PROGRAM = re.compile(r"\w+=|[<&]|sudo$")
_SYNTAX = re.compile(r"[\d&*]?[<>]|&$|sudo$")  # redirections and the like, which no placeholder stands for
_NAMED_VALUE = re.compile(r"(?:-[\w.:-]+|[A-Z_][A-Z\d_]*)=")
_OPTION = re.compile(r"-[\w-]*")


def purposes(names: tuple[str, ...]) -> list[str]:
    """What the steps are for, each purpose once."""
    return list(dict.fromkeys(_purpose(name) for name in names))


def _purpose(name: str) -> str:
    for pattern, purpose in _PURPOSES:
        if match := pattern.search(name):
            return match.expand(purpose)
    return f"run {name.rpartition(' run ')[2]}"


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def title(names: tuple[str, ...]) -> str:
    """The steps' purposes as a phrase, followed by the programs that it does not name."""
    text = _listed(purposes(names))
    mentions = text.count(" pull request")
    if mentions > 1:  # the last one speaks for all
        text = re.sub(r" (?:the|a) pull request", "", text, count=mentions - 1)
    programs = dict.fromkeys(name.split()[0] for name in names)
    unnamed = [program for program in programs if program not in ("git", "gh") and program not in text]
    if unnamed:
        text += f" ({', '.join(unnamed[:3])})"
    return text[0].upper() + text[1:]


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
    """One use of a step, with placeholders for the words that are not `steady` across its uses."""
    words: list[str] = []
    program_at = next((number for number, word in enumerate(use) if not _BEFORE_THE_PROGRAM.match(word)), 0)
    for number, word in enumerate(use):
        is_kept = word in steady or number == program_at or _SYNTAX.match(word)
        shown = word if is_kept and CUT_MARK not in word else _placeholder(word, before=use[number - 1])
        if shown == word or shown not in words[-1:]:
            words.append(shown)
    return tuple(words)


def _placeholder(word: str, before: str) -> str:
    if named := _NAMED_VALUE.match(word):
        return f"{named[0]}<value>"
    if option := _OPTION.match(word):
        return f"{option[0]} <value>" if CUT_MARK in word else word
    return f"<{_placeholder_name(word, before)}>"


def _placeholder_name(word: str, before: str) -> str:
    if before in _AFTER_FLAG:
        return _AFTER_FLAG[before]
    if re.fullmatch(r"--[a-z-]+", before):
        return before.removeprefix("--")
    return next((name for pattern, name in _SHAPES if pattern.match(word)), "name")


def _as_code(text: str) -> str:
    """Markdown that shows the text as it is: between more backticks than it holds in a row."""
    marks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{marks} {text} {marks}" if "`" in text else f"{marks}{text}{marks}"


def draft(skill: Skill) -> str:
    description = f"{skill.title}. Use when asked to {skill.title[0].lower()}{skill.title[1:]}."
    lines = ["---", f"name: {skill.slug}", f"description: {json.dumps(description[:1000])}", "---", ""]
    lines += [f"# {skill.title}", "", "## When to use", "", *(f"- {line}" for line in skill.when_to_use), ""]
    lines += ["## Steps", "", "Fill in each `<placeholder>`, and stop at the first step that fails.", ""]
    lines += [f"{number}. {_as_code(step)}" for number, step in enumerate(skill.steps, 1)]
    if skill.failures:
        lines += ["", "## Usual failures", "", *(f"- {_as_code(failure)}" for failure in skill.failures)]
    return "\n".join([*lines, ""])
