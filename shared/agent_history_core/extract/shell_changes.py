"""Commands that change files without an edit tool: formatters, generators, package managers and file commands."""

import re

from agent_history_core.extract import shell
from agent_history_core.extract.file_names import file_names
from agent_history_core.extract.here_documents import here_documents

_NAMED_FILES = 2
_FILE_COMMAND = re.compile(r"rm|mv|cp|patch|g?sed|perl|git (?:rm|mv|apply|stash(?: push| pop)?)")
_IN_PLACE = re.compile(r"-[a-zA-Z0-9]{0,3}i|--in-place")
_FILTERS = frozenset({"tee", "sort", "uniq", "awk", "gawk", "yq"})  # where these do more than look, they write a file
_SUBSTITUTION = re.compile(r"""['"]s\W""")
_WRITING_SCRIPT = re.compile(r"\.write(?:_text|_bytes)?\(|writeFile")
_FORMATTERS = frozenset({"black", "isort", "rustfmt", "swiftformat"})
_REWRITING_OPTIONS = frozenset({"--fix", "--write", "--in-place", "--autocorrect", "--update-snapshots"})
# In a step's name, a task that rewrites files, or one that changes a project's dependencies.
_REWRITING_TASK = re.compile(
    r"[ :](?:fmt|format|fix|generate|codegen|tidy)$|^go get|^(?:npm|pnpm|yarn|bun|uv|poetry|cargo|composer|bundle)"
    r" (?:add|remove|uninstall|update|require)\b|^(?:npm|pnpm|yarn) version"
)
_LEAVES_THE_PROJECT_ALONE = re.compile(r"--check|--dry-run|--diff|--verify-no-changes|--global| -g ")
_SCRATCH = re.compile(r"/tmp\b|/var/folders/|/Temp/|TMPDIR|TEMP\b|^~|\.git/|node_modules|\$\w")


def changing_steps(command: str) -> list[str]:
    """The simple commands in a command line that are known to change a project's files."""
    steps = shell.steps(command)
    if any(step.name == "cd" and _SCRATCH.search(" ".join(step.words)) for step in steps):
        return []
    documents = _writing_documents(command)
    lines = [_in_words(step) for step in steps if _changes_files(step) and not (documents and step.name == "tee")]
    return [line for line in lines if not _LEAVES_THE_PROJECT_ALONE.search(line)] + documents


def _in_words(step: shell.Step) -> str:
    """An editor's script would take the room of the files that it changed."""
    is_scripted = step.program in ("sed", "gsed", "perl")
    return " ".join("…" if is_scripted and _SUBSTITUTION.match(word) else word for word in step.typed)


def _writing_documents(command: str) -> list[str]:
    """The here-documents that are copied to a file, or that are scripts which write one."""
    found = []
    for document in here_documents(command):
        if destination := document.destination():
            path, appends = destination
            found += [] if _SCRATCH.search(path) else [f"cat {'>>' if appends else '>'} {path}"]
        elif _WRITING_SCRIPT.search(document.body):
            names = [name for name in file_names(document.body, _NAMED_FILES) if not _SCRATCH.search(name)]
            found += [f"a script that names {', '.join(names)}"] if names else []
    return found


def _changes_files(step: shell.Step) -> bool:
    if step.looks:
        return False
    if _FILE_COMMAND.fullmatch(step.name):
        is_in_place = step.name not in ("sed", "gsed", "perl") or any(map(_IN_PLACE.match, step.words))
        return is_in_place and not _SCRATCH.search(step.target)
    if step.name in _FILTERS:
        return not step.redirections and not _SCRATCH.search(step.target)
    if step.name in ("gofmt", "goimports", "gofumpt"):
        return "-w" in step.words
    return (
        step.program in _FORMATTERS
        or not _REWRITING_OPTIONS.isdisjoint(step.words)
        or bool(_REWRITING_TASK.search(step.name))
        or step.words[-2:] == ("ruff", "format")
    )
