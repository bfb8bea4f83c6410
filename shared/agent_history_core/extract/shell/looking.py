"""Which commands only look around, and the forms in which the same programs change something."""

import re
from collections.abc import Sequence

from agent_history_core.extract.shell.step import word_set

PROGRAMS = word_set(
    """ls ll cat head tail less more grep egrep rg ag find fd tree pwd cd pushd popd echo printf wc which type file
    stat du df nl sort uniq cut tr awk gawk sed gsed jq yq diff cmp date whoami id uname hostname true false test sleep
    wait export set unset source read printenv basename dirname realpath readlink xargs column bat ps pgrep lsof strings
    xxd od hexdump comm seq tee clear history man dir base64 shasum sha256sum md5 paste fold rev tac netstat"""
)
_SUBCOMMANDS = {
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
_ASKING_FOR_HELP = ("--help", "--version", "-h", "/?", "-?")

# For a program or a subcommand that looks, an argument with which it writes.
_WRITING_ARGUMENT = {
    name: re.compile(argument, re.DOTALL)
    for names, argument in (
        ("sed, gsed", r"-[Enrsuz]*[iI]|--in-place|.*(?:[/;{'\"][gp]?|\d)w [\w./~-]+['\"]$"),
        ("yq", r"-[a-zA-Z]?i$|--in-?place"),
        ("awk, gawk", r"inplace$"),
        ("sort", r"-[bdfghMnrsuV]*o|--output"),
        ("tree, base64", r"-o$|--output"),
        ("find", r"-f(?:print[0f]?|ls)$"),
        ("date", r"-s$|--set"),
        ("git diff, git log, git show", r"--output(?:=|$)"),
        ("git reflog", r"(?:expire|delete)$"),
        ("git branch", r"--(?:delete|move|copy|set-upstream|unset-upstream|force)"),
        ("git tag", r"-[asdfm]+$|--(?:delete|annotate|sign|force)"),
        ("go env", r"-[wu]$"),
    )
    for name in names.split(", ")
}
# For some, how many operands they take before the one that they write to.
_OPERANDS_READ = {"tee": 0, "uniq": 1, "xxd": 1, "git symbolic-ref": 3}
_AWK_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
_AWK_WRITES = re.compile(r'\bprintf?\b(?:[^;{}()>|\n]++|\([^()]*+\))*+(?:>|\| ?")|\bsystem ?\(')
_AWK_TO_THE_SCREEN = re.compile(r'> ?"/dev/\w+"|\| ?"(?:sort|cat|column|head|tail)\b[^">]*+"')
_NO_FILE = re.compile(r"""['"]?(?:/dev/(?:null|std(?:out|err)|tty|fd/\d)|\$null|nul)['"]?""", re.IGNORECASE)

# The options after which a program is given a command to run, and those of xargs that take a value.
_RUNS_A_COMMAND = {"find": word_set("-exec -execdir -ok -okdir"), "fd": word_set("-x -X --exec --exec-batch")}
_ENDS_THE_COMMAND = ("\\;", "';'", '";"', "+")
_XARGS_VALUES = word_set("-I -J -L -n -P -s -d -E -a --max-args --max-procs --delimiter --arg-file")


def is_a_file(target: str) -> bool:
    return not _NO_FILE.fullmatch(target)


def only_looks(name: str, words: Sequence[str]) -> bool:
    """By its own words, whatever its output is redirected to and whichever commands it runs."""
    program, _, subcommand = name.partition(" ")
    if program in PROGRAMS or subcommand in _SUBCOMMANDS.get(program, ()):
        return not _writes(name, words[1:])
    if program == "git" and _GIT_LISTINGS.fullmatch(" ".join([program, *words[1:]])):
        return not _writes(name, words[1:])
    return words[-1] in _ASKING_FOR_HELP


def _writes(name: str, arguments: Sequence[str]) -> bool:
    if (pattern := _WRITING_ARGUMENT.get(name)) and any(map(pattern.match, arguments)):
        return True
    if name in ("awk", "gawk"):
        scripts = (_AWK_TO_THE_SCREEN.sub("", word) for word in arguments if word[0] == "'" or "{" in word)
        return any(_AWK_WRITES.search(_AWK_STRING.sub('""', script)) for script in scripts)
    if name not in _OPERANDS_READ:
        return False
    operands = [word for word in arguments if word[0] != "-" and not word[0].isdigit() and is_a_file(word)]
    return len(operands) + name.count(" ") > _OPERANDS_READ[name]


def commands_run(program: str, words: Sequence[str]) -> list[list[str]]:
    """The commands that `xargs`, `find` or `fd` runs for each file."""
    if program == "xargs":
        start = 1
        while start < len(words) and words[start][0] == "-":
            start += 2 if words[start] in _XARGS_VALUES else 1
        return [list(words[start:])]
    found: list[list[str]] = []
    is_inside = False
    for word in words if program in _RUNS_A_COMMAND else ():
        if is_inside:
            is_inside = word not in _ENDS_THE_COMMAND
            found[-1] += [word] if is_inside else []
        elif word in _RUNS_A_COMMAND[program]:
            found.append([])
            is_inside = True
        elif word == "-delete":
            found.append(["rm"])
    return found
