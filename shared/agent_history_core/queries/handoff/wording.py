"""What words say of their own weight: whether a prompt stands by itself, and whether an answer leaves work open."""

import re

from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead
from agent_history_core.extract.instruction_cues import DEMAND, LABEL_OF_RULES, QUESTION, RULE, WISH
from agent_history_core.extract.instructions import is_mostly_printed
from agent_history_core.extract.proposals import has_offer

# Sizes are in bytes, since a CJK character says about as much as three letters.
_TERSE = 24
_FULL_REQUEST = 46
_SHORT = 70
_LONGEST_REPLY = 160
_MENU_CHARS = 300
# An errand asks for work to be wrapped up, or says that it was. It has one of these words, and few but the next.
_ERRAND = re.compile(
    r"\b(?:com+it+\w{0,3}|push\w{0,2}|prs?|pull request|merged|amend\w{0,3})\b|提交|コミット|커밋|коммит"
)
_BESIDE_AN_ERRAND = re.compile(
    r"an?|the|and|then|now|also|please|pls|ok|okay|yes|yeah|yep|can|could|you|we|i|lets?|s|it|this|that|these|them|all"
    r"|everything|your|my|our|recent|changes?|work|with|to|for|in|into|on|of|as|first|go|ahead|do|did|make|create|open"
    r"|raise|new|branch|feature|main|master|origin|appropriate|message|meaningful|stage|put|up|have|just|directly|auto"
    r"|quick|both|each|update"
)
_FOLLOWING_ON = re.compile(
    r"\W{0,9}(?:and|but|so|also|then|or|no|not|oh|sorry|yes|yeah|yep|hmm+|really|thanks|well|actually|are you sure"
    r"|et|mais|und|aber|pero|mas)\b",
    re.IGNORECASE,
)
_POINTING_BACK = re.compile(
    r"\b(?:it|its|that|this|these|those|them|they|again|still|instead|too|next)\b"
    r"(?! (?:branch|repo|project|pr|file)\b)",
    re.IGNORECASE,
)
_POLITE = re.compile(r"(?<!how )\b(?:can|could|would|will) (?:you|we)\b|\bplease\b|\blet'?s\b", re.IGNORECASE)
_THANKS = re.compile(
    r"\b(?:thanks?|thx|danke|merci|gracias|obrigad[oa]|grazie)\b|спасибо|[谢謝]{2}|ありがと", re.IGNORECASE
)
_DECLINING = re.compile(r"(?:no|nope|not|nein|non|não|нет)\b|不", re.IGNORECASE)
_DEFERRING = re.compile(
    r"\b(?:for now|start(?:ing)? with|begin with|one by one|one at a time|the rest|later)\b|(?<!the )\bfirst\b|先",
    re.IGNORECASE,
)
_ORDER = re.compile(r"(?:please|evaluate|analy[sz]e|review|summari[sz]e|implement|write|explain|generate|your task) ")
_LEFT_OPEN = re.compile(
    r"\b(?:remaining|remains? (?:open|to|un\w+)|not yet|(?:i|we) (?:did|have|could|was|can) ?n[o'’]t|unable to"
    r"|left (?:\S+ ){0,3}(?:as.is|open|out|alone|for|un\w+)|follow-ups?|deferred|pre-?existing|out of scope|to-?do:"
    r"|known (?:issue|limit|gap|residual)|limitation|caveat|workaround|blocked|blocker|unresolved|outstanding"
    r"|still (?:fail|need|open|missing|broken|stand|ha[sv]|require|pending|running)|next steps?"
    r"|what.s next|open questions?"
    r"|you(?:.ll| will| may| still)? need to|not (?:been )?(?:run|tested|verified|fixed|implemented|addressed|applied)"
    r"|will need|needs? (?:an? |to be )|needed to|i(?:.d)? recommend|recommendation\b|root cause"
    r"|noch (?:nicht|offen)|nächste[rn]? schritt|pas encore|reste à|prochaines? étape"
    r"|pend[ei]{1,2}nte|ainda (?:não|falta)|(?:todavía|aún) no|próximos? pas|deferid|осталось|пока не)"
    r"|尚未|[还還][没沒]|待[办辦处處]|下一步|[后後][续續]|已知|建[议議]|未対応|未実装|残[りっ]|次のステップ|아직|남은"
)


