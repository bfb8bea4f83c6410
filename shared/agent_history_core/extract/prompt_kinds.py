"""Which prompts history could answer. Most are orders or replies, and their words match earlier orders by chance.

The cues cover English, and the commonest forms in a few other languages.
"""

import re
from enum import Enum

from agent_history_core.extract import failures

_LONGEST = 400  # a longer prompt is a task or a paste
_LONGEST_TOPIC = 200


class PromptKind(Enum):
    """What a prompt is, as far as recall goes."""

    ABOUT_THE_PAST = "about the past"  # "why did we drop the cache?"
    QUESTION = "question"  # one that can be understood without the conversation
    TOPIC = "topic"  # an error, a symptom or a few keywords, with no order
    OTHER = "other"


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b" + (f"|{unspaced}" if unspaced else ""))


_OPENING = r"(?:^|[.,:;?!] |¿)(?:(?:and|so|but|hey|also|ok|okay) )?"
_ASKS = re.compile(
    rf"{_OPENING}(?:(?:in|on|at|for|with|to|from) )?"
    r"(?:why|what(?! if| about)|which|how(?! about)|where|when|who|did|does|was|were|has|have|had|is|are"
    r"|do (?:we|i|the(?=.*\?))"
    r"|pourquoi|comment|quel\w*|warum|wie|welche\w*|wo|por qu[eéê]|c[oó]mo|cu[aá]l|qu[eé]|qual|почему|как\w*|где)\b"
    r"|什[么麼]|怎[么麼]|[为為]何|如何|哪|多少|是否|なぜ|どう|どの|何|왜|어떻게|무엇"
)
_LOOKS_BACK = _any_of(
    r"(?:did|had|have|were) (?:we|i)|did you (?:\w+ ){1,9}(?:before|earlier|yesterday)|remind me"
    r"|do you (?:remember|recall)|last (?:time|week|month)|(?:earlier|previous|last|another) (?:session|conversation)"
    r"|we (?:decided|chose|agreed|settled|ended up)",
    "之前|上次|当时|當時|前回|以前",
)
# Words that point into the present conversation, or ask the agent for something.
_OF_THE_MOMENT = _any_of(
    r"you|your|this|these|those|here|above|now|next|please|let'?s|can we|could we"
    r"|should (?:we|i)|shall|else|again|need to|the same|https?",
    "[这這請请帮幫你]",
)
_A_REPLY = re.compile(r"(?:but|if|no|yes|yeah)\b|\W*\d|.*\b(?:right|then|there) ?\?$")
_CONVERSATIONAL = _any_of(
    r"i|i'\w+|we|we'\w+|me|my|our|it|it's|they|them|that's|yes|yeah|yep|ok|okay|sure|thanks|just|then|also|is|are|still|one|more",
    "[我先吧把]|然[后後]|ください",
)
_ORDER = re.compile(
    rf"{_OPENING}(?:add|address|analy[sz]e|apply|build|bump|change|check|checkout|clean|commit|compare|continue|create"
    r"|delete|deploy|do|don't|draft|drop|ensure|explain|find|finish|fix|generate|give|go|implement|improve|investigate"
    r"|keep|list|look|make|mention|merge|move|open|perform|plan|proceed|push|read|rebase|refactor|release|remove|rename"
    r"|replace|research|revert|review|run|search|set|show|start|stop|summari[sz]e|switch|tell|test|try|update|use"
    r"|verify|write) "
)


def kind_of(prompt: str) -> PromptKind:
    """A slash command has no answer, nor has the tagged news that some agents pass off as a prompt."""
    plain = prompt.strip().lower().replace("’", "'")
    if not plain or len(plain) > _LONGEST or plain[0] in "/<!$":
        return PromptKind.OTHER
    asks = bool(_ASKS.search(plain))
    if _LOOKS_BACK.search(plain) and (asks or not _ORDER.search(plain)):
        return PromptKind.ABOUT_THE_PAST
    if _A_REPLY.match(plain):
        return PromptKind.OTHER
    if asks and not _OF_THE_MOMENT.search(plain) and (_ASKS.match(plain) or not _ORDER.match(plain)):
        return PromptKind.QUESTION
    if failures.error_lines(prompt, failed=False):
        return PromptKind.TOPIC
    is_talk = any(pattern.search(plain) for pattern in (_OF_THE_MOMENT, _CONVERSATIONAL, _ORDER))
    return (
        PromptKind.OTHER
        if is_talk or "\n" in plain or plain.endswith("?") or len(plain) > _LONGEST_TOPIC
        else PromptKind.TOPIC
    )
