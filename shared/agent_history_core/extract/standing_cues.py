"""The words by which a rule for later work is known, as patterns for a sentence in lower case."""

import re


def words(alternatives: str) -> re.Pattern[str]:
    """Only letters of scripts with spaces bound a word, since the others take up English terms without one."""
    return re.compile(rf"(?<![a-zà-ÿа-я_])(?:{alternatives})(?![a-zà-ÿа-я_])")


_BEFORE_A_CLAUSE = ("[,;:(—–] ", r"\.\. ", " - ", "and ", "but ", "then ", "please ", "also ", "let's ", "bitte ")
CLAUSE = "(?:^|" + "|".join(f"(?<={before})" for before in _BEFORE_A_CLAUSE) + ")"
CLAUSE_END = re.compile(r"[,;.:]\s| - |[，。；]|\b(?:but|then)\b")
GAP = r"(?:\S{1,40} ){0,3}"  # a few words
_PAST = r"been|had|was|did|got|saw|seen|knew|thought|heard|said|made|ran|the|an?"
_PR = r"prs?|pull requests?|merge requests?"
_DOCS = r"change ?log|readme|docs|documentation"

# What the way of working is about, as against the product.
WORK = words(
    rf"git|gh|commit\w*|push\w*|merg\w+|rebas\w+|squash\w*|amend\w*|stash\w*|branch\w*|worktrees?|{_PR}|releas\w+"
    rf"|deploy\w*|publish\w*|ci|tests?|testing|tested|mock\w*|lint\w*|formatter|fmt|type ?(?:check\w*|hints?)|{_DOCS}"
    r"|docstrings?|comments|plans|dependenc\w+|lock ?files?|migrations?|generated|vendored|secrets?|credentials"
    r"|production|sudo|rm|npm|pnpm|yarn|bun|pip|uv|docker|sub-?agents?|agents|mcp|emojis?|tabs|unstaged"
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
# A fact to be kept, as against a memory of what happened.
REMEMBER = words(
    rf"{CLAUSE}(?:(?:remember|(?:keep|bear) in mind|(?:don'?t|do not) forget)(?: that|[:,])|for future reference[:,]?)"
    r" (?!(?:i|we|you) (?:\w+ed|said|did|had|were|made|want)\b|i'd\b|this\b|time\b)\S+"
    rf"|{CLAUSE}(?:merke? dir|denk daran, dass|souviens-toi que|recuerda que|lembre-se de que|запомни|[请請]?[记記]住)"
)
GUARD = words(r"we have an? (?:\w+ )?(?:hook|rule|policy) (?:against|(?:to|that) (?:block|prevent|forbid)s?)")
ASK_FIRST = words(r"(?:ask|check with) (?:me )?(?:before|first)")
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
    r"(?:should|must)(?: not|n'?t)|(?:should|must) be (?:forbidden|banned|avoided)|not allowed|no point"
    r"|(?:not|(?:don'?t|do not) think it'?s) (?:wise|a good idea)|omit\w*|leave out"
)
CHOICE_OF_TOOL = words(rf"{CLAUSE}(?:use|run) {GAP}(?:instead of|rather than|(?:and )?not)|to use {GAP}and not")
NOT_ONLY = words(r"(?:^|(?<=, ))not (?:just|only)")
REASON = words(r"so (?:that )?(?:you|we|i)|otherwise")
OWN_WISH = words(r"i (?:\w+ly )?(?:don'?t|do not) (?:think i )?want")
DUTY = words(r"(?:we|you) (?:should|must)|make sure|ensure|remember to|(?:don'?t|do not) forget to")

