"""The words by which an instruction is known, as patterns for a sentence in lower case."""

import re
from typing import NamedTuple


class _Cues(NamedTuple):
    """One language's alternatives."""

    opening: str = ""  # at the start of a clause, as an imperative stands
    anywhere: str = ""
    unspaced: str = ""  # in a script whose words need not stand apart


_CLAUSE_START = r"(?:^|[,;:(—–] ?|\.\. ?| - |\b(?:and|but|so|please|pls|just|also|then|ok|yes|et|mais|und|aber) )"


def _pattern(*languages: _Cues) -> re.Pattern[str]:
    opening, anywhere, unspaced = ("|".join(filter(None, column)) for column in zip(*languages, strict=True))
    return re.compile(rf"{_CLAUSE_START}(?:{opening})(?!\w)|\b(?:{anywhere})(?!\w)|{unspaced}")


RULE = _pattern(
    _Cues(
        r"don'?t|do not|never|always|avoid|no more|no need|stop \w+ing|make no|not (?:just|direct\w*)"
        r"|only (?:use|touch|change|edit|commit|push|run|stop|ask)",
        r"from now on|going forward|in (?:the )?future(?=[,.!]|$)|every time you|(?:must|should)(?: not|n'?t| never)"
        r"|(?:you|we) (?:\w+ )?(?:always|never) \w+(?<!ed)|(?:should|must|to) (?:always|never)|not allowed to"
        r"|(?:i|we) (?:\w+ly )?(?:don'?t|do not) (?:think (?:i|we) )?want"
        r"|without (?:asking|touching|changing|modifying)"
        r"|i (?:did ?n[o']t|never) (?:say|said|ask\w*|tell|told|want\w*)|(?:i|we) want \w+ (?:to not|not to)",
    ),
    _Cues(  # French
        r"n(?:e |')\w+ (?:pas|jamais|plus|rien|que)|toujours|[ée]vite[zr]?|pas de",
        r"désormais|à l'avenir|il ne faut (?:pas|jamais)",
    ),
    _Cues(  # German and Dutch
        r"nie(?:mals)?|immer|bitte (?:nicht|kein\w*|nur|immer)|kein\w*|vermeide\w*|nooit|altijd",
        r"ab (?:jetzt|sofort)|auf keinen fall|darfst \w+ nicht"
        r"|(?:änder|lösch|benutz|verwend|mach|push|committ?)e (?:\S+ ){0,4}(?:nichts?|nie|niemals|kein\w*|immer)",
    ),
    _Cues(  # Spanish, Portuguese and Italian
        r"nunca|siempre|sempre|evit[ae]|no (?:uses|hagas|toques|cambies|modifiques|borres|añadas|agregues|subas)"
        r"|não (?:use|faça|mexa|mude|altere|apague|adicione)|non \w+[aei]re",
        r"a partir de (?:ahora|agora)|no quiero|não quero|d'ora in poi",
    ),
    _Cues(r"nigdy|zawsze|не \w+(?:ай|яй|уй|йте|ите)|никогда|всегда", r"нельзя|не надо|не нужно"),  # Polish and Russian
    _Cues(  # Chinese
        unspaced=r"(?<!要)不要|(?<![特分区區类類差个個级級识識])[别別][再用改动動删刪加把]"
        r"|[请請]勿|禁止|不准|不用|(?<!需)不需要|一律|永[远遠]|以[后後]都"
    ),
    _Cues(unspaced=r"ないで(?!す)|しないこと|必ず|(?<![正非異])常に|今後は"),  # Japanese
    _Cues(unspaced=r"지 ?마(?:세요|라|\b)|지 말|항상|절대|금지"),  # Korean
)

