"""The words by which a rule for later work is known, as patterns for a sentence in lower case."""

import re


def words(alternatives: str) -> re.Pattern[str]:
    """Only letters of scripts with spaces bound a word, since the others take up English terms without one."""
    return re.compile(rf"(?<![a-zà-ÿа-я_])(?:{alternatives})(?![a-zà-ÿа-я_])")


_BEFORE_A_CLAUSE = ("[,;:(—–] ", r"\.\. ", " - ", "and ", "but ", "then ", "please ", "also ", "let's ", "bitte ")
CLAUSE = "(?:^|" + "|".join(f"(?<={before})" for before in _BEFORE_A_CLAUSE) + ")"
GAP = r"(?:\S{1,40} ){0,3}"  # a few words
_PAST = r"been|had|was|did|got|saw|seen|knew|thought|heard|said|made|ran|the|an?"
_PR = r"prs?|pull requests?|merge requests?"
_DOCS = r"change ?log|readme|docs|documentation"

# What the way of working is about, as against the product.
WORK = words(
    rf"git|gh|commit\w*|push\w*|merg\w+|rebas\w+|squash\w*|amend\w*|stash\w*|branch\w*|worktrees?|{_PR}|releas\w+"
    rf"|deploy\w*|publish\w*|ci|tests?|testing|tested|mock\w*|lint\w*|formatter|fmt|type ?(?:check\w*|hints?)|{_DOCS}"
    r"|docstrings?|comments|plans|dependenc\w+|lock ?files?|migrations?|generated|vendored|secrets?|credentials"
    r"|config|production|sudo|rm|npm|pnpm|yarn|bun|pip|uv|docker|sub-?agents?|agents|mcp|emojis?|tabs|unstaged"
    r"|permissions|ask me|asking|approval|refactor\w*|unrelated|workarounds?|hard-?cod\w+"
    r"|branche|rama|pruebas?|testes?|dépendances?|abhängigkeit\w*|dependências?|kommentare|commentaires|comentários?"
    r"|comentarios?|коммит\w*|тест\w*|ветк\w+|提交|分支|[测測][试試]|[注註][释釋解]|依[赖賴]|文[档檔]|コミット|テスト"
    r"|ブランチ|コメント|커밋|테스트|브랜치|주석"
)

