"""The lines of a brief that tell of git and of the checks."""

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.style import clip
from agent_history_core.queries.handoff.budget import fair_share, series
from agent_history_core.queries.handoff.types import Check, Commit, HandoffResult, Listing

_MOST_COMMITS = 6
_MOST_COMMANDS = 5
_MOST_EARLIER_FILES = 7
_HASH_DIGITS = 9
_SUBJECT_CHARS = 72
_SHORTEST_LINE = 20
_REPORTED = "Also named in a subagent's report of its changes"
_VERDICTS = {True: "passed", False: "FAILED", None: "was run (no verdict read)"}


def state(result: HandoffResult, room: int) -> str:
    lists = [entry for entry in _lists(result) if entry[1]]
    labelled = [
        *(("Earlier check, with no later pass seen", check) for check in result.failing),
        ("Last unfiltered test run", result.whole_suite),
        ("Last test" if result.later_check else "Last check", result.last_check),
        ("Later check", result.later_check),
    ]
    passed_later = bool(result.later_check and result.later_check.passed)
    checks = [f"{label} {_check(check, passed_later)}" for label, check in labelled if check]
    wanted = [*(series(*entry, room) for entry in lists), *checks]
    share = fair_share([len(line) + 1 for line in wanted], room) - 1
    if share < _SHORTEST_LINE:
        return ""
    return "\n".join([*(series(*entry, share) for entry in lists), *(one_line(line, share) for line in checks)])


def _lists(result: HandoffResult) -> list[tuple[str, list[str], int]]:
    """Each with its label, its items, the latest first, and their total."""
    branches = {commit.branch for commit in result.commits} - {""}
    usual_branch = result.branch if branches <= {result.branch} else ""
    made = [_commit(commit, usual_branch) for commit in result.commits[::-1][:_MOST_COMMITS]]
    pulls = [f"{pull.url or pull.number or 'one'} {pull.action} ({pull.label})" for pull in result.pull_requests]
    listing = result.also_listed
    listed = listing.files if listing else []
    return [
        (_commits_label(result), made, result.commit_count),
        ("What the agent did to pull requests (others may have merged them since)", pulls[::-1], len(pulls)),
        ("Edited, and not seen to be committed since", result.uncommitted[::-1], result.uncommitted_count),
        (
            "Edited earlier",
            result.edited_earlier[::-1][:_MOST_EARLIER_FILES],
            len(result.edited_earlier),
        ),
        (_REPORTED, result.named_by_subagents, len(result.named_by_subagents)),
        ("Edits that failed or were refused", result.failed_edits, len(result.failed_edits)),
        ("Also run, and may have changed files", result.changed_by[::-1][:_MOST_COMMANDS], len(result.changed_by)),
        (_listing_label(listing) if listing else "", listed, len(listed)),
    ]


def _listing_label(listing: Listing) -> str:
    more = " (which was cut short)" if listing.is_partial else ""
    return f"Also changed or untracked as of {listing.label}, by git's listing{more}"


def _commit(commit: Commit, branch: str) -> str:
    elsewhere = f" [on {clip(commit.branch, _SUBJECT_CHARS)}]" if commit.branch not in ("", branch) else ""
    return f"{commit.hash[:_HASH_DIGITS]} {clip(commit.subject, _SUBJECT_CHARS)}{elsewhere}".strip()


def _commits_label(result: HandoffResult) -> str:
    facts = ["latest first"] if result.commit_count > 1 else []
    if not result.unpushed:
        facts.append("pushed")
    elif result.unpushed < result.commit_count:
        facts.append(f"no push seen for {result.unpushed}")
    else:
        facts.append("no push seen")
    if result.rebased:
        facts.append("a later rebase may have changed hashes")
    return f"Commits seen ({'; '.join(facts)})"


def _check(check: Check, passed_later: bool) -> str:
    stale = ", and files changed after it" if check.edited_since else ""
    verdict = _VERDICTS[check.passed]
    is_a_chain = " && " in check.command
    if check.passed is False and is_a_chain:
        verdict += " in one of its steps"
    if check.committed_since and check.passed is False and not (is_a_chain and passed_later):
        stale += ", and a commit went through after it"
    output = f" → {check.output}" if check.output else ""
    comment = f" (the agent then: {check.comment})" if check.comment else ""
    return f"({check.label}) {verdict}{stale}: {check.command}{output}{comment}"
