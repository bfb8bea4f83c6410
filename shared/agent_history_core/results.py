"""What comes back. `--json` prints these as they are, so a field, once released, stays."""

from msgspec import Struct, field


class IndexState(Struct):
    partial: bool = False
    stale: bool = False
    files_done: int = 0
    files_total: int = 0
    reason: str = ""  # why it is stale


class Result(Struct, kw_only=True):
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)


class Session(Struct, kw_only=True):
    session_id: str
    source: str
    title: str
    project: str
    branch: str
    started: str | None
    updated: str | None
    archived: bool


class Place(Session, kw_only=True):
    """A turn. Inside a subagent run, the session and the turn are the parent's."""

    turn: int
    time: str | None
    agent_id: str | None
    resume: str | None


class Hit(Place, kw_only=True):
    score: float
    problem: str
    solution: str
    excerpt: str
    matched_in: str
    matches: list[str]  # the excerpt's words that matched
    cursor: str  # reads on from the excerpt
    commands: list[str]


class Correction(Struct):
    word: str
    correction: str


class SearchResult(Result, kw_only=True):
    results: list[Hit] = []
    corrections: list[Correction] = []
    next_offset: int | None = None


class Relative(Place, kw_only=True):
    score: float
    problem: str
    why: list[str]
    related: list[str]
    text_match: bool


class GraphResult(Result, kw_only=True):
    results: list[Relative] = []


class Listed(Session, kw_only=True):
    messages: int
    turn_count: int
    subagents: int
    forked_from: str | None


class ListResult(Result, kw_only=True):
    results: list[Listed] = []
    total: int = 0
    next_offset: int | None = None


class Command(Struct):
    command: str
    exit_code: int | None
    output: str = ""


class Detail(Struct):
    kind: str  # diff, tool, note, thought or remark
    name: str
    text: str


class Turn(Struct):
    turn: int
    time: str | None
    prompt: str = ""
    answer: str = ""
    commands: list[Command] = []
    edited: list[str] = []
    details: list[Detail] = []
    continued: bool = False  # it began on the page before
    cut: bool = False  # it goes on at `next`


class SessionResult(Listed, kw_only=True):
    turns: list[Turn]
    next: str | None
    resume: str | None
    agent_id: str | None
    agents: list[str]
    notes: list[str] = []
    index: IndexState = field(default_factory=IndexState)


class RefreshResult(Result, kw_only=True):
    files_seen: int
    files_changed: int
    files_removed: int
    bytes_read: int


class Diff(Struct):
    path: str
    diff: str


class Fix(Place, kw_only=True):
    error: str
    failed_command: str | None  # none if the person pasted the error
    commands: list[str]
    edited: list[str]
    diffs: list[Diff]
    rerun_passed: bool | None
    solution: str


class FixResult(Result, kw_only=True):
    results: list[Fix] = []
    total: int = 0


class Change(Place, kw_only=True):
    path: str
    action: str
    edits: int
    prompt: str


class FileResult(Result, kw_only=True):
    results: list[Change] = []
    total: int = 0


class Work(Session, kw_only=True):
    goals: list[str]
    outcome: str
    files: list[str]
    commits: list[str]
    failing: list[str]
    unanswered: list[str]


class ProjectWork(Struct):
    project: str
    sessions: list[Work]


class RecentResult(Result, kw_only=True):
    projects: list[ProjectWork] = []
    total: int = 0
    since: str | None = None
    activity: dict[str, int] = {}  # turns for each day in the caller's zone


class Skill(Struct):
    id: str
    slug: str
    title: str
    confidence: float
    when_to_use: list[str]
    why: str
    steps: list[str]
    failures: list[str]
    sessions: int
    agents: list[str]
    evidence: list[Session]


class SkillsResult(Result, kw_only=True):
    results: list[Skill] = []
    draft: str | None = None


class DaemonState(Struct):
    running: bool = False
    pid: int | None = None
    watcher: str | None = None  # `events` or `polling`
    version: str | None = None


class RootState(Struct):
    source: str
    path: str
    exists: bool
    files: int
    scanned: bool = True


class Problem(Struct):
    kind: str
    message: str
    advice: str
    paths: list[str] = []


class StatusResult(Result, kw_only=True):
    daemon: DaemonState = field(default_factory=DaemonState)
    mode: str = "inline"
    roots: list[RootState] = []
    sessions: int = 0
    sessions_by_source: dict[str, int] = {}
    files: int = 0
    pending: int = 0
    index_path: str = ""
    index_bytes: int = 0
    last_update: str | None = None
    archive: bool = False
    archived_sessions: int = 0
    expiring_sessions: int = 0
    forgotten: list[str] = []
    verified: bool | None = None
    problems: list[Problem] = []
    registrations: dict[str, str] = {}  # filled in by the CLI, like the next two
    skills: dict[str, str] = {}
    service: str = ""


class ForgetResult(Result, kw_only=True):
    session_id: str
    source: str
    forgotten: bool


Answer = Result | SessionResult
