"""The one thread that writes, and the queue of its tasks."""

import threading
import time
from collections.abc import Callable
from enum import IntEnum
from typing import Any, Generic, TypeVar, cast

from agent_history_core.errors import BusyError
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import NEVER, Deadline

_LINGER_SECONDS = 1.0  # then an idle thread ends; the next task starts another
Value = TypeVar("Value")
Condition = Callable[[], bool]


class OccupiedError(BusyError):
    """The thread that writes is at other work."""


class Priority(IntEnum):
    """The lowest goes first. A task is never interrupted, so a backlog comes as many short ones."""

    LIVE = 0  # what was just written, for which a query may be waiting
    POLICY = 1  # forgetting, rebuilding, checking
    BACKLOG = 2


class Task(Generic[Value]):
    """A piece of work, and afterwards what came of it."""

    def __init__(self, priority: Priority, work: Callable[[], Value], delay: float, sooner: Condition | None) -> None:
        self.priority, self.work = priority, work
        self.due, self.sooner = time.monotonic() + delay, sooner
        self.started = self.done = False
        self._value: Value | None = None
        self._error: BaseException | None = None

    def is_due(self) -> bool:
        return time.monotonic() >= self.due or (self.sooner is not None and self.sooner())

    def perform(self) -> None:
        try:
            self._value = self.work()
        except BaseException as error:  # it is for whoever waits
            self._error = error

    def result(self) -> Value:
        if self._error:
            raise self._error
        return cast(Value, self._value)


class WriteQueue:
    """Runs tasks one at a time, the most urgent first, so that what they share needs no lock of its own.

    Without `threaded`, nothing runs but through `step` and `run`, which lets a test choose the interleaving.
    """

    def __init__(self, threaded: bool = True) -> None:
        self._threaded = threaded
        self._changed = threading.Condition()  # guards all below, and is notified after each task
        self._tasks: list[Task[Any]] = []
        self._has_thread = False
        self._performer: int | None = None  # the thread that is inside a task
        self._task_began = 0.0

    def submit(
        self, priority: Priority, work: Callable[[], Value], delay: float = 0, sooner: Condition | None = None
    ) -> Task[Value]:
        """Queue a task, to run after `delay` seconds or once `sooner` holds. Call `wake` when that may have changed."""
        task = Task(priority, work, delay, sooner)
        with self._changed:
            if self._threaded and not self._has_thread:
                threading.Thread(target=self._serve, daemon=True, name="writer").start()
                self._has_thread = True
            self._tasks.append(task)
            self._changed.notify_all()
        return task

    def withdraw(self, task: Task[Any]) -> None:
        """Take a task out of the queue, if it is still there."""
        with self._changed:
            if task in self._tasks:
                self._tasks.remove(task)

    def is_idle(self) -> bool:
        """Whether no task runs or waits. A backlog always has one that does."""
        with self._changed:
            return not self._tasks and self._performer is None

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def run(
        self,
        priority: Priority,
        work: Callable[[], Value],
        start_within: float | None = None,
        deadline: Deadline = NEVER,
    ) -> Value:
        """Have the work done, and return its value. Raises BusyError if it does not start, or end, in time."""
        if self._performer == threading.get_ident():
            return work()
        if start_within is not None and self._has_long_been_at_one_task():
            raise OccupiedError("the index is being updated")
        task = self.submit(priority, work)
        while not self._threaded and not task.done:
            self.step()
        started = self.wait_until(lambda: task.started, deadline.at_most(start_within))
        if not started or not self.wait_until(lambda: task.done, deadline):
            self.withdraw(task)
            raise OccupiedError("the index is being updated")
        return task.result()

    def _has_long_been_at_one_task(self) -> bool:
        """Rewriting a large index is one, and each query would wait for it in vain."""
        with self._changed:
            return self._performer is not None and time.monotonic() - self._task_began > timeouts.LONG_WORK

    def wait_until(self, condition: Condition, deadline: Deadline) -> bool:
        """Wait for something that a task brings about. False if the deadline comes first."""
        if self._performer == threading.get_ident():  # nobody else would run the tasks that are waited for
            while not condition() and not deadline.has_passed():
                if not self.step():
                    self._wait_for_a_due_task(deadline)
            return condition()
        with self._changed:
            return self._changed.wait_for(condition, None if deadline.is_never else deadline.remaining())

    def step(self) -> bool:
        """Run the most urgent task that is due; of equals, the oldest. False if there is none."""
        with self._changed:
            task = min(filter(Task.is_due, self._tasks), key=lambda task: task.priority, default=None)
            if task is None:
                return False
            self._tasks.remove(task)
            task.started, self._task_began = True, time.monotonic()
            outer, self._performer = self._performer, threading.get_ident()
        task.perform()
        with self._changed:
            task.done, self._performer = True, outer
            self._changed.notify_all()
        return True

    def _wait_for_a_due_task(self, deadline: Deadline) -> None:
        """Returns early whenever the queue changes."""
        with self._changed:
            if not any(map(Task.is_due, self._tasks)):
                delays = [task.due - time.monotonic() for task in self._tasks]
                self._changed.wait(min([deadline.remaining(), *delays, _LINGER_SECONDS]))

    def _serve(self) -> None:
        idle = Deadline(_LINGER_SECONDS)
        while True:
            if self.step():
                idle = Deadline(_LINGER_SECONDS)
                continue
            with self._changed:
                if not self._tasks and idle.has_passed():
                    self._has_thread = False
                    return
            self._wait_for_a_due_task(NEVER)