def _size(prompt: str) -> int:
    return len(prompt.encode())


def is_errand(prompt: str) -> bool:
    """Such as "ok, commit and push it"."""
    if _size(prompt) > _LONGEST_REPLY or not _ERRAND.search(plain := prompt.lower()):
        return False
    others = [word for word in re.findall(r"\w+", _ERRAND.sub(" ", plain)) if not _BESIDE_AN_ERRAND.fullmatch(word)]
    opens_with_one = _ERRAND.search(" ".join(plain.split()[:2]))
    return len(others) <= 1 or bool(opens_with_one and _size(prompt) <= _FULL_REQUEST)


def says_something(prompt: str) -> bool:
    """Whether it is more than a go-ahead, an errand or a word or two. A slash command names a task."""
    is_terse = _size(prompt) < _TERSE and not prompt.startswith("/")
    only_thanks = _size(prompt) <= _FULL_REQUEST and _THANKS.search(prompt) and not is_plainly_a_request(prompt)
    return not (is_terse or only_thanks or is_go_ahead(prompt) or is_errand(prompt))


def is_plainly_a_request(prompt: str) -> bool:
    return bool(_POLITE.search(prompt))


def could_be_a_reply(prompt: str) -> bool:
    """Whether it is so short that, after a question of the agent's, it is likely the answer."""
    return _size(prompt) <= (_FULL_REQUEST if is_plainly_a_request(prompt) else _SHORT)


def ends_in_a_question(answer: str) -> bool:
    """Perhaps with a menu after it."""
    ending = answer.rstrip()[-_MENU_CHARS:]
    return "?" in ending or "？" in ending or ending.endswith(":")


def closing_question(answer: str) -> str:
    """From the line with its last question to its end."""
    ending = answer.rstrip()
    mark = max(ending.rfind("?"), ending.rfind("？"), len(ending) - _MENU_CHARS, 0)
    return ending[ending.rfind("\n", 0, mark) + 1 :]


def binds(sentence: str) -> bool:
    """Whether a sentence of a request gives an order or a rule, asks something, or announces rules."""
    plain = sentence.lower().lstrip("-*#0123456789.) ")
    is_label = len(plain) <= _FULL_REQUEST and LABEL_OF_RULES.search(plain)
    is_order = _ORDER.match(plain) or DEMAND.match(plain) or _POLITE.search(plain)
    return bool(is_label or is_order or RULE.search(plain) or WISH.search(plain))


def leaves_open(sentence: str) -> bool:
    """Whether a sentence of an answer asks something, or tells of work or trouble that remains."""
    return sentence.endswith(("?", "？")) or bool(_LEFT_OPEN.search(sentence.lower()))


def takes_up(reply: str) -> bool:
    """Whether a prompt accepts an offer or picks an option, as against turning to something else."""
    is_a_pick = _size(reply) < _TERSE and not reply.startswith("/") and not QUESTION.search(reply.lower())
    return is_go_ahead(reply) or begins_with_assent(reply) or (is_a_pick and not is_errand(reply))


def defers_some(reply: str) -> bool:
    """Whether a prompt takes up only a part of what was put forward, as "do 1 first" does."""
    return _size(reply) <= _LONGEST_REPLY and bool(_DEFERRING.search(reply)) and not is_errand(reply)


def has_loose_end(answer: str, reply: str) -> bool:
    """Whether an answer tells of something that remains, or offers more than an errand and got no yes or no."""
    if has_offer(answer) and not _ERRAND.search(closing_question(answer).lower()):
        return not takes_up(reply) and not _DECLINING.match(reply)
    return bool(_LEFT_OPEN.search(answer.lower()))


def leans(prompt: str) -> bool:
    """Whether it means little by itself: a short follow-up or question, or what a program printed."""
    if _size(prompt) > _LONGEST_REPLY:
        return is_mostly_printed(prompt)
    is_question = QUESTION.search(prompt.lower()) and not is_plainly_a_request(prompt)
    if _size(prompt) <= _SHORT and (is_question or prompt.startswith("/")):
        return True
    if (is_question or could_be_a_reply(prompt)) and _POINTING_BACK.search(prompt):
        return True
    return bool(_FOLLOWING_ON.match(prompt)) or begins_with_assent(prompt) or is_mostly_printed(prompt)
