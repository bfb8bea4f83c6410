"""One task at a time, the most urgent first."""

import threading
from functools import partial

import pytest

from agent_history_core.errors import BusyError
from agent_history_core.index.refresh.write_queue import Priority, WriteQueue
from agent_history_core.system import timeouts
from agent_history_core.system.deadline import Deadline


def test_live_work_goes_before_policy_and_that_before_a_backlog():
    queue, done = WriteQueue(threaded=False), []
    for name in ("BACKLOG 1", "POLICY 1", "LIVE 1", "BACKLOG 2", "LIVE 2"):
        queue.submit(Priority[name.split()[0]], partial(done.append, name))
    while queue.step():
        pass
    assert done == ["LIVE 1", "LIVE 2", "POLICY 1", "BACKLOG 1", "BACKLOG 2"]


def test_a_delayed_task_runs_once_its_condition_holds():
    queue, ready = WriteQueue(threaded=False), []
    task = queue.submit(Priority.BACKLOG, lambda: "ran", delay=3600, sooner=lambda: bool(ready))
    assert not queue.step()
    ready.append(True)
    assert queue.step() and task.result() == "ran"


def test_the_tasks_of_many_threads_never_overlap_and_a_failure_goes_to_its_caller():
    queue, inside, seen = WriteQueue(), [], []

    def work():
        inside.append(threading.current_thread().name)
        threading.Event().wait(0.001)
        seen.append(tuple(inside))
        inside.pop()

    callers = [threading.Thread(target=queue.run, args=(Priority.LIVE, work)) for _ in range(20)]
    for caller in callers:
        caller.start()
    with pytest.raises(ZeroDivisionError):
        queue.run(Priority.LIVE, lambda: 1 / 0)
    for caller in callers:
        caller.join()
    assert seen == [("writer",)] * 20


def test_a_task_that_cannot_start_in_time_is_withdrawn():
    queue, release, done = WriteQueue(), threading.Event(), []
    queue.submit(Priority.LIVE, release.wait)
    with pytest.raises(BusyError):
        queue.run(Priority.LIVE, partial(done.append, "late"), deadline=Deadline(0))
    release.set()
    queue.run(Priority.BACKLOG, partial(done.append, "next"))
    assert done == ["next"]


def test_nobody_who_can_do_without_waits_for_a_task_that_has_taken_long(monkeypatch):
    monkeypatch.setattr(timeouts, "LONG_WORK", -1)
    writes, began, may_end = WriteQueue(), threading.Event(), threading.Event()
    writes.submit(Priority.BACKLOG, lambda: (began.set(), may_end.wait()))
    began.wait()
    with pytest.raises(BusyError):
        writes.run(Priority.LIVE, list, start_within=3600)
    may_end.set()
    assert writes.run(Priority.LIVE, list) == []
