"""The words by which a rule for later work is known, as patterns for a sentence in lower case."""

import re
from typing import NamedTuple


def _words(alternatives: str) -> re.Pattern[str]:
    """Only Latin letters bound a word, since other scripts take up English terms without a space."""
    return re.compile(rf"(?<![a-z_])(?:{alternatives})(?![a-z_])")


_CLAUSE = r"(?:^|(?<=[,;:(—–] )|(?<=\.\. )|(?<= - )|(?<=and )|(?<=but )|(?<=please )|(?<=also )|(?<=bitte ))"
_GAP = r"(?:\S{1,40} ){0,3}"  # a few words
_MAIN = r"(?:main|master|trunk|develop)(?! (?:page|menu|thread|function|loop))"
_PR = r"prs?|pull requests?|merge requests?"
_DOCS = r"change ?log|readme|docs|documentation"

# What the way of working is about, as against the product.
WORK = _words(
    rf"git|gh|commit\w*|push\w*|merg\w+|rebas\w+|squash\w*|amend\w*|stash\w*|branch\w*|worktrees?|{_PR}|releas\w+"
    rf"|deploy\w*|publish\w*|ci|tests?|testing|tested|mock\w*|lint\w*|formatter|fmt|type ?(?:check\w*|hints?)|{_DOCS}"
    r"|docstrings?|comments|plans|dependenc\w+|lock ?files?|migrations?|generated|vendored|secrets?|credentials"
    r"|config|production|sudo|rm|npm|pnpm|yarn|bun|pip|uv|docker|sub-?agents?|agents|mcp|emojis?|tabs|unstaged"
    r"|permissions|ask(?:ing)?|approval|refactor\w*|unrelated|workarounds?|hard-?cod\w+"
    r"|branche|rama|pruebas?|testes?|dépendances?|abhängigkeit\w*|dependências?|kommentare|commentaires|comentários?"
    r"|comentarios?|коммит\w*|тест\w*|ветк\w+|提交|分支|[测測][试試]|[注註][释釋解]|依[赖賴]|文[档檔]|コミット|テスト"
    r"|ブランチ|コメント|커밋|테스트|브랜치|주석"
)