DEMAND = _pattern(
    _Cues(
        r"ensure|remember|prefer|keep|leave|stick (?:to|with)|focus (?:only|on)|ignore|skip|omit\w*|ground|read-only"
        r"|be (?:\w+ly )?(?:concise|terse|brief|careful|thorough)|ask (?:me|before|first)|important(?=:)"
        r"|align|follow(?! up)|preserve|respect|wait until|(?:report|answer|reply|respond) (?:\w+ )?in",
        r"(?<!they )must|make sure|best practices|no point|as you go"
        r"|(?:i|we)(?:'d| would| \w+ly)? (?:prefer(?! \d)|rather|value|insist)"
        r"|i(?:'ll| will)? (?:handle|manually)|before (?:committing|pushing|merging)|not (?:wise|a good idea)"
        r"|(?:meaningful|separate|individual|small|atomic) commits|(?:feature|proper|separate) branch(?:es)?"
        r"|tests? first|you (?:missed|forgot)|as you should|i told you|backwards?[- ]compatible"
        r"|use (?:\S+ ){1,4}(?:instead of|rather than)|(?:only|just) (?:support|focus on)"
        r"|should (?:avoid|only|stay|remain|work (?:on|with|for))",
    ),
    _Cues(r"assure[sz]?-\w+|garde[zr]?", r"je préfère|il faut|doit"),  # French
    _Cues(r"achte darauf|stell\w* sicher", r"muss|müssen"),  # German
    _Cues(  # Spanish, Portuguese and Italian
        r"asegúrate|mantén|recuerda|certifique-se|mantenha|assicurati", r"de[bv]e|prefiero|prefiro"
    ),
    _Cues(r"убедись|обязательно", r"должен|должн[аоы]"),  # Russian
    _Cues(unspaced=r"必[须須]|[务務]必|一定要|[记記]得|[确確]保|只[能准]|保持|[请請]用"),  # Chinese
    _Cues(unspaced=r"ようにして|ること。?$|반드시|해야"),  # Japanese and Korean
)

# A limit on what leaves the working tree. It binds the agent even where it stands in a pasted brief.
RULE_OF_GIT = re.compile(r"(?:please )?(?:don'?t|do not|never) (?:\w+ or )?(?:git )?(?:commit|push|merge)\b")

# What the person would like, which may concern the product as well as the way of working.
WISH = re.compile(
    r"\b(?:should|(?:has|have|needs?) to (?:be|use|stay)|(?:i|we)(?: just| also| really)? want(?! to)|stays"
    r"|devrait|je veux|sollte?n?|ich (?:will|möchte)|deber[ií]a|deveria|quiero|quero|хочу|нужно)\b"
    r"|[应應][该該]|我想要|希望|就好|べき|たいです|ほしい"
)

# A sentence about "it" needs the one before it.
POINTING_BACK = re.compile(r"\b(?:it|this|that|they) (?:should|has to|needs? to)\b|\bwant (?:it|this|that)\W*$")

# Turns of speech that hold a cue and bind nobody.
IDIOM = re.compile(
    r"never ?mind|(?:don'?t|do not) (?:know|see|think|get|understand|worry|recall|remember|care|have|work|seem|show)"
    r"|(?:don'?t|do not) want (?:that|this|it)\W*$|keep going|must have \w+"
    r"|(?:ensure|make sure) (?:this|these)\b|keep (?:it|that|this)(?=[,.]|$)"
    r"|(?:never|always) \w+[^su\W]s\b|\b(?:we|they) (?:\S+ ){1,4}but (?:don'?t|do not)"
    r"|keine ahnung|ne (?:marche|fonctionne|sais)|toujours pas|immer noch"
)
LABEL_OF_RULES = re.compile(r"rules?\b|constraints?|requirements?|important|règles|regeln|reglas|regras|要求|注意|制約")
QUESTION = re.compile(
    r"[?？][)\"'! ]{0,9}$|[吗嗎呢か]$"
    r"|\bwonder(?:ing)?\b|^(?:(?:ok|okay|so|but|and)\W+)?(?:why|what|how|where|which|who|is|are|does|did|should)\b"
)
POLITE_DEMAND = re.compile(
    r"(?:can|could|would|will) you (?:please |also ){0,2}(?:make sure|ensure|always|never|avoid|stop)\b"
)
