"""At a session's start: the project's chief pitfalls, rules and commands."""

import re
from itertools import zip_longest

from agent_history_core.extract.causes import Cause
from agent_history_core.extract.file_names import file_names
from agent_history_core.extract.instructions import Force, instructions
from agent_history_core.extract.symptoms import misread_word
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule
from agent_history_core.queries.common.lessons.pitfalls import CHIEF_ONLY, Found, find_pitfalls
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.usual_commands import usual_commands
from agent_history_core.queries.common.lessons.workarounds import OUTSIDE_THE_SANDBOX, SECOND_TRY
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.queries.common.style import code

_MOST_PITFALLS, _MOST_RULES, _MOST_COMMANDS = 4, 4, 4
_MOST_SANDBOXED = 6
_OUTWARD = re.compile(r"\b(?:push|publish|deploy|merge)\b", re.IGNORECASE)
_MORE = Fact("more", "The tool project_lessons has further ones.", "Not shown")
_WHAT_HAPPENED = {
    Cause.BLOCKED: "were refused access",
    Cause.BUSY: "met a lock or a busy resource",
    Cause.MISSING: "failed for a missing file or program",
    Cause.USAGE: "were rejected as wrong usage",
}


def lessons(history: History, roots: ProjectRoots, folders: list[str], agent: str) -> list[Fact]:
    """The first of each kind comes before the second of any, so that a full brief has some of each."""
    survey, selection = Survey(history, roots), Selection(folders)
    lasting = filter(_is_meant_to_last, standing_rules(survey, selection))
    rules = [Fact(f"rule {one.quote}", phrases.rule(one), "The user said") for one in lasting]
    first_for_each_purpose = {usual.purpose: usual for usual in reversed(usual_commands(survey, selection))}
    commands = [
        Fact(f"command {usual.command}", phrases.usual_command(usual), "Commands that passed")
        for usual in sorted(first_for_each_purpose.values(), key=lambda usual: -usual.sessions)
    ]
    pitfalls = _pitfalls(find_pitfalls(survey, selection, CHIEF_ONLY), folders, agent)
    kinds = (pitfalls[:_MOST_PITFALLS], rules[:_MOST_RULES], commands[:_MOST_COMMANDS])
    chief = [fact for row in zip_longest(*kinds) for fact in row if fact]
    return [*chief, _MORE] if len(pitfalls) > _MOST_PITFALLS or len(rules) > _MOST_RULES else chief


def _is_meant_to_last(rule: Rule) -> bool:
    """What was said once may have been for one task. Leave to push, or a wish for one file, must then say otherwise."""
    if rule.sessions > 1 or any(found.force is Force.RULE for found in instructions(rule.quote)):
        return True
    return not _OUTWARD.search(rule.quote) and not file_names(rule.quote, limit=1)


def _pitfalls(found: list[Found], folders: list[str], agent: str) -> list[Fact]:
    """What one agent's sandbox forbids is nothing to another agent, and takes a single line for that one."""
    found = [one for one in found if not one.is_of_a_sandbox or agent in one.agents]
    sandboxed = [one for one in found if one.pitfall.change == OUTSIDE_THE_SANDBOX]
    texts = []
    for one in found:
        if one.pitfall.change == OUTSIDE_THE_SANDBOX:
            texts += [_of_the_sandbox(sandboxed)] if one is sandboxed[0] else []
        elif _can_be_avoided(one.pitfall):
            texts.append(_of_a_pitfall(one, is_own=one.row.folder in folders))
    return [Fact(f"pitfall {text}", text, "Pitfalls") for text in texts]


def _can_be_avoided(pitfall: Pitfall) -> bool:
    """A second try is nothing to do beforehand. Nor is a repair that was needed once, such as deleting a folder."""
    return pitfall.change != SECOND_TRY and (pitfall.cure_kind != "command" or pitfall.cured > 1)


def _of_a_pitfall(found: Found, is_own: bool) -> str:
    """The error is described and not quoted, since a program printed it."""
    pitfall = found.pitfall
    failed, cure = pitfall.failed_command, pitfall.cure
    if not is_own:
        failed, cure = (phrases.outline(line, pitfall.change) for line in (failed, found.workaround.command))
    what = _WHAT_HAPPENED.get(found.findings.cause, "failed")
    what = "were misread by the shell" if misread_word(found.row.line) else what
    where = " on this machine" if pitfall.machine_wide else ""
    summary = f"Commands like {phrases.command(failed)} {what} in {pitfall.sessions} sessions{where}."
    return f"{summary} {phrases.what_helped(pitfall, cure)}"


def _of_the_sandbox(sandboxed: list[Found]) -> str:
    """Each pitfall's own example comes before the further commands of any."""
    examples = zip_longest(*(found.short_commands for found in sandboxed))
    failed = (command for row in examples for command in row if command is not None)
    names = list(dict.fromkeys(failed))[:_MOST_SANDBOXED]
    return f"These have failed in the sandbox, and got further outside it: {', '.join(map(code, names))}"
