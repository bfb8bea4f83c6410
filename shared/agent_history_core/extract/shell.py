"""Reading a command line: its simple commands, what each one is, and whether it only looks around."""

import re
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 4000
_WORD = re.compile(
    # an operator, or a redirection that holds an `&`
    r"""\d?>&\d|&>>?|&&|\|\||\|&|[;|\n&()]"""
    # a word, made of plain characters, `$(...)`, escapes and quoted strings. A closing mark may be missing
    r"""|(?:[^\s;|&()'"\\$]++|\$\((?:[^()]++|\([^()]*+\))*+\)?|\$|\\.?|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++""",
    re.DOTALL,
)
# The opening of a here-document, such as `<<'EOF'`. It captures the word that ends it. `<<<` opens none.
_HEREDOC = re.compile(r"""(?<!<)<<-?[ ]?['"\\]?(\w{1,40})['"]?""")
_OPERATORS = frozenset({"&&", "||", ";", "|", "|&", "\n", "&", "(", ")"})
_REDIRECT = re.compile(r"\d?[<>]|&>")
_WRITES = re.compile(r"[1&]?>(?!&)")
_ASSIGNMENT = re.compile(r"\w+=")
# A word that may be a subcommand: `build` or `test:unit`, but not `v2` or `app:latest`.
_SUBCOMMAND = re.compile(r"(?!v\d)[a-z][a-z0-9]*+(?:[:_-](?!v\d|latest)[a-z][a-z0-9]*+)*+")
# A program's name, with a lower-case letter in it and perhaps a version or an extension: `python3.12`, `run.sh`.
_PROGRAM = re.compile(r"(?=.*[a-z])[A-Za-z_][\w+-]{0,60}(?:[\d.]{0,9}\d|\.(?:py|[cm]?[jt]s|sh|rb|pl|exe|bat|cmd|ps1))?")
_SCRIPT = re.compile(r"[\w./@-]{1,200}\.(?:py|[cm]?[jt]s|sh|rb|pl|php)")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that stand before the program.
_PREFIXES = word_set("sudo env time nohup exec command nice do then else if while until ! { rtk xvfb-run")
_TIMERS = word_set("timeout gtimeout")  # a duration stands between these and the program
_PREFIX_OPTIONS = {  # those that take a value
    "sudo": word_set("-u -g --user --group"),
    "env": word_set("-u -C --unset"),
    "nice": word_set("-n"),
    **dict.fromkeys(_TIMERS, word_set("-k -s --kill-after --signal")),
}
_SYNTAX = word_set("for done fi esac case elif function in } [ [[ break continue return exit local declare select trap")
# Programs that only look around, and then subcommands that do.
_LOOKING = word_set(
    """ls ll cat head tail less more grep egrep rg ag find fd tree pwd cd pushd popd echo printf wc which type file
    stat du df nl sort uniq cut tr awk sed jq yq diff cmp date whoami id uname hostname true false test sleep wait
    export set unset source read printenv basename dirname realpath readlink xargs column bat ps pgrep lsof strings
    xxd od hexdump comm seq tee clear history man dir base64 shasum sha256sum md5 paste fold rev tac"""
)
_LOOKING_AT = {
    "git": word_set(
        """status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe shortlog
        merge-base reflog for-each-ref check-ignore show-ref diff-tree name-rev symbolic-ref count-objects"""
    ),
    "go": word_set("env version doc list"),
}
# The forms in which git's other subcommands only list something.
_GIT_LISTINGS = re.compile(
    r"git (?:(?:branch|remote|tag)(?: -[-alrvn]\S*(?: .*)?)?"
    r"|(?:stash|worktree) list.*|remote (?:get-url|show) .*|config --(?:get|list).*)"
)
# How many subcommands belong to a step's name.
_DEPTH = {
    **dict.fromkeys(word_set("git go cargo make just dotnet mvn gradle gradlew pip pip3 brew apt apt-get ruff"), 1),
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
    createdb dropdb psql mysql pytest"""
)
INSTALLS = word_set("install add i get require")


class Step(NamedTuple):
    """One simple command."""

    name: str  # the program and its subcommands, such as `docker compose logs api`
    words: tuple[str, ...]  # without assignments, wrappers and redirections
    looks: bool  # it only looks around
    masked: bool  # the command line's exit code need not be this command's
    prefix: tuple[str, ...] = ()  # the assignments and wrappers before the program


def _without_heredocs(command: str) -> str:
    kept = []
    position = 0
    while opening := _HEREDOC.search(command, position):
        body_start = command.find("\n", opening.end())
        if body_start < 0:
            break
        kept.append(command[position:body_start])
        closing = re.compile(rf"\n\t*+{opening[1]}(?![^\n)\"'])").search(command, body_start)
        position = closing.end() if closing else len(command)
    return "".join([*kept, command[position:]])


@lru_cache(maxsize=512)
def _steps(command: str) -> tuple[Step, ...]:
    simple_commands: list[list[str]] = []
    operators: list[str] = []  # the one that follows each simple command
    words: list[str] = []
    for word in [*_WORD.findall(command.replace("\\\n", " ")), "\n"]:
        if word not in _OPERATORS:
            words.append(word)
        elif words:
            simple_commands.append(words)
            operators.append(word)
            words = []
        elif operators and operators[-1] == ")":  # what counts is the operator after the subshell
            operators[-1] = word

    # From the end backwards: once an operator hides an exit code, it hides those of all commands before it.
    found = []
    masked = len(command) >= _LONGEST  # what was cut off may hide the exit code
    last = len(operators) - 1
    for number in range(last, -1, -1):
        operator = operators[number]
        if operator == "&" or (operator != "&&" and number < last):
            masked = True
        if operator == "(":  # the words name a function or an array
            continue
        may_not_have_run = number > 0 and operators[number - 1] == "||"
        if step := _step(simple_commands[number], masked or may_not_have_run):
            found.append(step)
    return tuple(reversed(found))


def steps(command: str) -> tuple[Step, ...]:
    """The simple commands in a command line, in their order."""
    if "<<" in command:
        command = _without_heredocs(command)
    return _steps(command[:_LONGEST])


def only_looks(command: str) -> bool:
    return all(step.looks for step in steps(command))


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


def _without_redirections(given: list[str]) -> tuple[list[str], bool]:
    """A simple command's words up to any comment, and whether its output goes into a file."""
    words = []
    writes_file = False
    remaining = iter(given)
    for word in remaining:
        if word.startswith("#"):
            break
        if not _REDIRECT.match(word):
            words.append(word)
            continue
        target = next(remaining, "") if word[-1] in "<>" else word
        if _WRITES.match(word) and not target.endswith("null"):
            writes_file = True
    return words, writes_file


def _prefix_length(words: list[str]) -> int:
    """How many words stand before the program."""
    wrapper = ""
    number = 0
    while number < len(words):
        word = words[number]
        if word in _PREFIX_OPTIONS.get(wrapper, ()):
            number += 1
        elif word in _PREFIXES or word in _TIMERS:
            wrapper = word
        elif wrapper in _TIMERS and word[0] != "-":
            wrapper = ""  # the word is the duration
        elif word[0] != "-" and not _ASSIGNMENT.match(word):
            break
        number += 1
    return number


def _step(given: list[str], masked: bool) -> Step | None:
    """The step that a simple command's words make; None if they run no program."""
    words, writes_file = _without_redirections(given)
    start = _prefix_length(words)
    prefix, words = tuple(words[:start]), words[start:]
    if not words:
        return None
    program = "source" if words[0] == "." else words[0].strip("\"'").rpartition("/")[2]
    if program in _SYNTAX or not _PROGRAM.fullmatch(program):
        return None

    name = _name(program, words[1:])
    if program in _LOOKING:
        edits_in_place = program == "sed" and "-i" in " ".join(words[1:3])
        looks = not (writes_file or edits_in_place)
    else:
        subcommand = name.partition(" ")[2]
        looks = (
            subcommand in _LOOKING_AT.get(program, ())
            or prefix[-2:] == ("command", "-v")
            or words[-1] in ("--help", "--version", "-h")
            or (program == "git" and bool(_GIT_LISTINGS.fullmatch(" ".join(words))))
        )
    return Step(name, tuple(words), looks, masked, prefix)


def _name(program: str, arguments: list[str]) -> str:
    """The program and its subcommands, without options and other arguments."""
    if program in _LOOKING or program in _NO_SUBCOMMANDS:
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
            return f"{interpreter} {word} {_name(module, rest[1:])}"
        if _SCRIPT.fullmatch(word):
            script = word.rpartition("/")[2]
            return f"{interpreter} {_name(script, rest)}"
    return interpreter