# It says outright that it holds beyond this task.
FOR_GOOD = _words(
    r"from now on|going forward|(?:in (?:the )?future|next time)(?=[,.!?]|$| (?:you|please|always|never|don|do not))"
    r"|as a (?:general )?rule|(?:every|each|any) ?time you|whenever you|(?:don'?t|do not) ever|never again"
    r"|(?:our|my|house|team) (?:rule|convention|policy) is"
    r"|désormais|dorénavant|à l'avenir|ab (?:jetzt|sofort)|in zukunft|künftig|voortaan|a partir de (?:ahora|agora)"
    r"|de ahora en adelante|daqui (?:pra|para) frente|d'ora in poi|od teraz|впредь|отныне"
    r"|以[后後](?:都|[请請别別]|不要)|今[后後]|[从從][现現]在[开開]始|これからは|앞으로는?"
)
ALWAYS = _words(
    rf"{_CLAUSE}(?:always|never) (?!\w+(?:[^e]ed|[^su]s|ing)\b)\w+|you (?:should|must) (?:always|never)"
    rf"|{_CLAUSE}(?:toujours|immer|nie(?:mals)?|nooit|altijd|nunca|siempre|sempre|nigdy|zawsze|никогда|всегда)"
    r"|n(?:e |')\w+ jamais|\w+ez toujours|(?:benutz|verwend|mach|push|committ?|schreib)e (?:\S+ ){0,2}(?:immer|nie)"
    r"|一律|永[远遠]|每次都要|必ず|(?<![正非異])常に|絶対に|항상|절대"
)
HABIT = _words(
    r"(?:we|should|must|to) (?:always|never)|periodically|regularly|as you go|along the way"
    r"|(?:after|before|with|for) (?:each|every|any)|in this (?:repo\w*|project|codebase),? we"
)
VALUE = _words(
    r"(?:i|we) (?:\w+ly )?(?:value|insist|care (?:\w+ ){0,2}about|can'?t stand|hate (?:it )?when)"
    rf"|{_CLAUSE}(?:prefer|favou?r) (?!option|the (?:first|second))\w+|(?:important|matters) to (?:me|us)"
)
LIKING = _words(
    r"(?:i|we)(?:'d| would| \w+ly)? (?:prefer|rather)|(?:i|we) (?:don'?t|do not) (?:like|use)|we (?:only )?use"
    r"|je préfère|ich bevorzuge|prefiero|prefiro|preferisco|предпочитаю"
)
# The agent did what it should not have, or left out what it should have done.
REBUKE = _words(
    r"i (?:did ?n[o']?t|never) (?:say|said|ask\w*|tell|told|approve\w*)|i(?:'ve| have)? (?:\w+ )?told you"
    r"|i (?:already|explicitly|specifically|clearly|just) (?:said|asked|mentioned|stated)|(?:as|like) i said"
    r"|you (?:\w+ )?(?:missed|forgot|skipped|ignored|keep \w+ing|should(?:n'?t| not)? have|were(?:n'?t| not)? supposed)"
    r"|how many times|who (?:told|asked) you|as you should|stop \w+ing"
    r"|je t'ai (?:déjà )?dit|ich habe? (?:\w+ ){0,2}gesagt|te (?:dije|he dicho)|eu (?:já |não )(?:disse|pedi)"
    r"|я же (?:говорил|просил)а?|我(?:[说說][过過]|[没沒]有?(?:叫|[让讓])你)|言ったよね|頼んでない"
)
AGAIN = _words(r"again|encore|wieder|otra vez|de novo|опять|снова")
CORRECTION = re.compile(r"(?:no|nope|wait|stop)[,.!]|not ")  # at its start
BAN = _words(
    r"(?:should|must)(?: not|n'?t)|(?:should|must) be (?:blocked|forbidden|banned|avoided)|not allowed|no point"
    r"|not (?:wise|a good idea)|(?:don'?t|do not) think it'?s (?:wise|a good idea)"
)
CHOICE_OF_TOOL = _words(rf"{_CLAUSE}(?:use|run) {_GAP}(?:instead of|rather than|(?:and )?not)|to use {_GAP}and not")
DUTY = _words(r"(?:we|you) (?:should|must)|make sure|ensure|remember to|(?:don'?t|do not) forget to")

# It is about the matter at hand.
FOR_NOW = _words(
    r"for now|right now|yet|this time|today|at the moment|for this (?:one|task|change|fix|pr)|no need"
    r"|(?:this|the) (?:issue|ticket|task) (?:#\d+|is|has)|#\d+|option \w|pour l'instant|erstmal|por ahora|por enquanto"
    r"|пока|先|[暂暫][时時]|今回|とりあえず|일단"
)
THIS_ONE = _words(r"th(?:is|at|ese|ose) (?!(?:repo\w*|project|codebase|should|in)\b)\w+|(?:it|this|that|them)\W*$")
# It tells what happens or might, and asks for nothing.
DESCRIPTION = re.compile(
    r"(?:(?:ok|okay|so|but|and|now|hmm|yeah|yes|oh)\W+){0,3}"
    r"(?:(?:if|when) (?!you|\w+ing|necessary|needed|in doubt|unsure)"
    r"|it(?:'s| is| was| seems| looks)|there (?:is|are) a)"
)
REQUEST = _words(r"(?:can|could|would|will) (?:you|we)|why (?:did|do|would) you")
NEGATION = _words(
    r"not|no|never|don'?t|\w+n't|without|avoid|omit\w*|skip|stop|instead of|rather than|pas|jamais|nie(?:mals)?|nicht"
    r"|kein\w*|nooit|nunca|não|nigdy|не|никогда|不要|[别別]|禁止"
)


class Practice(NamedTuple):
    """A matter on which most teams have a rule, and which is known in any wording."""

    name: str
    weight: int  # `FIRM`, `USUAL` or `ROUTINE`
    cue: re.Pattern[str]


FIRM = 4  # whoever says it once means it in general
USUAL = 3  # it takes a second session, or another sign
ROUTINE = 2  # everybody asks for it now and then

