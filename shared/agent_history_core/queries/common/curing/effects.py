"""What a command may have changed. One that only looks, checks or tries something out changes nothing."""

import re
from enum import Enum
from itertools import pairwise

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.arguments import is_an_option, unquoted
from agent_history_core.sources.events import Message


class Effect(Enum):
    """The kinds of change."""

    PROVIDES = "provides"  # installs or generates something
    BUILDS = "builds"  # or runs a task of the project's own
    FORMATS = "formats"
    REWRITES = "rewrites"  # a file's content
    MOVES = "moves"  # makes, copies or removes files and folders
    WORKING_TREE = "working tree"  # git changes the files
    REPOSITORY = "repository"  # git changes only its own records
    STATE = "state"  # of a process, a service, a setting, an account or the shell


# The words of a step that show what it changes. The first that matches decides.
_VERBS = {
    Effect.PROVIDES: shell.word_set(
        "install add i require sync tidy restore generate gen codegen migrate download rebuild"
    ),
    Effect.FORMATS: shell.word_set("fmt format gofmt goimports black isort rustfmt oxfmt --write --fix fix"),
    Effect.STATE: shell.word_set(
        """kill pkill killall setx start restart up down stop enable login trust allow init setup clean prune reset
        update upgrade uninstall remove use switch set link createdb dropdb refresh dev serve"""
    ),
}
_GIT_VERBS = {
    Effect.WORKING_TREE: shell.word_set(
        "checkout switch stash pull rebase merge reset restore revert cherry-pick apply am clean mv rm submodule"
    ),
    Effect.REPOSITORY: shell.word_set("add commit fetch push config remote branch tag init worktree"),
}
_MOVERS = shell.word_set("rm mv cp mkdir rmdir ln touch chmod chown tar unzip rsync")
_REWRITERS = command_runs.WRITERS | shell.word_set("sed gsed perl patch awk gawk sort uniq yq jq xxd base64")
_SCRIPT_WRITES = re.compile(r"""write_text|write_bytes|writeFile|\.write\(|open\([^)\n]{1,200}["'][wa]b?["']""")
_TASK = re.compile(r"(?:make|just|task|rake|mise run) |(?:\w{1,9} )?[\w-]{1,60}\.(?:sh|ps1|bat|cmd)\b")
_READS = re.compile(r"\b(?:get|list|help)\b|--check")
_SCRATCH = r"""["']?(?:(?:/private)?/(?:tmp|var/folders)\b|\$|%TE?MP%|[A-Z]:[^"']{0,99}[/\\]Temp\b)"""
_VERB_PARTS = re.compile(r"[:-]")
_WORDS_READ = 5


def effects(run: Message) -> dict[shell.Step, Effect]:
    """For each step that changes something. If the line failed, its last step is taken to be the one that did."""
    steps = shell.steps(run.text)
    if command_runs.only_sets_up(run.text):
        return dict.fromkeys(steps, Effect.STATE)
    purposes = {check.step: check.purpose for check in check_steps(run.text)}
    done = steps[:-1] if run.failed else steps
    return {step: effect for step in done if (effect := _effect(step, purposes.get(step, ""), run))}


def _effect(step: shell.Step, purpose: str, run: Message) -> Effect | None:
    program = step.program
    if step.looks:
        return None
    if program == "git":
        restores_a_file = Effect.REWRITES if step.name == "git show" else None
        return _first_matching(_GIT_VERBS, set(step.name.split()[1:2])) or restores_a_file
    if program in _MOVERS:
        return Effect.MOVES
    if program in _REWRITERS:
        return Effect.REWRITES
    if command_runs.runs_a_script(step, run):
        return Effect.REWRITES if _SCRIPT_WRITES.search(run.text) else None
    if purpose:
        return Effect.FORMATS if verbs(step) & _VERBS[Effect.FORMATS] else _effect_of_a_check(purpose)
    only_reads = step.name != "go get" and _READS.search(" ".join(step.words[1:_WORDS_READ]))
    return None if only_reads else _effect_by_verbs(step)


def _effect_of_a_check(purpose: str) -> Effect | None:
    return Effect.BUILDS if purpose == "build" else None


def _effect_by_verbs(step: shell.Step) -> Effect | None:
    if step.name in ("go get", "npm ci"):
        return Effect.PROVIDES
    if step.name.startswith("gh ") and not step.name.startswith("gh auth"):
        return None
    if "config" in step.words[:2] and len(step.words) > 3:
        return Effect.STATE
    if effect := _first_matching(_VERBS, verbs(step)):
        return effect
    if shell.is_a_cmdlet(step.name):  # its verb has shown that it does more than look
        return None if step.name.startswith("invoke-") else Effect.STATE
    return Effect.BUILDS if _TASK.match(step.name) else None


def _first_matching(table: dict[Effect, frozenset[str]], words: set[str]) -> Effect | None:
    return next((effect for effect, cues in table.items() if cues & words), None)


def verbs(step: shell.Step) -> set[str]:
    """Its long options, and the parts of its first few plain words, as in `corepack pnpm run db:migrate`."""
    plain = [word for word in step.words[:_WORDS_READ] if not is_an_option(word) and "/" not in word]
    parts = (part for word in (step.program, *plain) for part in _VERB_PARTS.split(word))
    return {*parts, *filter(is_an_option, step.words)}


def operands(step: shell.Step) -> list[str]:
    return [unquoted(word) for word in step.words[len(step.name.split()) :] if not is_an_option(word)]


def things_named(step: shell.Step, run: Message) -> list[str]:
    """Its operands, and those of the commands that pipe their findings into it."""
    steps = shell.steps(run.text)
    first = last = steps.index(step)
    while first and steps[first].piped:
        first -= 1
    return [word for one in steps[first : last + 1] for word in operands(one)]


def only_touches_scratch(step: shell.Step, run: Message) -> bool:
    """Whether what it writes lies in a temporary folder."""
    written = [file for mark, file in pairwise(step.redirections) if ">" in mark and mark[0] != "2"]
    return all(map(is_scratch, written or [step.target]))


def runs_in_scratch(run: Message) -> bool:
    return is_scratch(run.folder) or any(
        step.name == "cd" and is_scratch(step.target) for step in shell.steps(run.text)[:1]
    )


def is_scratch(path: str) -> bool:
    return bool(re.match(_SCRATCH, path))


def switches_branch(run: Message) -> bool:
    """`git checkout` with a path only restores that."""
    switches = [step for step in shell.steps(run.text) if step.name in ("git checkout", "git switch", "gh pr checkout")]
    restores = ("--", "--ours", "--theirs", ".")
    return not run.failed and any(
        not any(word in restores or re.search(r"\.[a-z]{1,5}$", word) for word in step.words) for step in switches
    )
