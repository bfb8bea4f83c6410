"""Where a workflow waits for the person, and which steps reach so far that they need the person's word."""

from agent_history_core.extract.outlines import terms_of
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.types import SkillStep

_QUESTION_CHARS = 1400
_ASKED_SHARE = 1 / 3  # of the runs that took an outward step. From so many, it needs a request of its own


def mark(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> None:
    """Gives each step its gate, or else its warning."""
    waiting = _waiting_runs(runs, columns)
    prompts_at_gate: dict[int, int] = {}  # by run
    for number, (column, step) in enumerate(zip(columns, steps, strict=True)):
        uses = {run: runs[run][place] for run, place in column.places.items()}
        going_on = {run for later in columns[number:] for run in later.places}
        has_waited, has_ended = waiting[number], len(runs) - len(going_on)
        if 2 * len(has_waited) >= len(uses) and 2 * (len(has_waited) + has_ended) > len(runs):
            step.after_go_ahead = True
            step.question = _typical([uses[run].dialogue.question for run in has_waited])
            prompts_at_gate |= {run: use.dialogue.prompts for run, use in uses.items()}
        step.outward = step_keys.is_outward(column.key, step.command)
        if step.outward:
            asked_apart = sum(use.dialogue.prompts > prompts_at_gate.get(run, 0) for run, use in uses.items())
            step.only_if_asked = step.optional or asked_apart >= _ASKED_SHARE * len(uses)


def _waiting_runs(runs: list[list[Action]], columns: list[Column]) -> list[list[int]]:
    """For each step, the runs in which it was the first after the person gave leave to go on."""
    found: list[list[int]] = [[] for _ in columns]
    for run, actions in enumerate(runs):
        given = 0
        for number, column in enumerate(columns):
            if run in column.places and (go_aheads := actions[column.places[run]].dialogue.go_aheads) > given:
                found[number].append(run)
                given = go_aheads
    return found


def _typical(questions: list[str]) -> str:
    """The one that has most in common with the others, if it can be shown whole. Of a long one, its start and end."""
    terms = {question: terms_of(question[-2 * _QUESTION_CHARS :]) for question in questions if question.strip()}

    def fitness(question: str) -> tuple[bool, float]:
        own = terms[question]
        likeness = sum(len(own & other) / (len(own | other) or 1) for other in terms.values())
        return len(question) <= _QUESTION_CHARS, round(likeness, 6)

    if 2 * sum(question in terms for question in questions) <= len(questions):
        return ""
    best = max(terms, key=fitness, default="").strip()
    half = _QUESTION_CHARS // 2
    return best if len(best) <= _QUESTION_CHARS else f"{best[:half]}\n[…]\n{best[-half:]}"