# It limits a rule, or takes one back.
EXCEPTION = (
    r"\b(?:unless|except|sauf|außer|es sei denn|a menos que|a no ser que|excepto|exceto|кроме|если только)\b"
    r"|除非|ただし"
)
UNASKED = words(r"without (?:\w+ )?(?:asking|checking with|permission|approval)")
PERMISSION = words(
    r"(?:you|we) (?:can(?!'| ?not| never)|may(?! not| never)|are (?:now )?(?:allowed|free) to)|feel free to"
    r"|(?:it's|it is) (?:now )?(?:ok|okay|fine) to|(?:is|are) (?:now )?(?:ok|okay|fine|allowed)(?= (?:now|again|from))"
    r"|tu peux|vous pouvez|darfst du|du darfst|puedes|você pode|можешь|可以"
)
RELEASE = words(r"no need to|(?:don'?t|do not|no longer) (?:need|have) to|no longer (?:needed|required|necessary)")
CHANGE_OF_MIND = words(r"any ?more|no longer|changed my mind|after all|(?:allowed|fine|ok|okay) (?:now|again)")
RETRACTION = words(
    r"(?:forget|ignore|disregard|scrap|drop|take back) (?:(?:the|my|that) (?:\w+ )?(?:rule|instruction)|what i said)"
    r" (?:about|on|against|to)(?: (?:not|never|always))?"
)

# It names nothing that could be done otherwise.
EXHORTATION = words(
    r"(?:(?:do not|don'?t|never|no|stop) (?:hallucinat\w+|mak\w+ (?:things up|(?:any )?mistakes)|be lazy|lie|mess up)"
    r"|make no mistakes)(?=\W*$)"
)
FRAGMENT = re.compile(r"(?:no,? )?not(?: [^\s,;]{1,30}){1,3}$")  # it corrects the prompt before it

# It is about the matter at hand.
AT_HAND = words(r"th(?:is|ese|ose)(?! (?:repo\w*|project|codebase))|both|above|the (?:fix|issue|bug)")
# What follows it is the purpose of one piece of work.
ONE_CHANGE = re.compile(
    r"(?:(?:i think|we|you|need to|have to|should|let's|please|can) ){0,4}"
    r"(?:update|change|add|fix|modify|extend|create|write|build) (?:the|an?|our|this) [^,;]{1,60}? (?:to|so that) "
    r"(?:ensure|make sure|check|enforce|block|prevent|always|never)\b"
)
FOR_NOW = words(
    r"for now|right now|yet|this time|today|at the moment|for this (?:one|task|change|fix|pr)|no need"
    r"|(?:this|the) (?:issue|ticket|task) (?:#\d+|is|has)|#\d+|option \w|pour l'instant|erstmal|por ahora|por enquanto"
    r"|пока|^先(?![跟和与與]我)|先不|不需要|不用|[暂暫][时時]|今回|とりあえず|일단"
)
THIS_ONE = words(r"th(?:is|at|ese|ose) (?!(?:repo\w*|project|codebase|should|in)\b)\w+|(?:it|this|that|them)\W*$")
# It tells what happens or might, and asks for nothing.
DESCRIPTION = re.compile(
    r"(?:(?:ok|okay|so|but|and|now|hmm|yeah|yes|oh)\W+){0,3}"
    r"(?:(?:if|when) (?!you|\w+ing|necessary|needed|in doubt|unsure)"
    r"|it(?:'s| is| was| seems| looks)"
    r"|there (?:is|are) a|\()"
)
PURPOSE_ALONE = re.compile(r"(?:in order )?to [^,]+$")  # the start of a sentence, as when a text is pointed at
TAG_QUESTION = re.compile(r", (?:right|remember|ok|okay)\?$")  # it asks for no answer
REQUEST = words(r"(?:can|could|would|will) (?:you|we)|do we need to|why (?:did|do|would) you")
NEGATION = words(
    r"not(?! just| only)|no|never|don'?t|\w+n't|without|avoid|omit\w*|leave out|skip|stop|instead of|rather than"
    r"|pas|jamais|nie(?:mals)?|nicht|kein\w*|nooit|nunca|não|nigdy|не|никогда|不要|[别別]|禁止"
)
