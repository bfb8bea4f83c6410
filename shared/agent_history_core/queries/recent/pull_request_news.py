"""What the person or the agent says of a pull request. Most are merged on the web, where no command shows it."""

import re
from typing import NamedTuple

from agent_history_core.extract import git

_PROMPT_CHARS = 200
_STATEMENT_CHARS = 1000
_ANSWER_CHARS = 4000
_MARKED_NUMBER = re.compile(r"[#!]\d")  # quick to look for, unlike the next
_ANY_NUMBER = re.compile(r"[#!/]\d")  # also in an address
_NUMBERED = re.compile(r"(?:\b(?:PR|MR|pull request)\W{0,6}|\w/[\w.-]{1,100})[#!](\d{1,9})\b", re.IGNORECASE)
_PULL = r"(?:draft )?(?:PR|MR|pull request)\b"
_OPENED = re.compile(
    rf"(?:^\W{{0,4}}|\b(?:I|and) )(?:created|opened|raised) (?:a |the )?{_PULL}"
    rf"|\b{_PULL}\W{{0,3}} (?:created|opened|is up)\b",
    re.IGNORECASE,
)
_OPENED_BY_ANYONE = re.compile(rf"\b(?:created|opened|raised) (?:a |the )?{_PULL}", re.IGNORECASE)
_UPDATED = re.compile(r"\b(?:updated|pushed|now (?:on|has|points|contains)|is fixed)\b", re.IGNORECASE)
# `#12 was merged`. It captures the number.
_MERGED = re.compile(r"[#!/](\d{1,9})\W{1,5}(?:(?:is|was|has|been|now|already)\W{1,3}){0,3}merged\b", re.IGNORECASE)
_UNCERTAIN = re.compile(r"\b(?:once|after|when|if|until|before|whether|might|not)\b|\?", re.IGNORECASE)
# `ok, merged.` or `I have merged both PRs`. It captures what follows, which is nothing or names pull requests.
_I_MERGED = re.compile(
    r"(?:^|[,.!] )(?:(?:ok|okay|yes|I|I've|I have|just|it's|it is|PR|is|all|both) ){0,3}merged"
    rf"(?=[.,!]|\s*$| (it\b|both\b|all\b|#\d|(?:the )?(?:\w+ )?{_PULL}))",
    re.IGNORECASE,
)
_IS_MERGED = re.compile(rf"\b(?:the|this|that) {_PULL} (?:is|was|has been|got) (?:now |already )?merged", re.IGNORECASE)


class Merge(NamedTuple):
    """The person's word that they merged."""

    numbers: list[int]  # those that they named
    of_all: bool
    is_bare: bool  # they did not say which


def named_in(text: str) -> dict[int, str]:
    """The pull requests that a text names, each with its address if that is given."""
    numbers = _NUMBERED.findall(text) if _MARKED_NUMBER.search(text) else []
    numbered = dict.fromkeys(map(int, numbers), "")
    return numbered | {int(page[1]): page[0] for page in git.PULL_URL.finditer(text)}


def told_by_agent(answer: str, has_pushed: bool, has_delegated: bool) -> list[git.PullRequest]:
    """What an answer says became of pull requests. After a push, the one that it links to is where the push went."""
    answer = answer[:_ANSWER_CHARS]
    links_to_one = has_pushed and len(set(git.PULL_URL.findall(answer))) == 1
    told = []
    for line in filter(_ANY_NUMBER.search, answer.splitlines()):
        certain = [sentence for sentence in line.split(". ") if not _UNCERTAIN.search(sentence)]
        told += [git.PullRequest(int(number), "", "", "merged") for number in _MERGED.findall(". ".join(certain))]
        named = named_in(line)
        if len(named) != 1:
            continue
        [(number, url)] = named.items()
        if _OPENED.search(line) or (has_delegated and any(map(_OPENED_BY_ANYONE.search, certain))):
            told.append(git.PullRequest(number, url, "", "opened"))
        elif (links_to_one and url) or (has_pushed and _UPDATED.search(line)):
            told.append(git.PullRequest(number, url, "", "updated"))
    return told


def told_by_person(prompt: str) -> Merge | None:
    if "merged" not in prompt[:_STATEMENT_CHARS].lower():
        return None
    said = _I_MERGED.search(prompt[:_PROMPT_CHARS])
    if not said:
        statements = (part for part in re.split(r"[.!\n]", prompt[:_STATEMENT_CHARS]) if not _UNCERTAIN.search(part))
        return Merge([], of_all=False, is_bare=True) if any(map(_IS_MERGED.search, statements)) else None
    sentence = re.split(r"[.,!\n]", prompt[said.end() : _PROMPT_CHARS])[0]
    if sentence.endswith("?"):
        return None
    numbers = [int(number) for number in re.findall(r"#(\d{1,9})\b", sentence)]
    of_all = bool(re.search(r"\b(?:both|all)\b", f"{said[0]} {said[1]}", re.IGNORECASE))
    return Merge(numbers, of_all, is_bare=said[1] in (None, "it"))
