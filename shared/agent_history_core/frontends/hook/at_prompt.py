"""At a prompt: the passage that answers it, on a strong match in this project."""

from agent_history_core.extract.text import scrub
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import provenance
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.search.types import Quotation
from agent_history_core.queries.search.unasked import answer_to

_FRAME_CHARS = 200  # of the room, for saying whose words these are


def answering_passage(history: History, folders: list[str], asking: str, prompt: str, room: int) -> list[Fact]:
    snapshot = history.snapshot
    hidden = provenance.machine_run_blocks(snapshot)
    for named in snapshot.sessions_beginning(asking):
        if named.name == asking:
            hidden |= snapshot.selected_block_ids(Selection(session=named.session))
    visible = Visible(snapshot.selected_block_ids(Selection(folders)), hidden)
    recalled = answer_to(history, scrub(prompt), visible, room - _FRAME_CHARS)
    if recalled is None:
        return []
    place = history.place(recalled.ref)
    heading = f"In {place['source']} session {place['session_id']} ({(place['time'] or 'undated')[:10]})"
    return [Fact(f"passage {passage.text}", _line(passage), heading) for passage in recalled.passages]


def _line(passage: Quotation) -> str:
    speaker = "the agent" if passage.kind == "answer" else "the user"
    return f'turn {passage.turn}, {speaker}: "{" ".join(passage.text.split())}"'