PRACTICES = tuple(
    Practice(name, weight, _words(cue))
    for name, weight, cue in (
        ("branch", USUAL, r"(?:feature|topic|separate|proper|own|dedicated) branch(?:es)?"),
        ("branch", ROUTINE, rf"(?:create|make|cut|start|checkout) {_GAP}(?:new |a )branch"),
        ("main", ROUTINE, rf"(?:direct(?:ly)?|straight) (?:(?:to|on|into) )?{_MAIN}"),
        ("main", ROUTINE, rf"(?:commit|push)\w* (?:to|on) {_MAIN}"),
        ("fresh start", FIRM, rf"(?:latest|pull|fetch) {_GAP}(?:first|before (?:you )?(?:start|branch)\w*)"),
        ("fresh start", FIRM, rf"branch (?:out |off )?(?:from|off|of) (?:the )?(?:latest |origin/)?{_MAIN}"),
        ("small commits", USUAL, r"(?:meaningful|separate|individual|small|atomic|logical|focused) commits"),
        ("small commits", FIRM, r"one commit (?:per|for each)|commit\S{0,9} (?:as you go|along the way|after each)"),
        (
            "commit style",
            FIRM,
            r"conventional[- ]commits?|commit (?:messages|titles) (?:should|must|in)|sign(?:ed)?-off",
        ),
        (
            "attribution",
            USUAL,
            r"co-?authored?(?:-by)?|(?:ai|agent) attribution|(?:any|no) (?:references?|mentions?) (?:to|of)",
        ),
        (
            "leave",
            FIRM,
            r"(?:ask|check with) (?:me )?(?:before|first)|(?:without|unless|until) (?:asking|i (?:ask|say|tell))",
        ),
        (
            "merging",
            USUAL,
            r"i(?:'ll| will)? (?:manually (?:merge|push|commit)|(?:merge|push|commit) (?:\w+ )?(?:manually|myself))",
        ),
        ("merging", ROUTINE, r"(?:after|then|once) i(?:'ll| will)? (?:merge|push)"),
        ("whole suite", USUAL, r"run (?:all (?:of )?(?:the )?tests|the (?:full|whole|entire) (?:test )?suite)"),
        ("tests", FIRM, r"(?:write|create|add) (?:the |a )?(?:failing )?tests? (?:first|as you go)|tdd|test-driven"),
        ("tests", ROUTINE, r"(?:make sure|ensure) \w+ is tested"),
        ("checks", FIRM, rf"(?:tests?|lint\w*|fmt|format\w*) {_GAP}before (?:you |each |every )?(?:commit|push)\w*"),
        ("changelog", ROUTINE, r"update (?:also )?(?:the )?change ?log"),
        ("docs", ROUTINE, r"(?:also|need to|forget to) update (?:the |@)?(?:readme|docs|documentation)"),
        (
            "evidence",
            FIRM,
            r"(?:do not|don'?t|never) (?:assume|guess|hallucinate|speculate|make (?:assumptions|things up))",
        ),
        ("evidence", FIRM, r"(?:make )?no (?:assumptions|guessing)"),
        (
            "sources",
            FIRM,
            rf"{_CLAUSE}(?:ground|base|back) {_GAP}(?:in|on|with) {_GAP}(?:facts?|evidence|documentation|data)",
        ),
        ("brevity", USUAL, rf"be {_GAP}(?:concise|terse|brief)|keep (?:your )?(?:answers|replies|responses) short"),
        (
            "autonomy",
            FIRM,
            r"only (?:stop|ask|pause) (?:me )?(?:if|when)|(?:don'?t|do not) stop (?:until|unless|to ask)",
        ),
        ("compatibility", USUAL, r"backwards?[- ]compatib\w+"),
        ("portability", USUAL, r"work on (?:any|all|every) (?:operating systems?|os|platforms?)"),
        ("design", FIRM, r"(?:solid|dry|kiss|yagni) pri\w+|(?:don'?t|do not|no) over-?engineer\w*"),
        ("language", FIRM, r"(?:answer|reply|respond|talk to me) (?:only )?in (?:\w+(?:ish|ese|an|ch))"),
    )
)
# A way of working with a name of its own: "follow the release checklist". It counts if sessions repeat the name.
NAMED_WAY = re.compile(r"\b(?:follow|use|using|stick to) (?:the |our |my )?([a-z]{3,20} [a-z]{4,20})\b")
