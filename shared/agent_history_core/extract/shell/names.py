"""A step's name: its program and its subcommands."""

import re

from agent_history_core.extract.shell import looking
from agent_history_core.extract.shell.step import word_set

# A word that may be a subcommand: `build` or `test:unit`, but not `v2` or `app:latest`.
_SUBCOMMAND = re.compile(r"(?!v\d)[a-z][a-z0-9]*+(?:[:_-](?!v\d|latest)[a-z][a-z0-9]*+)*+")
# A program's name, with a lower-case letter in it and perhaps a version or an extension: `python3.12`, `run.sh`.
_PROGRAM = re.compile(r"(?=.*[a-z])[A-Za-z_][\w+-]{0,60}(?:[\d.]{0,9}\d|\.(?:py|[cm]?[jt]s|sh|rb|pl|exe|bat|cmd|ps1))?")
_SCRIPT = re.compile(r"[\w./@-]{1,200}\.(?:py|[cm]?[jt]s|sh|rb|pl|php|ps1|bat|cmd)")
# How many subcommands belong to a step's name.
_DEPTH = {
    **dict.fromkeys(word_set("git go cargo make just dotnet mvn mvnw gradle gradlew ruff"), 1),
    **dict.fromkeys(word_set("pip pip3 brew apt apt-get winget choco scoop"), 1),
    **dict.fromkeys(word_set("terraform helm systemctl swift flutter rails rake goreleaser golangci-lint alembic"), 1),
    **dict.fromkeys(word_set("npm pnpm yarn bun deno mise uv poetry npx bunx uvx bundle composer pre-commit"), 2),
    **dict.fromkeys(word_set("gh kubectl aws gcloud az fly flyctl wrangler vercel supabase prisma"), 2),
    **dict.fromkeys(word_set("docker podman"), 1),
    "docker-compose": 2,
}
# Subcommands that have subcommands of their own, as in `git stash pop`.
_GROUPS = word_set("mod tool stash worktree submodule remote image container volume network system buildx")
_TAKES_VALUE = word_set(
    "-C -c -f -n --prefix --filter --cwd --dir --project --file --namespace --context --with -R --repo"
)
_INTERPRETER = re.compile(r"python[\d.]*|node|bash|sh|zsh|ruby|perl|php|tsx|ts-node")
_NO_SUBCOMMANDS = word_set(
    """rm cp mv mkdir rmdir touch ln chmod chown kill pkill killall open code curl wget ssh scp rsync tar
    createdb dropdb unzip psql mysql pytest"""
)
INSTALLS = word_set("install add i get require")


def is_a_program(word: str) -> bool:
    return bool(_PROGRAM.fullmatch(word))


def is_known(program: str) -> bool:
    """Whether it is one of the usual tools."""
    return program in _DEPTH or program in ("pytest", "py") or bool(_INTERPRETER.fullmatch(program))


def without_target(name: str) -> str:
    """A step's name without what may differ from one use to the next: a service, or a script's argument."""
    words = name.split()
    for number, word in enumerate(words):
        if _SCRIPT.fullmatch(word):
            return " ".join(words[: number + 1])
    if "compose" in words:
        return " ".join(words[:3])
    if words[0] == "docker-compose":
        return " ".join(words[:2])
    return " ".join(words)


def name_of(program: str, arguments: list[str]) -> str:
    """The program and its subcommands, without options and other arguments."""
    if program in looking.PROGRAMS or program in _NO_SUBCOMMANDS:
        return program
    if _INTERPRETER.fullmatch(program):
        return _interpreted_name(program, arguments)
    name = [program]
    usual_depth = _DEPTH.get(program, 1)
    skip_next = False
    for word in arguments:
        if skip_next:
            skip_next = False
            continue
        previous = name[-1]
        if word[0] == "-" and program in _DEPTH and (len(name) == 1 or previous in ("run", "compose")):
            skip_next = word in _TAKES_VALUE  # an option before the subcommand, as in `git -C folder status`
            continue
        depth = usual_depth
        if previous in _GROUPS:
            depth += 1
        if name[1:2] == ["compose"]:
            depth += 2  # its subcommand and a service
        if len(name) > depth or previous in INSTALLS or len(word) > 40:
            break
        if previous == "run" and _SCRIPT.fullmatch(word):
            name.append(word.rpartition("/")[2])
            break
        if not _SUBCOMMAND.fullmatch(word):
            break
        name.append(word)
    return " ".join(name)


def _interpreted_name(interpreter: str, arguments: list[str]) -> str:
    """The interpreter and the module or script that it runs, such as `python -m pytest`."""
    if interpreter.startswith("python"):
        interpreter = "python"
    for number, word in enumerate(arguments[:4]):
        rest = arguments[number + 1 :]
        if word in ("-m", "--run") and rest:
            module = rest[0][:60]
            return f"{interpreter} {word} {name_of(module, rest[1:])}"
        if _SCRIPT.fullmatch(word):
            script = word.rpartition("/")[2]
            return f"{interpreter} {name_of(script, rest)}"
    return interpreter