# It says outright that it holds beyond this task.
FOR_GOOD = words(
    r"from now on|going forward|(?:in (?:the )?future|next time)(?=[,.!?]|$| (?:you|please|always|never|don|do not))"
    r"|as a (?:general )?rule|(?:every|each|any) ?time you|whenever you|(?:don'?t|do not) ever|never again"
    r"|(?:our|my|house|team) (?:rule|convention|policy) is"
    r"|désormais|dorénavant|à l'avenir|ab (?:jetzt|sofort)|in zukunft|künftig|voortaan|a partir de (?:ahora|agora)"
    r"|de ahora en adelante|daqui (?:pra|para) frente|d'ora in poi|od teraz|впредь|отныне"
    r"|以[后後](?:都|[请請别別]|不要)|今[后後]|[从從][现現]在[开開]始|これからは|앞으로는?"
)
ALWAYS = words(
    rf"{CLAUSE}(?:always|never) (?!(?:\w+(?:[^e]ed|[^su]s|ing)|{_PAST})\b)\w+"
    r"|you (?:should|must) (?:always|never)"
    rf"|{CLAUSE}(?:toujours|immer|nie(?:mals)?|nooit|altijd|nunca|siempre|sempre|nigdy|zawsze|никогда|всегда)"
    r"|n(?:e |')\w+ jamais|\w+ez toujours|(?:benutz|verwend|mach|push|committ?|schreib)e (?:\S+ ){0,2}(?:immer|nie)"
    r"|一律|永[远遠]|每次都要|必ず|(?<![正非異])常に|絶対に|항상|절대"
)
HABIT = words(
    r"(?:we|should|must|to) (?:always|never)|periodically|regularly|as you go|along the way"
    r"|(?:after|before) (?:each|every|any)|(?:with|for|on) (?:each|every|any) (?:change|commit|pr|release|feature|fix)"
    r"|before (?:committing|pushing|merging|releasing)|in this (?:repo\w*|project|codebase),? we"
)
VALUE = words(
    r"(?:i|we) (?:\w+ly )?(?:value|insist|care (?:\w+ ){0,2}about|can'?t stand|hate (?:it )?when)"
    rf"|{CLAUSE}(?:prefer|favou?r) (?!option|the (?:first|second))\w+|(?:important|matters) to (?:me|us)"
)
LIKING = words(
    r"(?:i|we)(?:'d| would| \w+ly)? (?:prefer|rather)|(?:i|we) (?:don'?t|do not) (?:like|use)|we (?:only )?use"
    r"|i(?:'d| would) like [^.]{1,120} (?:instead of|rather than)"
    r"|je préfère|ich bevorzuge|prefiero|prefiro|preferisco|предпочитаю"
)
# The agent did what it should not have, or left out what it should have done.
REBUKE = words(
    r"i (?:did ?n[o']?t|never) (?:say|said|ask\w*|tell|told|approve\w*)|i(?:'ve| have)? (?:\w+ )?told you"
    r"|i (?:already|explicitly|specifically|clearly|just) (?:said|asked|mentioned|stated)|(?:as|like) i said"
    r"|you (?:\w+ )?(?:missed|forgot|skipped|ignored|keep \w+ing|should(?:n'?t| not)? have|were(?:n'?t| not)? supposed)"
    r"|how many times|who (?:told|asked) you|as you should|stop \w+ing"
    r"|je t'ai (?:déjà )?dit|ich habe? (?:\w+ ){0,2}gesagt|te (?:dije|he dicho)|eu (?:já |não )(?:disse|pedi)"
    r"|я же (?:говорил|просил)а?|我(?:[说說][过過]|[没沒]有?(?:叫|[让讓])你)|言ったよね|頼んでない"
)
AGAIN = words(r"again|encore|wieder|otra vez|de novo|опять|снова")
CORRECTION = re.compile(r"(?:no|nope|wait|stop)[,.!]|not ")  # at its start
BAN = words(
    r"(?:should|must)(?: not|n'?t)|(?:should|must) be (?:blocked|forbidden|banned|avoided)|not allowed|no point"
    r"|(?:not|(?:don'?t|do not) think it'?s) (?:wise|a good idea)|omit\w*|leave out"
)
CHOICE_OF_TOOL = words(rf"{CLAUSE}(?:use|run) {GAP}(?:instead of|rather than|(?:and )?not)|to use {GAP}and not")
NOT_ONLY = words(r"(?:^|(?<=is )|(?<='s )|(?<=, ))not (?:just|only)")
REASON = words(r"so (?:that )?(?:you|we|i)|otherwise")
OWN_WISH = words(r"i (?:\w+ly )?(?:don'?t|do not) (?:think i )?want")
DUTY = words(r"(?:we|you) (?:should|must)|make sure|ensure|remember to|(?:don'?t|do not) forget to")

# It is about the matter at hand.
FOR_NOW = words(
    r"for now|right now|yet|this time|today|at the moment|for this (?:one|task|change|fix|pr)|no need"
    r"|(?:this|the) (?:issue|ticket|task) (?:#\d+|is|has)|#\d+|option \w|pour l'instant|erstmal|por ahora|por enquanto"
    r"|пока|^先|先不|不需要|不用|[暂暫][时時]|今回|とりあえず|일단"
)
THIS_ONE = words(r"th(?:is|at|ese|ose) (?!(?:repo\w*|project|codebase|should|in)\b)\w+|(?:it|this|that|them)\W*$")
# It tells what happens or might, and asks for nothing.
DESCRIPTION = re.compile(
    r"(?:(?:ok|okay|so|but|and|now|hmm|yeah|yes|oh)\W+){0,3}"
    r"(?:(?:if|when) (?!you|\w+ing|necessary|needed|in doubt|unsure)"
    r"|it(?:'s| is| was| seems| looks)(?! not (?:just|only))"
    r"|there (?:is|are) a|\()"
)
REQUEST = words(r"(?:can|could|would|will) (?:you|we)|do we need to|why (?:did|do|would) you")
NEGATION = words(
    r"not(?! just| only)|no|never|don'?t|\w+n't|without|avoid|omit\w*|leave out|skip|stop|instead of|rather than"
    r"|pas|jamais|nie(?:mals)?|nicht|kein\w*|nooit|nunca|não|nigdy|не|никогда|不要|[别別]|禁止"
)
