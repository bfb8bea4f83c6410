"""Reading a command line: its simple commands, what each one is, and whether it only looks around."""

import re
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 4000
_WORD = re.compile(
    r"""\d?>&\d|&>>?|&&|\|\||\|&|[;|\n&()]"""
    r"""|(?:[^\s;|&()'"\\$]++|\$\((?:[^()]++|\([^()]*+\))*+\)?|\$|\\.?|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++""",
    re.DOTALL,
)
_HEREDOC = re.compile(r"""<<-?[ ]?['"\\]?(\w{1,40})['"]?""")
_OPERATORS = frozenset({"&&", "||", ";", "|", "|&", "\n", "&", "(", ")"})
_REDIRECT = re.compile(r"\d?[<>]|&>")
_ASSIGNMENT = re.compile(r"\w+=")
_PLAIN = re.compile(r"(?!v\d)[a-z][a-z0-9]*+(?:[:_-](?!v\d|latest)[a-z][a-z0-9]*+)*+")
_PROGRAM = re.compile(r"(?=.*[a-z])[A-Za-z_][\w+-]{0,60}(?:[\d.]{0,9}\d|\.(?:py|[cm]?[jt]s|sh|rb|pl|exe|bat|cmd|ps1))?")
_SCRIPT = re.compile(r"[\w./@-]{1,200}\.(?:py|[cm]?[jt]s|sh|rb|pl|php)")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREFIXES = _set("sudo env time nohup exec command nice do then else if while until ! { rtk xvfb-run")
_SYNTAX = _set("for done fi esac case elif function in } [ [[ break continue return exit local declare select trap")
_LOOKING = _set(
    """ls ll cat head tail less more grep egrep rg ag find fd tree pwd cd pushd popd echo printf wc which type file
    stat du df nl sort uniq cut tr awk sed jq yq diff cmp date whoami id uname hostname true false test sleep wait
    export set unset source read printenv basename dirname realpath readlink xargs column bat ps pgrep lsof strings
    xxd od hexdump comm seq tee clear history man dir base64 shasum sha256sum md5 paste fold rev tac"""
)
_LOOKING_AT = {
    "git": _set(
        """status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe shortlog
        merge-base reflog for-each-ref check-ignore show-ref diff-tree name-rev symbolic-ref count-objects"""
    ),
    "go": _set("env version doc list"),
}
_LISTINGS = re.compile(
    r"git (?:(?:branch|remote|tag)(?: -[-alrvn]\S*(?: .*)?)?"
    r"|(?:stash|worktree) list.*|remote (?:get-url|show) .*|config --(?:get|list).*)"
)
_DEPTH = {
    **dict.fromkeys(_set("git go cargo make just dotnet mvn gradle gradlew pip pip3 brew apt apt-get ruff"), 1),
    **dict.fromkeys(_set("terraform helm systemctl swift flutter rails rake goreleaser golangci-lint alembic"), 1),
    **dict.fromkeys(_set("npm pnpm yarn bun deno mise uv poetry npx bunx uvx bundle composer pre-commit"), 2),
    **dict.fromkeys(_set("gh kubectl aws gcloud az fly flyctl wrangler vercel supabase prisma"), 2),
    **dict.fromkeys(_set("docker podman"), 1),
    "docker-compose": 2,
}
_GROUPS = _set("mod tool stash worktree submodule remote image container volume network system buildx")
_TAKES_VALUE = _set("-C -c -f -n --prefix --filter --cwd --dir --project --file --namespace --context --with -R --repo")
_INTERPRETER = re.compile(r"python[\d.]*|node|bash|sh|zsh|ruby|perl|php|tsx|ts-node")
_NO_SUBCOMMANDS = _set(
    """rm cp mv mkdir rmdir touch ln chmod chown kill pkill killall open code curl wget ssh scp rsync tar
    createdb dropdb psql mysql pytest"""
)
INSTALLS = _set("install add i get require")


class Step(NamedTuple):
    """One simple command."""

    name: str  # the program and its subcommands, such as `docker compose logs api`
    words: tuple[str, ...]  # without assignments, wrappers and redirections
    looks: bool  # it only looks around
    masked: bool  # the command line's exit code need not be this command's


