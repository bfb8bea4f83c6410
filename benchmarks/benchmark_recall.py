"""What the hooks would have said. A history is replayed in time order, and each moment sees only the ended sessions."""

import argparse
import json
import os
import shutil
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import Query, json_lines, report, scratch

from agent_history_core.extract import entities, failures
from agent_history_core.frontends.hook.recall import Recall
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.sources.events import Kind, Message
from support.hook_payloads import Hooked, context_in
from support.machine import Machine, sql


class Moment(NamedTuple):
    """Something that happened in a session: its start, a message, or its end."""

    time: int
    kind: str
    session: SessionRow
    subagent: str = ""
    message: Message | None = None


class Heard(NamedTuple):
    """A moment, and what the hook said at it."""

    moment: Moment
    text: str
    ended: frozenset[str]  # the sessions that it could see
    cure_known: bool  # find_fix has a cure for its first error, from an ended session of its project


def moments(machine: Machine) -> list[Moment]:
    found = []
    with machine.history() as history:
        for session in history.snapshot.latest_sessions(Selection(), 10**6, 0)[0]:
            found += [Moment(session.started - 1, "start", session), Moment(session.updated + 1, "end", session)]
            for ref in sorted(history.snapshot.selected_blocks(Selection(session=session.id)), key=lambda r: r.order):
                for message in history.shown([ref]):
                    if kind := _kind_of(message, ref.agent):
                        found.append(Moment(message.time or ref.started, kind, session, ref.agent, message))
    return sorted(found, key=lambda moment: moment.time)


def _kind_of(message: Message, subagent: str) -> str:
    if message.kind is Kind.COMMAND:
        return "failure"
    return "prompt" if message.kind is Kind.PROMPT and not subagent else ""


def payload_of(moment: Moment, hooked: Hooked) -> dict[str, Any]:
    if not (message := moment.message):
        return hooked.start()
    if moment.kind == "prompt":
        return hooked.prompt(message.text)
    code = message.exit_code if message.exit_code is not None or hooked.agent == "codex" else int(message.failed)
    return hooked.run(message.text, message.output, code, agent_id=moment.subagent)


def replay(history: Path, whole: Machine) -> Iterator[Heard]:
    transcripts = defaultdict(list)
    every = moments(whole)
    for session, path in sql(whole.index, "SELECT session, path FROM files"):
        transcripts[session].append(Path(os.fsdecode(path)))
    ended: frozenset[str] = frozenset()
    with scratch() as machine:
        recall = Recall(machine.store())
        for moment in every:
            session = moment.session
            if moment.kind != "end":
                payload = payload_of(moment, Hooked(session.source, session.sid, session.project, machine.home))
                text = context_in(recall.respond(json.dumps(payload).encode()))
                yield Heard(moment, text, ended, _has_a_cure(machine, moment))
                continue
            for path in transcripts[session.id]:
                copy = machine.home / f".{path.relative_to(history)}"
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            machine.ask("refresh")
            ended |= {session.sid}


def _has_a_cure(machine: Machine, moment: Moment) -> bool:
    errors = entities.errors(moment.message) if moment.message and moment.kind == "failure" else []
    fixes = machine.ask("fix", error=errors[0], project=moment.session.project)["results"] if errors else []
    return any(fix["cure"] and failures.signature(fix["error"]) == failures.signature(errors[0]) for fix in fixes)


def report_labelled_cures(heard: list[Heard], pitfalls: list[Query], show_misses: bool) -> None:
    """Each session's first meeting with a pitfall, if a session that met it had ended by then."""
    given = []
    for pitfall in pitfalls:
        pieces = ["outside the sandbox"] if "sandbox" in pitfall["cure_kind"] else pitfall["cure"]
        for session in pitfall["sessions"]:
            runs = (one for one in heard if one.moment.session.sid == session and one.moment.kind == "failure")
            first = next((one for one in runs if pitfall["error"] in one.moment.message.output), None)
            if first and not first.ended.isdisjoint(pitfall["sessions"]):
                given.append(any(piece in first.text for piece in pieces))
                if show_misses and not given[-1]:
                    report(f"  missed in {session[:13]}", f"{pitfall['error']}: {first.text[80:300] or 'silent'}")
    report("labelled pitfalls met again: that cure given", _share(sum(given), len(given)))


