"""The part of a sentence that is the rule, without the go-ahead before it and the task around it."""

import re
from collections.abc import Callable

from agent_history_core.extract import standing_cues as cues

_GO_AHEAD = re.compile(
    r"(?:(?:yes|yeah|yep|ok|okay|sure|alright|great|good|perfect|thanks|oh|ja|oui|sí|sim|да)[,.!]+ +"
    r"|(?:go ahead|proceed|let's do (?:it|that))(?:, +| and )|(?:and|also|then),? +|好的?[，,] ?){1,5}",
    re.IGNORECASE,
)
_JOINT = re.compile(r"(?:[,;] | - )(?:and )?(?:then )?| and (?:then )?", re.IGNORECASE)
_TASK = re.compile(
    r"(?:(?:now|just|please|let's|(?:can|could) you) ){0,3}"
    r"(?:implement|fix|address|add|build|create|recreate|write|rewrite|start|continue|finish|keep going|go|plan"
    r"|launch|look|investigate|consider|apply|remove|rename|move|annotate|make (?:the |all |these )?changes?)\b"
)
_CONDITION = cues.words(r"if|when|unless|except|before|after|first|until|only")
_POINTS_BACK = cues.words(r"it|that|this|them|those|these|there(?! is| are)|its|their")
_SUBORDINATE = cues.words(r"if|when|whenever|unless|before|after|once|until")
_DEPENDENT = re.compile(r"(?:\w+ing|not|but|or|so|with|without|because|otherwise|instead)\b")


def rule_clause(quote: str, is_rule: Callable[[str], bool], governs_the_rest: bool) -> str:
    """A contiguous piece. Only a clause that reads as a task goes, since any other may be what the rule is about.

    `is_rule` judges a clause in lower case. A word such as "never" may govern all the clauses after its own.
    """
    if go_ahead := _GO_AHEAD.match(quote):
        quote = quote[go_ahead.end() :]
    joints = list(_JOINT.finditer(quote))
    starts, ends = [0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), len(quote)]
    clauses = [quote[start:end].lower() for start, end in zip(starts, ends, strict=True)]
    ruling = [number for number, clause in enumerate(clauses) if is_rule(clause)]
    if not ruling:
        return quote
    first, last = 0, len(clauses) - 1
    while first < ruling[0] and _is_a_task(clauses[first]):
        first += 1
    if _POINTS_BACK.search(clauses[first]) or _DEPENDENT.match(clauses[first]):
        first = 0
    needs_the_rest = governs_the_rest or _SUBORDINATE.match(clauses[ruling[-1]])
    while last > ruling[-1] and not needs_the_rest and _is_a_task(clauses[last]):
        last -= 1
    return quote[starts[first] : ends[last]]


def _is_a_task(clause: str) -> bool:
    """A step of the way of working, such as opening a pull request, belongs to the rule."""
    is_a_step = cues.WORK.search(clause) and not cues.AT_HAND.search(clause)
    return bool(_TASK.match(clause)) and not is_a_step and not _CONDITION.search(clause)
