"""Following a subject from the turn that took it up through the later turns that went on with it.

A request is seldom settled in its own turn: the agent proposes, the person chooses, corrects, and asks for a commit.
Those prompts do not repeat the subject, so the turns are known by what they say and do.
"""

import re

from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead
from agent_history_core.index.projections import commits
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import last_words
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph.project_files import File, changed_files, is_a_release
from agent_history_core.queries.graph.shares import ALL_WORDS, HALF_THE_WORDS, Shares
from agent_history_core.sources.events import Kind

_BLOCKS_OF_A_TURN = 16
_FOLLOWING_TURNS, _TURNS_BACK = 10, 3
_MOST_BLOCKS = 24  # after which no further turn is taken
_READ_CHARS = 4_000  # of a prompt or an answer
_SPEAKS_OF_IT = 0.75  # as a share of the query
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]{4,80})`")
_LEAST_SPANS, _SHARE_OF_SPANS = 2, 0.25


def blocks_around(history: History, ref: BlockRef, most: int) -> list[BlockRef]:
    """Of a block's turn, in their order: its first, its last, and those nearest."""
    turn = history.turn(ref.file, ref.turn)
    nearest = sorted(turn, key=lambda block: (abs(block.seq - ref.seq), block.seq))[:most]
    return sorted({*turn[:1], *nearest, *turn[-1:]}, key=lambda block: block.seq)


def work_before(history: History, ref: BlockRef, visible: Visible) -> BlockRef:
    """For a turn that only commits, the turn that began the changes. Any other stands for itself."""
    turn = _Turn(history, ref, [])
    if turn.files or not turn.commits:
        return ref
    start, files = ref, set[File]()
    for number in range(ref.turn - 1, max(0, ref.turn - 1 - _TURNS_BACK), -1):
        blocks = history.turn(ref.file, number)
        if not blocks or blocks[0].id not in visible:
            break
        turn = _Turn(history, blocks[0], [])
        if turn.commits or (files and files.isdisjoint(turn.files)):
            break
        if turn.files:
            start, files = blocks[0], turn.files
    return start


def thread_from(history: History, shares: Shares, start: BlockRef, visible: Visible) -> list[BlockRef]:
    """The blocks of a turn and of the later ones that go on with the subject, with those of their subagents."""
    in_session = [] if start.agent else history.snapshot.selected_blocks(Selection(session=start.session))
    delegated = sorted((ref for ref in in_session if ref.agent), key=lambda ref: ref.order)
    thread = _Thread(shares, _Turn(history, start, delegated))
    for number in range(start.turn + 1, start.turn + 1 + _FOLLOWING_TURNS):
        blocks = history.turn(start.file, number)
        if not blocks or blocks[0].id not in visible or len(thread.blocks) >= _MOST_BLOCKS:
            break
        thread.consider(_Turn(history, blocks[0], delegated))
    return [ref for ref in thread.blocks if ref.id in visible]


class _Turn:
    """What one turn was asked, said and did."""

    def __init__(self, history: History, ref: BlockRef, delegated: list[BlockRef]) -> None:
        own = blocks_around(history, ref, _BLOCKS_OF_A_TURN)
        first = next(history.shown(own[:1]), None)
        self.prompt = first.text[:_READ_CHARS] if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""
        said = last_words(history, history.turn(ref.file, ref.turn))
        self.answer = said.message.text[:_READ_CHARS] if said else ""
        self.is_cut_off = not (said and said.closing)
        self.blocks = sorted([*own, *_begun_during(history, own[0], delegated)], key=lambda block: block.order)
        self.files = changed_files(history, self.blocks)
        self.commits = bool(commits.in_blocks(history.snapshot, [block.id for block in self.blocks]))

    @property
    def asks_nothing_new(self) -> bool:
        """True of a go-ahead, and of a turn that a notice began."""
        return not self.prompt or is_go_ahead(self.prompt) or begins_with_assent(self.prompt)


class _Thread:
    """The subject's turns so far."""

    def __init__(self, shares: Shares, first: _Turn) -> None:
        self.blocks: list[BlockRef] = []
        self._shares = shares
        self._files: set[File] = set()
        self._talk = ""
        self._is_unbroken = True  # the turn before was one of them
        self._is_uncommitted = False  # its changes are, and no others have been made since
        self._has_worked = False  # it changed files or made a commit
        self._was_cut_off = self._is_committed = False  # of its last turn
        self._take(first)

    def consider(self, turn: _Turn) -> None:
        self._is_unbroken = self._goes_on_in(turn)
        if self._is_unbroken:
            self._take(turn)
        elif turn.files:
            self._is_uncommitted = False

    def _goes_on_in(self, turn: _Turn) -> bool:
        follows = self._is_unbroken and not self._is_committed
        if is_a_release(turn.files) and not self._is_uncommitted and (self._files or not follows):
            return False
        if turn.asks_nothing_new and follows:
            return True
        if turn.files:
            return self._changes_more(turn, follows)
        if turn.commits:
            return self._is_uncommitted or (follows and not self._has_worked)
        if not self._is_unbroken or turn.prompt.startswith("/"):  # a slash command begins a routine of its own
            return False
        is_settled = self._has_worked and not self._is_uncommitted
        is_near = self._names_the_same(turn) or self._shares.of_talk(turn.blocks) >= ALL_WORDS
        return self._speaks_of_it(turn) or (is_near and not is_settled) or self._was_cut_off

    def _changes_more(self, turn: _Turn, follows: bool) -> bool:
        if not self._files:
            return self._speaks_of_it(turn) or (follows and self._carries_it_out(turn))
        if self._speaks_of_it(turn):
            return follows or self._has_its_files(turn)
        if self._is_unbroken and self._was_cut_off:
            return not turn.files.isdisjoint(self._files)
        is_near = self._shares.of_blocks(turn.blocks) >= HALF_THE_WORDS
        signs = [is_near, self._has_its_files(turn), self._is_unbroken and self._names_the_same(turn)]
        return self._is_uncommitted and sum(signs) >= 2

    def _speaks_of_it(self, turn: _Turn) -> bool:
        texts = (turn.prompt, turn.answer)
        return any(
            self._shares.of_text(text) >= _SPEAKS_OF_IT and not self._shares.is_scattered(text) for text in texts
        )

    def _names_the_same(self, turn: _Turn) -> bool:
        """Whether much of the code that its answer quotes has been quoted before."""
        quoted = set(_CODE_SPAN.findall(turn.answer))
        again = sum(span in self._talk for span in quoted)
        return again >= max(_LEAST_SPANS, _SHARE_OF_SPANS * len(quoted))

    def _carries_it_out(self, turn: _Turn) -> bool:
        """Of the first changes after mere talk."""
        were_proposed = any(file.name in self._talk for file in turn.files if not file.is_touched_by_any_work)
        return were_proposed or self._names_the_same(turn) or self._shares.of_blocks(turn.blocks) >= ALL_WORDS

    def _has_its_files(self, turn: _Turn) -> bool:
        return 2 * len(turn.files & self._files) > len(turn.files)

    def _take(self, turn: _Turn) -> None:
        self.blocks += turn.blocks
        self._files |= turn.files
        self._talk += f"{turn.prompt}\n{turn.answer}\n"
        self._has_worked = self._has_worked or turn.commits or bool(turn.files)
        self._was_cut_off, self._is_committed = turn.is_cut_off, turn.commits
        self._is_uncommitted = not turn.commits and (self._is_uncommitted or bool(turn.files))


def _begun_during(history: History, first: BlockRef, delegated: list[BlockRef]) -> list[BlockRef]:
    """The subagents' blocks of the turn that begins with `first`; of many, the last, which do the work."""
    following = history.turn(first.file, first.turn + 1) if delegated else []
    end = following[0].started if following else float("inf")
    return [ref for ref in delegated if first.started <= ref.started < end][-_BLOCKS_OF_A_TURN:]