def report_known_cures(heard: list[Heard]) -> None:
    firsts = {}
    for one in heard:
        if one.cure_known:
            signature = failures.signature(entities.errors(one.moment.message)[0])
            firsts.setdefault((one.moment.session.sid, signature), one)
    spoke = sum(bool(one.text) for one in firsts.values())
    report("errors for which find_fix had a cure: spoke", _share(spoke, len(firsts)))


def report_cost(heard: list[Heard]) -> None:
    calls, spoken = Counter(one.moment.kind for one in heard), [one for one in heard if one.text]
    for kind, number in calls.items():
        sizes = [len(one.text) for one in spoken if one.moment.kind == kind]
        report(f"{kind} hook spoke", f"{_share(len(sizes), number)}, at most {max(sizes, default=0)} characters")
    spent = dict.fromkeys((one.moment.session.sid for one in heard), 0)
    for one in spoken:
        spent[one.moment.session.sid] += len(one.text)
    sizes = sorted(spent.values())
    figures = f"median {statistics.median(sizes):.0f}, mean {statistics.mean(sizes):.0f}, most {sizes[-1]}"
    report("characters for each session", figures)


def report_prompts(machine: Machine, answerable: list[Query], unanswerable: list[Query]) -> None:
    """With the whole history. A question is put in its session's project, and an unanswerable one in every project."""
    sessions = machine.ask("list", limit=10**5)["results"]
    projects = {session["session_id"]: session["project"] for session in sessions}
    recall = Recall(machine.store())

    def said(prompt: str, project: str) -> str:
        hooked = Hooked("claude", os.urandom(8).hex(), project, machine.home)
        return context_in(recall.respond(json.dumps(hooked.prompt(prompt)).encode()))

    texts = [(query, said(query["query"], projects[query["relevant"][0]])) for query in answerable]
    report("answerable prompts: spoke", _share(sum(bool(text) for _, text in texts), len(texts)))
    shown = sum(any(_plain(answer) in _plain(text) for answer in query["answer"]) for query, text in texts)
    report("answerable prompts: showed the answer", _share(shown, len(texts)))
    spoke = sum(any(said(query["query"], folder) for folder in set(projects.values())) for query in unanswerable)
    report("unanswerable prompts: spoke in any project", _share(spoke, len(unanswerable)))


def _plain(text: str) -> str:
    return "".join(text.lower().translate(dict.fromkeys(map(ord, "`*│"))).split())


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(1, whole):.0%})"


def _described(one: Heard) -> dict[str, Any]:
    session, message = one.moment.session, one.moment.message
    event = {"text": message.text, "output": message.output} if message else {}
    return {"session": session.sid, "project": session.project, "at": one.moment.kind, **event, "said": one.text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("labels", type=Path, help="holds pitfalls.jsonl, answers.jsonl and unanswerable.jsonl")
    parser.add_argument("--said", type=Path, help="write each injection there, as JSON lines, to be judged")
    parser.add_argument("--misses", action="store_true", help="print the labelled cures that are not given")
    given = parser.parse_args()
    names = [given.labels / f"{name}.jsonl" for name in ("pitfalls", "answers", "unanswerable")]
    if not given.folder.is_dir() or not all(path.is_file() for path in names):
        parser.error("give a history folder, and a folder with the three files of labels")
    pitfalls, answerable, unanswerable = map(json_lines, names)
    with scratch(given.folder.resolve()) as whole:
        heard = list(replay(given.folder.resolve(), whole))
        report_labelled_cures(heard, pitfalls, given.misses)
        report_known_cures(heard)
        report_cost(heard)
        report_prompts(whole, answerable, unanswerable)
    if given.said:
        given.said.write_text("".join(json.dumps(_described(one)) + "\n" for one in heard if one.text))


if __name__ == "__main__":
    main()
