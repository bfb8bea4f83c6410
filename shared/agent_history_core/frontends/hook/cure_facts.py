"""A cure in a few words. They quote the agent's commands, edits and answers, and never what a program printed."""

from agent_history_core.extract import paths
from agent_history_core.extract.text import gist, one_line
from agent_history_core.frontends.hook.facts import Fact, room_for
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.lessons.encounter import Encounter
from agent_history_core.queries.common.lessons.encounters import Proof
from agent_history_core.queries.common.lessons.workarounds import spelled
from agent_history_core.queries.common.style import clip, code, count
from agent_history_core.sources.events import Kind, Message
from agent_history_core.sources.hooks import Occasion

_ROOM = room_for(Occasion.FAILURE)
_CURE_CHARS = 200
_WORDS_CHARS = 130
_PIECE_CHARS = 100
_NAMED_STEPS = 2


def of_a_workaround(proof: Proof, sessions: int, is_own: bool) -> Fact:
    """Of another project's commands, only as much is shown as the workaround concerns."""
    workaround = proof.workaround
    failed, retry = workaround.failed, "; ".join([*workaround.before, workaround.command])
    if not is_own:
        failed, retry = (phrases.outline(line, workaround.change) for line in (failed, workaround.command))
    where = _where(proof.best) + ("" if is_own else ", of another project")
    ending = f": {code(clip(retry, _CURE_CHARS))}" if workaround.kind == "changed_command" else "."
    outcome = "worked" if proof.best.findings.has_passed else "got past it"

    def text(subject: str) -> str:
        story = f"In {where}, {subject} failed so, and then {outcome} {workaround.change}{ending}"
        return f"This error came up in {count(sessions, 'earlier session')}. {story}"

    in_full = text(code(clip(failed, _PIECE_CHARS)))
    return Fact(f"cure {workaround.key} {proof.best.row.key}", in_full if len(in_full) <= _ROOM else text("a command"))


def of_an_edit(encounter: Encounter) -> Fact:
    """The sentences come by their worth, and the last are left out if there is no room."""
    sequel, failure = encounter.sequel, encounter.failure
    names = list(dict.fromkeys(_step_name(step, failure.session_folder) for step in sequel.steps))
    if len(names) > _NAMED_STEPS:
        names = [*names[:_NAMED_STEPS], f"{len(names) - _NAMED_STEPS} more"]
    sentences = [f"The same failure came up in {_where(encounter)}, and was gone after {' and '.join(names)}."]
    if written := [line for step in sequel.steps for line in _lines_written(step)]:
        sentences.append(f"The agent wrote {code(one_line(' ⏎ '.join(written), _PIECE_CHARS))}.")
    if sequel.words:
        sentences.append(f'It said: "{gist(sequel.words[0], _WORDS_CHARS)}"')
    if sequel.passed:
        sentences.append(f"Then {code(one_line(spelled(failure.suspects), _PIECE_CHARS))} passed.")
    while len(" ".join(sentences)) > _ROOM:
        sentences.pop()
    return Fact(f"cure {encounter.row.ref.sid} {failure.run.call}", " ".join(sentences))


def _where(encounter: Encounter) -> str:
    return f"{encounter.row.source} session {phrases.short_id(encounter.row.ref.sid)}"


def _step_name(step: Message, folder: str) -> str:
    if step.kind is Kind.EDIT:
        return f"an edit of {code(clip(paths.relative(step.path, folder), _PIECE_CHARS))}"
    return code(one_line(step.text, _PIECE_CHARS))


def _lines_written(step: Message) -> list[str]:
    """The rest of a diff is a file's content, which anyone may have written."""
    lines = step.text.split("\n") if step.kind is Kind.EDIT else []
    return [line[1:].strip() for line in lines if line.startswith("+") and line[1:].strip() and line[:3] != "+++"]
