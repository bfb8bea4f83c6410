"""What makes two steps the same step, and which steps set a workflow apart from everyday work."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from agent_history_core.extract import paths, shell
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.extract.file_names import file_names

EDIT = "edit "  # begins the key of a change to a file
SKILL, TOOL = "(skill) ", "(tool) "  # these, of a call
SETTING = "(set) "  # this, of an assignment to a variable
READ = "(read) "  # and this, of a look into a file, by whatever means
TO_DO = "(to-do list)"
_OPERANDS_READ = 6
_KEY_CHARS = 200

# Housekeeping. Its name says nothing, so two of these are one step only if their arguments are alike too.
_CHORES = shell.word_set(
    "rm cp mv mkdir rmdir touch ln chmod kill pkill open cat echo printf tee sed gsed awk gawk jq sort head tail tar"
)
_INTERPRETERS = shell.word_set("python node bash sh zsh perl ruby")  # with no more to their name, given a script inline
_CLIENTS = frozenset({"gh api", "glab api", "curl", "wget", "http"})  # what these do depends on the address
_STARTERS = re.compile(r"\S+ (?:run|exec)|npx|bunx|uvx|corepack \w+")  # and what these do, on what they start
_STARTED_BY = re.compile(r"(?:\S+ (?:run|exec) |corepack |npx |bunx |uvx ){0,3}")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_INLINE = "(inline)"
_ANY_CHECK = "<the project's command to "
_MODES = shell.word_set("--continue --abort --skip --dry-run --amend")  # each makes another step of a command
_NEW_BRANCH = re.compile(r"git (?:checkout|switch) -[bBcC] ")
_SENDS = re.compile(r"-[fFd]$|--(?:data|json|field|raw-field|input)|(?:-X)?(?:POST|PUT|PATCH|DELETE)$")
_ADDRESS = re.compile(r"""["']?(?:\w+://|localhost|\$\{?\w+\}?/|/?[\w{}:-]+/)""")
# What any agent does unasked, or knows how to do: the usual work with git and pull requests, installing, formatting,
# and trying the program that it works on.
_EVERYDAY = re.compile(
    r"git(?! (?:tag|submodule|subtree|cherry-pick|bisect|lfs|flow)\b)(?: .*)?"
    r"|(?:gh|glab)(?: (?:pr|mr|issue|repo|auth|run|search|label)\b.*)?"
    r"|(?:npm|pnpm|yarn|bun|pip3?|python -m pip|uv|uv pip|poetry|go|go mod|cargo|bundle|composer|dotnet|brew|mise)"
    r"(?: (?:install|i|ci|add|remove|uninstall|sync|get|tidy|download|restore|list|ls|show|tasks|clean))?"
    r"|(?:go|cargo|dotnet|swift) run\b.*|.* (?:index|main)\.\w+|.*(?: version|\bhelp)"
    r"|.*\b(?:fmt|gofmt|goimports|format|prettier|black|isort|rustfmt|py_compile)\b.*"
)
_INSPECTING = shell.word_set(
    "view list ls get show status describe logs log diff info ps images checks watch history whoami verify search auth"
)
_READING_TOOL = shell.word_set("read fetch find query resolve snapshot screenshot")
# Words of a step that changes something beyond this machine, which may be hard to take back.
_OUTWARD = shell.word_set(
    "push publish deploy release upload apply destroy promote merge comment reply send post sends scp rsync ssh"
)
_CHANGING = shell.word_set(
    "create update edit delete close review add set put upgrade install uninstall restart scale rollback sync cp rm"
)
_SERVICES = shell.word_set("gh glab helm kubectl aws gcloud az fly flyctl heroku vercel wrangler mcp")
_VERSION = re.compile(r"(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}(?:-(?:rc|alpha|beta)\.?\d{1,4})?(?!\.?\d)")
_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_HASH = re.compile(r"\b(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}\b")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d++(?:\.\d++)?")
FIGURES = {"version": _VERSION, "date": _DATE, "commit": _HASH, "number": _NUMBER}


def without_figures(text: str) -> str:
    """With a placeholder for each version, date, hash and number."""
    for name, pattern in FIGURES.items():
        text = pattern.sub(f"<{name}>", text)
    return text


