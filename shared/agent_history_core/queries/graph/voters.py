"""Which of the matching turns have a say in a subject's files."""

import math

from agent_history_core.extract import paths
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common import projects
from agent_history_core.queries.common.history import History
from agent_history_core.queries.graph.project_files import project_of
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.wording import TASK_WORDS, telling_words

# No earlier turn holds most of a new task. The share that will do falls with its length, from the first to the second.
_TASK_SHARE, _LEAST_TASK_SHARE = 0.6, 0.25
_DORMANT = 30 * 86_400_000  # milliseconds without work, while another project had some


def voters(history: History, subject: Subject, selection: Selection, cwd: str) -> list[Stretch]:
    """For a topic, those that match it well. For a task, all in the projects that it may be meant for."""
    if not subject.is_a_task:
        return subject.core
    enough = max(_LEAST_TASK_SHARE, _TASK_SHARE * math.sqrt(TASK_WORDS / telling_words(subject.question.text)))
    if subject.match.share < enough:
        return []
    matching = {project_of(history, stretch.ref) for stretch in subject.core or subject.stretches}
    about_it = {project_of(history, stretch.ref) for stretch in subject.core if stretch.is_about_it}
    meant = about_it or _callers(matching, cwd) or _active(history, matching, selection)
    return [stretch for stretch in subject.stretches if project_of(history, stretch.ref) in meant]


def _callers(folders: set[str], cwd: str) -> set[str]:
    """The innermost of the projects in which the caller stands, if there is one."""
    here = projects.main_checkout(cwd)
    return set(sorted((folder for folder in folders if folder and paths.is_within(here, folder)), key=len)[-1:])


def _active(history: History, folders: set[str], selection: Selection) -> set[str]:
    snapshot = history.snapshot
    since = snapshot.latest_time(selection) - _DORMANT
    recorded = snapshot.project_folders() if selection.folders is None else selection.folders
    return {
        paths.in_main_checkout(folder)
        for folder in recorded
        if paths.in_main_checkout(folder) in folders
        and snapshot.latest_time(selection._replace(folders=[folder])) >= since
    }
