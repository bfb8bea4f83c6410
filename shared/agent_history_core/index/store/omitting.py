"""What the writer does with a transcript, a title or a block that the policy keeps out."""

from typing import TYPE_CHECKING

import msgspec

from agent_history_core.index import meta
from agent_history_core.index.blocks import StoredBlock
from agent_history_core.index.store.transcripts import decode_facts, untitled
from agent_history_core.sources.events import Facts

if TYPE_CHECKING:
    from agent_history_core.index.store.writer import Writer


def omit(writer: "Writer", file: int, source: str, facts: Facts) -> None:
    """A transcript that was just read. The same session may have been taken in before it was known to be omitted."""
    query = "SELECT revision, (SELECT sid FROM sessions WHERE id = session) FROM files WHERE id = ?"
    revision, held = writer.db.execute(query, (file,)).fetchone()
    if writer.policy.omissions.forgets(source, facts) and not revision:
        meta.set_setting(writer.db, meta.FORGOTTEN_COPIED, 1)  # its forks may have been read before it
    if held == facts.session:
        expel(writer, file, facts)
        return
    if held is not None:
        writer.before_loss(file)
    _leave_only_its_name(writer, file, facts)


def expel(writer: "Writer", file: int, facts: Facts) -> None:
    """Remove a transcript that the index holds, with the titles that other transcripts give it."""
    for (anchor,) in writer.db.execute("SELECT key FROM anchors WHERE file = ?", (file,)).fetchall():
        withhold_captions(writer, anchor)
    _leave_only_its_name(writer, file, facts)
    writer.db.execute("DELETE FROM files WHERE id = ? AND archived", (file,))
    meta.owe_erasure(writer.db)


def _leave_only_its_name(writer: "Writer", file: int, facts: Facts) -> None:
    """The new token turns away any slice of it that a worker has read meanwhile."""
    writer.written.pop(file, None)
    writer.empty(file)
    name = msgspec.msgpack.encode(Facts(facts.session, facts.agent))
    update = "UPDATE files SET omitted = 1, generation = '', token = random(), facts = ? WHERE id = ?"
    writer.db.execute(update, (name, file))


def withhold_captions(writer: "Writer", anchor: int) -> None:
    db = writer.db
    db.execute("UPDATE files SET withheld = 1 WHERE id IN (SELECT file FROM captions WHERE key = ?)", (anchor,))
    if db.execute("DELETE FROM captions WHERE key = ?", (anchor,)).rowcount:
        writer.touch_captioned([anchor])


def blank_forgotten(writer: "Writer", file: int, block: StoredBlock) -> bool:
    """Take a forgotten session's messages out of a copy of its block. True if there were any."""
    db, policy = writer.db, writer.policy
    if not policy.traces.may_be_in(block):
        return False
    source, facts, blanked = db.execute("SELECT source, facts, blanked FROM files WHERE id = ?", (file,)).fetchone()
    if not policy.blank(block, blanked or policy.is_fork_of_forgotten(source, decode_facts(facts))):
        return False
    db.execute("UPDATE files SET blanked = 1, side_title = '', facts = ? WHERE id = ?", (untitled(facts), file))
    meta.set_setting(db, meta.FORGOTTEN_COPIED, 1)
    return True
