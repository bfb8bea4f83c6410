"""The entities that a message mentions, as `kind:name`. Structure is read before prose."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agent_history_core.extract import failures, paths, powershell_errors, shell
from agent_history_core.extract.file_names import file_names
from agent_history_core.extract.topics import topics
from agent_history_core.sources.events import Kind, Message

_PROSE_CHARS = 20_000
_LONGEST_COMPLAINT = 500
_LONGEST_RECORD = 1200  # PowerShell says much more about each error
# Each of these captures the package in an import. `\n[+ ]` is the start of an added or unchanged line of a diff.
_PYTHON_IMPORT = re.compile(r"\n[+ ]\s{0,16}(?:from ([a-zA-Z]\w*+)[\w.]*+ import |import ([a-zA-Z]\w*+))")
_SCRIPT_IMPORT = re.compile(r"""(?:from |require\(|import )['"]((?:@[\w.-]{1,60}/)?(?!http)[a-z][\w.:-]{0,60})[/'"]""")
_GO_IMPORT = re.compile(r'\n[+ ](?:import |\t)(?:\w{1,30} )?"([a-z][\w./-]{0,120})"(?=\n|$)')
_RUST_IMPORT = re.compile(r"\n[+ ]\s{0,16}use (?!crate|super|self)([a-z]\w*+)::")
_DOTTED_IMPORT = re.compile(r"\n[+ ](?:using|import) (\w++(?:\.\w++){0,2})[\w.*]*+;")
_IMPORTS = {
    "py": _PYTHON_IMPORT,
    "go": _GO_IMPORT,
    "rs": _RUST_IMPORT,
    **dict.fromkeys(("cs", "java"), _DOTTED_IMPORT),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte"), _SCRIPT_IMPORT),
}
# An HTTP route such as `GET /users/42`, and a part of one that is an id: a number, a hash or `:name`.
_ROUTE = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE) /[a-z][\w/{}:-]{1,80}")
_ROUTE_ID = re.compile(r"/(?:\d++|[0-9a-f-]{16,}+|:\w++)(?=/|$)")
_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find (?:module|package)) '([\w@][\w/-]{1,60})")
# An installer's argument: the package's name, then any version or extras, as in `httpx[http2]>=0.27`.
_PACKAGE = re.compile(r"(@?[A-Za-z][\w./-]{1,120})(?:[@=<>~\[].*)?")
_INSTALLERS = ("pip", "python -m pip", "uv", "poetry", "npm", "pnpm", "yarn", "bun", "cargo", "go", "gem", "composer")


def errors(message: Message) -> list[str]:
    """The error lines that a command printed, or that the person pasted."""
    if message.kind is Kind.PROMPT:
        return failures.error_lines(message.text[:_PROSE_CHARS], failed=False)
    if message.kind is not Kind.COMMAND or not message.output:
        return []
    if shell.only_looks(message.text):  # what it prints is a file's content, unless it failed outright
        failed_outright = message.failed and bool(message.exit_code) and _is_only_a_complaint(message.output)
        if not failed_outright:
            return []
    return list(_error_lines(message.output, message.failed))


@lru_cache(maxsize=8)  # to judge a run, several things are asked of its errors
def _error_lines(output: str, failed: bool) -> list[str]:
    return failures.error_lines(output, failed)


def _is_only_a_complaint(output: str) -> bool:
    if len(output) < _LONGEST_COMPLAINT:
        return True
    return len(output) < _LONGEST_RECORD and bool(powershell_errors.messages(output))


def entities(message: Message, tokens: list[bytes], error_lines: list[str], cwd: str) -> Iterator[str]:
    """The commands, APIs, topics, errors and paths in a message. One may come more than once."""
    text = message.text[:_PROSE_CHARS]
    files = [message.path] if message.path else []
    if message.kind is Kind.COMMAND:
        for step in shell.steps(text):
            plain_words = [word for word in step.words if " " not in word and "*" not in word]
            files += file_names(" ".join(plain_words), limit=6)
            if not step.looks:
                yield f"command:{step.name}"
                yield from (f"api:{name}" for name in _installed(step))
    elif message.kind is Kind.EDIT:
        yield from (f"api:{name}" for name in _imported(message.path, text))
    elif message.kind in (Kind.PROMPT, Kind.ANSWER, Kind.REMARK):
        files += file_names(text, limit=12)
        yield from (f"topic:{name}" for name in topics(text, tokens))
        yield from (f"api:{route}" for route in _routes(text))
    elif message.name.startswith("mcp__"):
        yield "api:" + message.name.removeprefix("mcp__").replace("__", ".")
    for line in error_lines:
        yield from error_entities(line)
        yield from (f"api:{name}" for name in _MISSING_MODULE.findall(line))
        files += file_names(line, limit=2)
    yield from (f"path:{paths.relative(path, cwd)}" for path in files)


def error_entities(line: str) -> list[str]:
    return [f"error:{name}" for name in (failures.signature(line), *failures.error_kinds(line))]


def _imported(path: str, diff: str) -> list[str]:
    """The packages that a file's diff imports."""
    extension = path.rpartition(".")[2]
    pattern = _IMPORTS.get(extension)
    if pattern is None:
        return []
    return [found[found.lastindex or 0] for found in pattern.finditer("\n" + diff)]


def _routes(text: str) -> list[str]:
    """The HTTP routes in prose, with `{id}` in the place of each id."""
    if " /" not in text:
        return []
    return [_ROUTE_ID.sub("/{id}", route).rstrip(":/") for route in _ROUTE.findall(text)]


def _installed(step: shell.Step) -> Iterator[str]:
    """The packages that a step installs."""
    verb = step.name.rpartition(" ")[2]
    if verb in shell.INSTALLS and step.name.startswith(_INSTALLERS) and verb in step.words:
        arguments = step.words[step.words.index(verb) + 1 :]
        for word in arguments:
            package = _PACKAGE.fullmatch(word.strip("\"'"))
            if package and not package[1].endswith((".txt", ".whl", ".tgz", ".toml")):
                yield package[1]
