"""search_graph: the files, commands, errors and commits of a subject, and the sessions that they link."""

from functools import partial
from itertools import accumulate

from agent_history_core.caller import Caller
from agent_history_core.queries.common import confidence
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.precedence import RIVALS, Originals, Precedence, led_by_people
from agent_history_core.queries.common.query_text import checked
from agent_history_core.queries.common.question import Question
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.graph import commands, commits, errors, files, relatives, wording
from agent_history_core.queries.graph.links import links_of
from agent_history_core.queries.graph.relatives import Candidate
from agent_history_core.queries.graph.subject import Subject
from agent_history_core.queries.graph.types import GraphResult, SearchGraph, Totals
from agent_history_core.queries.graph.voters import voters

# The length of each list at the usual limit. A higher limit lengthens them by as much.
_USUAL_LIMIT = 5
_FILES, _COMMANDS, _ERRORS, _COMMITS = 6, 4, 3, 4


def search_graph(history: History, request: SearchGraph, caller: Caller) -> GraphResult:
    text = checked("query", request.query)
    scope = Scope(history.snapshot, request, caller)
    visible = Originals(history, Visible(scope.blocks(), asking_blocks(history, caller, text))).visible
    question = Question(history.snapshot, wording.without_foreign_folders(text), visible.asking)
    precedence = Precedence(history, partial(confidence.match, history, question))
    whole = Subject(history, question, visible)
    subject = _as_people_have_it(history, whole, visible, precedence)
    found_files = files.subject_files(history, subject, voters(history, subject, scope.selection, caller.cwd), visible)
    runs, failures = commands.subject_commands(history, subject), errors.subject_errors(history, subject)
    made = commits.subject_commits(history, subject, visible)

    links = links_of(history, subject, found_files[:_FILES], failures[:_ERRORS], visible)
    related = relatives.candidates(relatives.stretches_to_show(subject), links, follows_links=bool(subject.core))
    if not subject.core and (request.source or request.branch):
        related = _by_way_of_others(history, question, scope, visible) or related
    if subject is not whole:
        related += _further(relatives.candidates(relatives.stretches_to_show(whole), [], False), related)
    related = _people_first(related, precedence, subject)

    more = max(0, request.limit - _USUAL_LIMIT)
    return GraphResult(
        results=[relatives.described(history, subject, found) for found in related[: request.limit]],
        confidence="strong" if subject.core else "weak",
        missing=[] if subject.core else list(subject.match.missing),
        corrections=question.corrections,
        files=[files.described(history, subject, found) for found in found_files[: _FILES + more]],
        commands=[commands.described(history, group) for group in runs[: _COMMANDS + more]],
        errors=[errors.described(history, group) for group in failures[: _ERRORS + more]],
        commits=[commits.described(history, row) for row in made[: _COMMITS + more]],
        totals=Totals(len(found_files), len(runs), len(failures), len(made)),
        notes=scope.notes,
    )


def _as_people_have_it(history: History, whole: Subject, visible: Visible, precedence: Precedence) -> Subject:
    """The subject in the sessions that people led, unless a program's session has clearly more of it."""
    programs = next((found.ref for found in whole.stretches if precedence.is_machine_run(found.ref)), None)
    if programs is None:
        return whole
    subject = Subject(history, whole.question, led_by_people(history, visible))
    leads = any(precedence.goes_first(found.ref, programs) for found in subject.stretches[:RIVALS])
    return subject if leads else whole


def _further(candidates: list[Candidate], known: list[Candidate]) -> list[Candidate]:
    sessions = {found.ref.session for found in known}
    return [found for found in candidates if found.ref.session not in sessions]


def _people_first(related: list[Candidate], precedence: Precedence, subject: Subject) -> list[Candidate]:
    """A program's session keeps its place only if the subject was found in it."""
    own = {stretch.ref.session for stretch in subject.stretches}
    related = sorted(related, key=lambda found: precedence.is_machine_run(found.ref) and found.ref.session not in own)
    ceilings = accumulate((found.score for found in related), min)
    return [found._replace(score=ceiling) for found, ceiling in zip(related, ceilings, strict=True)]


def _by_way_of_others(history: History, question: Question, scope: Scope, visible: Visible) -> list[Candidate]:
    """The sessions inside the filters that are linked to the subject as another agent or branch has it."""
    selection = scope.selection._replace(source=None, branch=None)
    wider = Visible(None if selection.is_everything else history.snapshot.selected_block_ids(selection), visible.asking)
    subject = Subject(history, question, wider)
    found_files = files.subject_files(history, subject, subject.core, wider)
    failures = errors.subject_errors(history, subject)
    links = links_of(history, subject, found_files[:_FILES], failures[:_ERRORS], visible)
    return relatives.candidates([], links, follows_links=True)
