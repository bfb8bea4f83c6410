"""The ways of working on which most teams have a rule, as patterns for a sentence in lower case."""

import re
from typing import NamedTuple

from agent_history_core.extract.standing_cues import CLAUSE, GAP, words
from agent_history_core.extract.standing_types import RULE_WEIGHT
from agent_history_core.sources import SPECS

FIRM = RULE_WEIGHT  # whoever says it once means it in general
USUAL = 3  # it takes a second session, or another sign
ROUTINE = 2  # everybody asks for it now and then


class Practice(NamedTuple):
    """A way of working, and one of its wordings."""

    name: str
    weight: int
    cue: re.Pattern[str]


_MAIN = r"(?:main|master|trunk|develop)(?! (?:page|menu|thread|function|loop))"
_AGENT = "|".join([*SPECS, "ai", "yourself"])
_SHIP = r"(?:merge|push|commit|deploy|publish)"
_CHECKS = r"(?:tests?|lint\w*|fmt|format\w*|type ?check\w*)"
_WORDINGS = (
    ("branch", USUAL, r"(?:feature|topic|separate|proper|own|dedicated) branch(?:es)?"),
    ("branch", ROUTINE, r"(?:create|make|cut|start|checkout|on|in)(?: to)? (?:a new|a|new) branch"),
    ("main", ROUTINE, rf"(?:direct(?:ly)?|straight) (?:(?:to|on|into) )?{_MAIN}"),
    ("main", ROUTINE, rf"(?:commit|push)\w* (?:to|on) {_MAIN}"),
    ("fresh start", FIRM, rf"(?:latest (?:origin/)?{_MAIN}|pull(?! req)) {GAP}(?:first|before (?:you )?start\w*)"),
    ("fresh start", FIRM, rf"first,? (?:checkout|check out|pull|fetch) (?:the )?(?:latest|{_MAIN})"),
    ("fresh start", USUAL, rf"branch (?:out |off )?(?:from|off|of) (?:the )?(?:latest |origin/)?{_MAIN}"),
    ("small commits", USUAL, r"(?:meaningful|separate|individual|small|atomic|logical|focused) commits"),
    ("small commits", FIRM, r"one commit (?:per|for each)|commit\S{0,9} (?:as you go|along the way|after each)"),
    ("commit first", USUAL, rf"{CLAUSE}commit first"),
    ("commit style", FIRM, r"conventional[- ]commits?|commit (?:messages|titles) (?:should|must|in)"),
    ("attribution", ROUTINE, rf"co-?authored?(?:-by)?|(?:{_AGENT}) attribution"),
    ("attribution", ROUTINE, rf"(?:references?|mention\w*) (?:to |of )?(?:{_AGENT})(?!\.md)"),
    ("merging", FIRM, rf"i (?:always |only )?{_SHIP} (?!it |th(?:is|at|e) )(?:\w+ ){{0,2}}(?:manually|myself)"),
    ("merging", USUAL, rf"i(?:'ll| will)? (?:manually {_SHIP}|{_SHIP} (?:\w+ ){{0,2}}(?:manually|myself))"),
    ("merging", ROUTINE, rf"(?:block|prevent|forbid)s? {GAP}merg\w+"),
    ("merging", USUAL, rf"(?:after|then|once) i(?:'ll| will)? {_SHIP}"),
    ("whole suite", USUAL, r"run (?:all (?:of )?(?:the )?tests|the (?:full|whole|entire) (?:test )?suite)"),
    ("tests", FIRM, r"(?:write|create|add) (?:the |a )?(?:failing )?tests? (?:first|as you go)|tdd|test-driven"),
    ("tests", ROUTINE, r"(?:make sure|ensure) \w+ is tested"),
    ("checks", FIRM, rf"{_CHECKS} {GAP}before (?:you |each |every )?(?:commit|push)\w*"),
    ("checks", USUAL, rf"{CLAUSE}(?:run (?:the )?tests|lint|fmt|format) first"),
    ("changelog", ROUTINE, r"update (?:also )?(?:the )?@?change ?log"),
    ("docs", ROUTINE, r"(?:also|need to|forget to) update (?:the )?@?(?:readme|docs|documentation)"),
    ("docs", ROUTINE, rf"you (?:missed|forgot) {GAP}@?(?:readme|docs|documentation)"),
    ("docs", ROUTINE, r"(?:readme|docs|documentation) [^,;]{0,120}before (?:\w+ )?(?:releas|merg)\w+"),
    ("evidence", FIRM, r"(?:do not|don'?t|never) (?:assume|guess|speculate)"),
    ("evidence", ROUTINE, r"(?:do not|don'?t|never) (?:hallucinate|make things up)"),
    ("evidence", FIRM, rf"{CLAUSE}(?:(?:do not|don'?t|never) make(?: any)?|make no|no) (?:assumptions|guess\w+)"),
    ("sources", FIRM, rf"{CLAUSE}(?:ground|base|back) {GAP}(?:in|on|with) {GAP}(?:facts?|evidence|documentation)"),
    ("brevity", USUAL, rf"{CLAUSE}be {GAP}(?:concise|terse|brief)"),
    ("brevity", FIRM, r"keep (?:your )?(?:answers|replies|responses) (?:short|brief|concise)"),
    ("autonomy", USUAL, rf"only (?:stop|ask|pause) (?:me )?(?:if|when) you|{CLAUSE}(?:don'?t|do not) stop to ask"),
    ("discussion", ROUTINE, rf"(?:discuss|talk|go over) {GAP}(?:with me|first)|discuss (?:the )?next steps?"),
    (
        "discussion",
        ROUTINE,
        r"[跟和与與]我(?:[讨討][论論]|商量|[确確][认認])|相談して|mit mir besprechen|обсуди со мной",
    ),
    ("plan first", ROUTINE, r"plan (?:mode |it )?first|plan before (?:you )?(?:cod|implement|chang|edit)\w*"),
    ("lasting", ROUTINE, rf"(?:best|right|better) \w+ {GAP}long[- ](?:term|run)"),
    ("lasting", ROUTINE, r"long[- ]term (?:solution|fix|approach|option)|fix the root cause"),
    ("small changes", ROUTINE, r"keep (?:the |your )?(?:changes?|diffs?) (?:small|minimal)|smallest (?:change|diff)"),
    ("compatibility", USUAL, r"(?:be|stay|remain|keep \w+|maintain|preserve) backwards?[- ]compatib\w+"),
    ("portability", USUAL, r"work on (?:any|all|every) (?:operating systems?|os|platforms?)"),
    ("design", FIRM, r"(?:solid|dry|kiss|yagni) principles?|(?:don'?t|do not|no) over-?engineer\w*"),
    ("language", FIRM, r"(?:answer|reply|respond|talk to me) (?:only )?in (?:[a-z]{2,9}(?:ish|ese|ian|man|nch|tch))"),
)
PRACTICES = tuple(Practice(name, weight, words(cue)) for name, weight, cue in _WORDINGS)
ANY_PRACTICE = words("|".join(cue for _, _, cue in _WORDINGS))  # one search that rules out most sentences

# Said once, these are about the work at hand, however firm the words around them.
OF_ONE_TASK = frozenset({"brevity", "autonomy"})
# A fragment that names the first belongs to a rule about the second.
IMPLIED = {"not main": "branch"}

# A way of working with a name of its own: "follow the release checklist". It counts if sessions repeat the name.
NAMED_WAY = re.compile(rf"{CLAUSE}(?:follow|use|stick to) (?:the |our |my )?([a-z]{{3,20}} [a-z]{{4,20}})\b")
