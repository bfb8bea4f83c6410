"""Commands that change files without an edit tool: formatters, generators, package managers and file commands."""

import re

from agent_history_core.extract import shell

_FILE_COMMAND = re.compile(r"rm|mv|cp|patch|sed|git (?:rm|mv|apply|stash(?: push| pop)?)")
_FORMATTERS = frozenset({"black", "isort", "rustfmt", "swiftformat"})
_REWRITING_OPTIONS = frozenset({"--fix", "--write", "--in-place", "--autocorrect", "--update-snapshots"})
# In a step's name, a task that rewrites files, or one that changes a project's dependencies.
_REWRITING_TASK = re.compile(
    r"[ :](?:fmt|format|fix|generate|codegen|tidy)$|^go get|^(?:npm|pnpm|yarn|bun|uv|poetry|cargo|composer|bundle)"
    r" (?:add|remove|uninstall|update|require)\b|^(?:npm|pnpm|yarn) version"
)
_LEAVES_THE_PROJECT_ALONE = re.compile(r"--check|--dry-run|--diff|--verify-no-changes|--global| -g ")
_SCRATCH = re.compile(r"/tmp\b|/var/folders/|TMPDIR|TEMP\b|^~|\.git/|node_modules|\$\w")


def changing_steps(command: str) -> list[str]:
    """The simple commands in a command line that are known to change a project's files."""
    steps = shell.steps(command)
    if any(step.name == "cd" and _SCRATCH.search(" ".join(step.words)) for step in steps):
        return []
    lines = [" ".join(step.words) for step in steps if not step.looks and _changes_files(step)]
    return [line for line in lines if not _LEAVES_THE_PROJECT_ALONE.search(line)]


def _changes_files(step: shell.Step) -> bool:
    if _FILE_COMMAND.fullmatch(step.name):
        is_in_place = step.name != "sed" or any(word.startswith("-i") for word in step.words)
        return is_in_place and not _SCRATCH.search(step.words[-1])
    if step.name in ("gofmt", "goimports", "gofumpt"):
        return "-w" in step.words
    return (
        step.name.partition(" ")[0] in _FORMATTERS
        or not _REWRITING_OPTIONS.isdisjoint(step.words)
        or bool(_REWRITING_TASK.search(step.name))
        or step.words[-2:] == ("ruff", "format")
    )