def _without_heredocs(command: str) -> str:
    kept, position = [], 0
    while found := _HEREDOC.search(command, position):
        body = command.find("\n", found.end())
        if body < 0:
            break
        end = command.find(f"\n{found[1]}", body)
        kept.append(command[position:body])
        position = len(command) if end < 0 else end + 1 + len(found[1])
    return "".join([*kept, command[position:]])


@lru_cache(maxsize=512)
def _steps(command: str) -> tuple[Step, ...]:
    parts: list[tuple[list[str], str]] = []
    words: list[str] = []
    for word in [*_WORD.findall(command.replace("\\\n", " ")), "\n"]:
        if word not in _OPERATORS:
            words.append(word)
        elif words:
            parts.append((words, word))
            words = []
        elif parts and parts[-1][1] == ")":
            parts[-1] = (parts[-1][0], word)
    found, masked = [], len(command) >= _LONGEST  # what was cut off may hide the exit code
    for number in reversed(range(len(parts))):
        words, operator = parts[number]
        masked |= operator == "&" or (operator != "&&" and number < len(parts) - 1)
        if operator != "(" and (step := _step(words, masked or (number > 0 and parts[number - 1][1] == "||"))):
            found.append(step)
    return tuple(reversed(found))


def steps(command: str) -> tuple[Step, ...]:
    return _steps((_without_heredocs(command) if "<<" in command else command)[:_LONGEST])


def only_looks(command: str) -> bool:
    return all(step.looks for step in steps(command))


def without_target(name: str) -> str:
    """A step's name without what may differ from one use to the next: a service, or a script's argument."""
    words = name.split()
    script = next((number + 1 for number, word in enumerate(words) if _SCRIPT.fullmatch(word)), None)
    return " ".join(words[: script or (3 if "compose" in words else 2 if words[0] == "docker-compose" else None)])


def _step(given: list[str], masked: bool) -> Step | None:
    words: list[str] = []
    skip = writes = False
    for word in given:
        if word.startswith("#"):
            break
        if skip:
            skip = False
        elif _REDIRECT.match(word):
            skip = word[-1] in "<>"
            writes |= word[0] == ">" and not word.endswith(("null", "&2"))
        elif words or not (word in _PREFIXES or word[0] == "-" or _ASSIGNMENT.match(word)):
            skip = not words and word in ("timeout", "gtimeout")
            words += [] if skip else [word]
    program = words[0].strip("\"'").rpartition("/")[2] if words else ""
    if program in _SYNTAX or not _PROGRAM.fullmatch(program):
        return None
    name = _name(program, words[1:])
    if program in _LOOKING:
        looks = not (writes and "/dev/null" not in given) and not (program == "sed" and "-i" in " ".join(words[1:3]))
    else:
        looks = name.partition(" ")[2] in _LOOKING_AT.get(program, ()) or words[-1] in ("--help", "--version", "-h")
        looks = looks or (program == "git" and bool(_LISTINGS.fullmatch(" ".join(words))))
    return Step(name, tuple(words), looks, masked)


def _name(program: str, arguments: list[str]) -> str:
    if program in _LOOKING or program in _NO_SUBCOMMANDS:
        return program
    if _INTERPRETER.fullmatch(program):
        program = "python" if program.startswith("python") else program
        for number, word in enumerate(arguments[:4]):
            if word in ("-m", "--run") and arguments[number + 1 :]:
                return f"{program} {word} {_name(arguments[number + 1][:60], arguments[number + 2 :])}"
            if _SCRIPT.fullmatch(word):
                return f"{program} {_name(word.rpartition('/')[2], arguments[number + 1 :])}"
        return program
    name, depth, skip = [program], _DEPTH.get(program, 1), False
    for word in arguments:
        if skip or (word[0] == "-" and program in _DEPTH and (len(name) == 1 or name[-1] in ("run", "compose"))):
            skip = not skip and word in _TAKES_VALUE
            continue
        if (
            len(name) > depth + (name[-1] in _GROUPS) + 2 * (name[1:2] == ["compose"])
            or name[-1] in INSTALLS
            or len(word) > 40
        ):
            break
        if _SCRIPT.fullmatch(word) and name[-1] == "run":
            return " ".join([*name, word.rpartition("/")[2]])
        if not _PLAIN.fullmatch(word):
            break
        name.append(word)
    return " ".join(name)
