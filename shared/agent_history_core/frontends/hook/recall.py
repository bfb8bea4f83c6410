"""Answering one call of a hook from the index as it is. Nothing here writes to the index."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from agent_history_core.caller import Caller
from agent_history_core.errors import BusyError, DeadlineError
from agent_history_core.extract.prompt_kinds import PromptKind, kind_of
from agent_history_core.extract.text import printable
from agent_history_core.frontends.hook import after_compaction, after_failure, ledger
from agent_history_core.frontends.hook.facts import MOST_CHARS, Fact, fitting, room_for, spoken
from agent_history_core.frontends.hook.kept import Briefing, Briefings, KnownRoots
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import Store
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.encounters import Encounters
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.sources import hook_payloads
from agent_history_core.sources.hook_payloads import HookCall
from agent_history_core.sources.hooks import Occasion
from agent_history_core.sources.values import json_object
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline

_BRIEFED = "the start"  # counts as a fact, so that a resumed session does not get the lessons that had no room
_PREPARED_SESSIONS = 6


class Recall:
    """Owns what the hooks keep between calls. Any number of threads may call it at once."""

    def __init__(self, store: Store, catch_up: Callable[[], None] | None = None) -> None:
        """The daemon gives `catch_up`, which has it take in now what it would take in a moment later."""
        self._store, self._index, self._catch_up = store, store.database.path, catch_up
        self._was_called = False
        self._briefings, self._roots = Briefings(), KnownRoots()

    def respond(self, data: bytes) -> bytes:
        """What the hook prints: a line of JSON, or nothing. Its callers turn any error into silence."""
        self._was_called = True
        payload = json_object(data.decode("utf-8-sig", errors="replace"))
        call = hook_payloads.hook_call(payload)
        text = self.say(call) if call else ""
        return msgspec.json.encode(hook_payloads.reply(payload, text)) if text else b""

    def say(self, call: HookCall) -> str:
        if not os.path.exists(self._index):
            return ""
        call = call._replace(session=printable(call.session), cwd=printable(call.cwd))
        told = ledger.Told(self._index, f"{call.session} {call.subagent}")
        if call.is_forgetful:
            told.clear()
        self._store.reload()
        if call.occasion not in self._store.config.recall or (call.occasion is Occasion.START and _BRIEFED in told):
            return ""
        facts = fitting(self._facts(call), told, MOST_CHARS[call.occasion])
        if not facts:
            return ""
        is_a_briefing = call.occasion in (Occasion.START, Occasion.COMPACTION)
        if not told.add([*(fact.key for fact in facts), *([_BRIEFED] if is_a_briefing else [])]):
            return ""
        ledger.count_speech(self._index, call.agent, call.occasion)
        if call.occasion is Occasion.START:
            ledger.drop_old_sessions(self._index)
        return spoken(facts)

    def prepare(self) -> None:
        """Work out the briefings of the latest projects, so that the next session's start finds them ready."""
        self._store.reload()
        has_hooks = self._was_called or ledger.has_spoken(self._index)
        if not has_hooks or Occasion.START not in self._store.config.recall:
            return
        with self._history(timeouts.REQUEST) as history:
            roots = self._roots.get(history.snapshot)
            for session in history.snapshot.latest_sessions(Selection(), _PREPARED_SESSIONS, offset=0)[0]:
                self._briefing(history, roots, HookCall(session.source, Occasion.START, "", "", session.project))

    def _facts(self, call: HookCall) -> list[Fact]:
        """Most calls are settled before the index is opened."""
        complaints = after_failure.complaints(call.run) if call.run else []
        if call.occasion is Occasion.FAILURE and not complaints:
            return []
        if call.occasion is Occasion.PROMPT and kind_of(call.prompt) is PromptKind.OTHER:
            return []
        if self._catch_up:
            self._catch_up()
        with self._history(timeouts.HOOK_WORK) as history:
            roots = self._roots.get(history.snapshot)
            if call.occasion is Occasion.START:
                briefing = self._briefing(history, roots, call)
                return briefing.unfinished + briefing.lessons
            if call.occasion is Occasion.COMPACTION:
                return self._after_compaction(history, roots, call)
            folders = roots.folders_around(Caller(call.cwd))
            if call.run:
                encounters = Encounters(Survey(history, roots))
                return after_failure.known_cure(encounters, folders, call.session, call.run, complaints)
            from agent_history_core.frontends.hook import at_prompt  # only a search needs NumPy

            return at_prompt.answering_passage(history, folders, call.session, call.prompt, room_for(call.occasion))

    def _after_compaction(self, history: History, roots: ProjectRoots, call: HookCall) -> list[Fact]:
        in_the_daemon = self._catch_up is not None
        state = after_compaction.own_state(history, call.session, is_current=in_the_daemon)
        lessons: list[Fact] | None = None if Occasion.START in self._store.config.recall else []
        if lessons is None and in_the_daemon:  # the session's start has left them here
            folders = roots.folders_around(Caller(call.cwd))
            lessons = self._briefings.last_lessons(history.snapshot, folders, call.agent, self._store.policy.key)
        if lessons is None:
            with suppress(DeadlineError):  # the hand-off matters more
                lessons = self._briefing(history, roots, call).lessons
        return after_compaction.with_lessons(state, lessons or [])

    def _briefing(self, history: History, roots: ProjectRoots, call: HookCall) -> Briefing:
        folders = roots.folders_around(Caller(call.cwd))
        return self._briefings.get(history, roots, folders, call.agent, call.session, self._store.policy.key)

    @contextmanager
    def _history(self, seconds: float) -> Iterator[History]:
        """An index that must first be upgraded, or that still holds what was forgotten or excluded, is not read."""
        if not self._store.database.is_current():
            raise BusyError("the index must first be upgraded")
        with self._store.snapshot(Deadline(seconds)) as snapshot:
            if not self._store.is_obeyed_in(snapshot):
                raise BusyError("the index may still hold excluded or forgotten history")
            yield History(snapshot)