def command_key(name: str, words: Sequence[str]) -> str:
    """Equal for two uses of one step. `name` is the program with its subcommands."""
    if name in _CHORES:
        return f"{name} {without_figures(' '.join(_arguments(name, words))[:_KEY_CHARS])}"
    if name in _INTERPRETERS:
        return " ".join([name, _INLINE, *map(paths.file_name, file_names(" ".join(words), limit=1))])
    if name in _CLIENTS:
        sends = " (sends)" if any(map(_SENDS.match, words)) else ""
        return f"{name} {_resource(_arguments(name, words))}{sends}"
    if _STARTERS.fullmatch(name):
        started = [word for word in _arguments(name, words)[:_OPERANDS_READ] if not word.startswith("-")]
        return " ".join([name, *map(without_figures, started[:1]), *takewhile(_SUBCOMMAND.fullmatch, started[1:3])])
    if name in ("git checkout", "git switch"):
        return "git checkout -b" if _NEW_BRANCH.match(" ".join(words[:4])) else "git checkout"
    modes = _MODES.intersection(word.partition("=")[0] for word in words)
    return " ".join([name, *sorted(modes)])


def key_of(step: shell.Step) -> str:
    return command_key(shell.without_target(step.name), step.words)


def _arguments(name: str, words: Sequence[str]) -> Sequence[str]:
    last = name.rpartition(" ")[2]
    return words[words.index(last) + 1 :] if last in words else words[1:]


def _resource(arguments: Sequence[str]) -> str:
    """The last part of an address that is a word, and no id."""
    address = next((word for word in arguments if _ADDRESS.match(word)), "graphql" if "graphql" in arguments else "")
    parts = address.strip("\"'").partition("?")[0].split("/")
    return next((part for part in reversed(parts) if part.replace("-", "").replace("_", "").isalpha()), "")


def edit_key(path: str, project: str) -> str:
    return EDIT + paths.relative(path, project)


def folder_key(key: str) -> str:
    """For an edit's key, the one that it shares with the like files beside it."""
    folder, slash, name = key.removeprefix(EDIT).rpartition("/")
    extension = f".{name.rpartition('.')[2]}" if "." in name else ""
    return f"{EDIT}{folder}{slash}<name>{extension}"


def namesake_key(key: str) -> str:
    """For an edit's key, the one that it shares with the files of its name in the folders beside its own."""
    *folders, name = key.removeprefix(EDIT).split("/")
    return EDIT + "/".join([*folders[:-1], "<name>", name]) if folders else key


def is_call(key: str) -> bool:
    return key.startswith((SKILL, TOOL))


def plain_name(key: str) -> str:
    return key.removeprefix(SKILL).removeprefix(TOOL)


def is_client(key: str) -> bool:
    return any(key.startswith(f"{client} ") for client in _CLIENTS)


def is_edit(key: str) -> bool:
    return key.startswith(EDIT)


def is_inline(key: str) -> bool:
    return key.partition(" ")[2].startswith(_INLINE)


def is_chore(key: str) -> bool:
    return key.partition(" ")[0] in _CHORES or is_inline(key) or key.startswith((SETTING, READ, TO_DO))


@lru_cache(maxsize=4096)
def check_purpose(key: str) -> str:
    """`test`, `lint`, `build` or `check`; empty if the step is none of these."""
    return "" if is_edit(key) or is_call(key) else next((check.purpose for check in check_steps(key)), "")


@lru_cache(maxsize=4096)
def is_distinctive(key: str) -> bool:
    """Whether it is a command that an agent would have to be told of, or find out."""
    if is_call(key):
        return True
    if is_edit(key) or is_chore(key) or is_check(key):
        return False
    return not (_EVERYDAY.fullmatch(key) or _EVERYDAY.fullmatch(_STARTED_BY.sub("", key, count=1)))


def is_telling(key: str) -> bool:
    return is_edit(key) or is_distinctive(key)


def only_inspects(key: str) -> bool:
    """Whether a command asks a service or a tool how things stand."""
    if is_client(key):
        return not key.endswith("(sends)")
    if key.startswith(TOOL):
        return not (_INSPECTING | _READING_TOOL).isdisjoint(_words(key.rpartition("__")[2]))
    return not is_edit(key) and not is_call(key) and not _INSPECTING.isdisjoint(key.split()[1:])


def is_outward(key: str, command: str) -> bool:
    """Whether a step pushes, publishes, deploys or writes to others."""
    is_local = key.startswith("git ") and key != "git push"
    is_a_trial = "--dry-run" in command or not _INSPECTING.isdisjoint(command.split()[1:3])
    if is_edit(key) or is_chore(key) or is_local or only_inspects(key) or (is_a_trial and "|" not in command):
        return False
    words = _words(key) | _words(" ".join(takewhile(_SUBCOMMAND.fullmatch, command.split()[:3])))
    return bool(words & _OUTWARD or (words & _SERVICES and words & _CHANGING))


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+", text)}


def any_check(purpose: str) -> str:
    """The key that all checks of one purpose share, whichever tool runs them."""
    return f"{_ANY_CHECK}{purpose}>"


def is_any_check(key: str) -> bool:
    return key.startswith(_ANY_CHECK)


def is_check(key: str) -> bool:
    return is_any_check(key) or bool(check_purpose(key))
