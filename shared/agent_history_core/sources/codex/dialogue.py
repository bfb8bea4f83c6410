"""What the person and the model said, once each, although Codex records most of it in several forms."""

from collections.abc import Iterator
from enum import IntFlag

from msgspec import Struct

from agent_history_core.sources import inputs, plans
from agent_history_core.sources.codex import words
from agent_history_core.sources.codex.words import Input
from agent_history_core.sources.events import Kind, Message, Rewind, digest

_REMEMBERED_INPUTS = 200


class Form(IntFlag):
    """The kinds of record that hold words. They share no id, and come in any order. The values are stored."""

    ITEM = 1  # what the model was given, or gave back
    EVENT = 2  # what the person was shown
    GOAL = 4
    SPEECH = 8


class Dialogue(Struct):
    """Part of the parser's state.

    Codex writes an event for each input of the person's, and none for what it injects. So an item without a label is
    a prompt only in a file that has no such events, and it is held until that is known.
    """

    has_input_events: bool = False
    held: list[tuple[str, int]] = []  # the scrubbed items, each with its time
    latest: int = 0  # the key of the latest words, while further copies of them may come
    latest_kind: Kind = Kind.PROMPT
    latest_forms: int = 0
    last_prompt: int = 0  # these two are keys of whole texts
    goal: int = 0
    model_sets_goal: bool = False
    is_spoken: bool = False  # the file records speech
    is_speaking: bool = False  # the person has the word
    awaits_skill: bool = False  # the latest input was empty, so it may have been a skill's name
    began_turn: list[bool] = []  # for each of the latest inputs that still stand
    # A turn's name is stored, and numbers it among the typed inputs, of which one that is logged twice counts twice.
    shift: int = 0  # from a turn's place in the file to that number
    is_typed: bool = True  # the latest prompt

    def task_started(self) -> None:
        self.expect_input()

    def called(self, sets_goal: bool) -> None:
        """A goal that the model makes is not the person's."""
        self.model_sets_goal |= sets_goal
        self.is_speaking = self.awaits_skill = False
        if self.latest_kind is Kind.PROMPT:
            self.interrupt()

    def expect_input(self) -> None:
        """The same words in a further event are then said again. Otherwise they are logged twice, as for a review."""
        if self.latest_forms & Form.EVENT:
            self.interrupt()

    def interrupt(self) -> None:
        """No copy of the latest words comes after this."""
        self.latest = self.latest_forms = 0

    def unlabelled(self, text: str, time: int) -> None:
        self.expect_input()
        if not self.has_input_events:
            self.held.append((text, time))

    def waiting(self) -> list[Message]:
        return [Message(Kind.PROMPT, text, time) for text, time in self.held]

    def release(self) -> Iterator[Message]:
        """The model went to work on the held items, and no event came."""
        held, self.held = self.held, []
        for text, time in held:
            yield self._prompt(text, time, is_typed=text != inputs.IMAGE)

    def input(self, said: Input, form: Form) -> Iterator[Message]:
        if form is Form.EVENT:
            self.has_input_events, self.held, self.awaits_skill = True, [], said.is_empty
        follows_its_form = self.latest_forms == form
        if said.is_empty:
            return
        if self._is_copy(Kind.PROMPT, said.as_one_text or said.request or said.note, form):
            self.shift += follows_its_form
            return
        if said.relayed_by and self.is_spoken:  # it restates what the person said aloud
            self._count_input(began_turn=False)
            if _whole_key(said.request) != self.last_prompt:
                yield Message(Kind.NOTE, said.request)
            return
        if said.request:
            yield self._prompt(said.request, is_typed=said.is_typed)
        else:
            self._count_input(began_turn=False)
        yield Message(Kind.REMARK, said.remark)
        yield Message(Kind.NOTE, said.note)

    def skill(self, name: str) -> Iterator[Message]:
        if self.awaits_skill and name:
            self.awaits_skill = False
            yield self._prompt(f"${name}", is_typed=False)

    def goal_set(self, objective: str) -> Iterator[Message]:
        """Each change of a goal's state repeats it."""
        if self._is_new_goal(objective):
            self._note(Kind.PROMPT, _key(objective), Form.GOAL)
            yield self._turn(objective.strip(), is_typed=False)

    def goal_pursued(self, objective: str) -> Iterator[Message]:
        """Some versions record a goal only in its continuations, which begin no turn."""
        if self._is_new_goal(objective):
            yield Message(Kind.REMARK, objective) if self.last_prompt else self._turn(objective, is_typed=False)

    def speech(self, text: str) -> Iterator[Message]:
        """One utterance may come in several pieces."""
        self.is_spoken = True
        if not text or self._is_copy(Kind.PROMPT, text, Form.SPEECH):
            return
        goes_on, self.is_speaking = self.is_speaking, True
        yield Message(Kind.REMARK, text) if goes_on else self._turn(text, is_typed=False)

    def answer(self, text: str, form: Form) -> Iterator[Message]:
        if not text:
            return
        self.is_speaking = self.awaits_skill = False
        plan = plans.proposal(words.proposed_plan(text))
        if not self._is_copy(Kind.ANSWER, text, form):
            yield Message(Kind.ANSWER, text, plan=plan)
        elif plan:  # the event leaves it out
            yield Message(Kind.ANSWER, "", plan=plan)

    def rolled_back(self, inputs: int) -> Rewind:
        """Codex counts its inputs, of which a program's begin no turn here."""
        kept = max(0, len(self.began_turn) - inputs)
        turns = inputs - self.began_turn[kept:].count(False)
        del self.began_turn[kept:]
        self.interrupt()
        return Rewind(turns)

    def number(self, turn: int) -> str:
        """For the name of the turn that has just begun."""
        if self.held:  # it stands in until its record comes
            return f"?{turn}"
        return str(turn + self.shift) if self.is_typed else f"+{turn}"

    def _prompt(self, text: str, time: int = 0, *, is_typed: bool) -> Message:
        self._count_input(began_turn=True)
        return self._turn(text, time, is_typed=is_typed)

    def _turn(self, text: str, time: int = 0, *, is_typed: bool) -> Message:
        self.shift -= bool(self.last_prompt) and not is_typed
        self.last_prompt, self.is_typed, self.model_sets_goal = _whole_key(text), is_typed, False
        return Message(Kind.PROMPT, text, time)

    def _count_input(self, began_turn: bool) -> None:
        self.began_turn = [*self.began_turn[-_REMEMBERED_INPUTS:], began_turn]

    def _is_new_goal(self, objective: str) -> bool:
        key = _whole_key(objective)
        if not objective.strip() or key == self.goal:
            return False
        is_the_models, self.goal, self.model_sets_goal = self.model_sets_goal, key, False
        return not is_the_models and key != self.last_prompt

    def _is_copy(self, kind: Kind, text: str, form: Form) -> bool:
        may_repeat = kind is Kind.PROMPT and form is Form.EVENT
        key = _key(text)
        is_same = (kind, key) == (self.latest_kind, self.latest)
        is_copy = is_same and (may_repeat or not self.latest_forms & form)
        self._note(kind, key, self.latest_forms | form if is_copy else form)
        if is_copy and kind is Kind.ANSWER:
            self.interrupt()
        return is_copy

    def _note(self, kind: Kind, key: int, forms: int) -> None:
        self.latest_kind, self.latest, self.latest_forms = kind, key, int(forms)


def _key(text: str) -> int:
    """Copies may differ in their spacing and their ends."""
    return digest("".join(text.removeprefix("/goal ")[:400].split())[:100])


def _whole_key(text: str) -> int:
    return digest("".join(text.removeprefix("/goal ").split()))
