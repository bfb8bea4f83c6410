"""Prompts that only accept what the agent proposed, such as "ok, do that". They are known by their words."""

import re
import unicodedata

OPTION_WORDS = "(?:option|approach|opción|opção|variante|方案|案)"
_LONGEST = 100
_LONGEST_REPLY = 200


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Without accents. English, then German, French, Spanish, Portuguese, Italian, Dutch, Nordic, Slavic and Turkish.
_YES = _words(
    """yes y yeah yea yep yup ya sure agreed agree approved approve lgtm confirmed absolutely definitely
    ja jawohl genau einverstanden oui ouais daccord si claro sim certo tak ano da evet kylla iya
    да даваи ага конечно согласен так"""
)
_PRAISE = _words("right fine good great perfect cool nice gut parfait perfecto beleza bene prima dobrze хорошо")
_ORDERS = _words(
    """ok okay okey k kk alright go do proceed implement apply ship accept fix patch address add use try make start
    like prefer sense mach machs machen gerne passt los umsetzen vas allez allons fais faites vale dale hazlo adelante
    hagamoslo acuerdo procede pode faz faca vai fallo procedi doe akkoord kor gor zrob tamam yap oke
    ок океи делаи сделаи поехали добре"""
)
_ASSENT = _YES | _PRAISE | _ORDERS
_GOING_ON = _words(
    """continue resume keep carry again retry next weiter weitermachen continuez continua continuar sigue prossiga
    verder fortsatt kontynuuj devam lanjut lanjutkan продолжаи продолжи продолжить дальше"""
)
_FILLERS = _words(
    """it its that thats this these those them all both everything so then now just please pls plz thanks thank you
    lets let us we i im id can could would should will be is am sounds sound looks seems makes to me for with ahead on
    going the a an and of too as your idea plan proposed proposal suggested suggestion suggestions recommended
    recommendation change changes fixes way one ones option options approach step steps item items number until done
    where left off sorry well very really above them up got here
    das es bitte wir so klingt danke dann mal ca le la ce cela on sil te vous plait merci marche por favor eso lo de con
    hacer gracias isso fazer ser pode va pure per favore grazie maar het dat graag det pa to prosze et lutfen
    это пожалуиста спасибо"""
)
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_OPTION = re.compile(r"[0-9a-e]")
# Chinese, Japanese and Korean put no spaces between these, so they are taken out of the text, the longest first.
_UNSPACED_ASSENT = _words(
    """好 可以 行 是 对 對 嗯 同意 没问题 沒問題 做 改 执行 執行 开始 開始 方案 就这样 就這樣
    はい うん ええ お願い おねがい やって 進めて すすめて 実装して いい 了解 どうぞ オッケー 大丈夫
    네 예 응 좋아 그래 진행 해줘 해주세요"""
)
_UNSPACED_GOING_ON = _words("继续 繼續 続けて つづけて 続き 続行 계속")
_UNSPACED_FILLERS = _words(
    """的 吧 啊 了 呀 就 请 請 这样 這樣 这么 這麼 那 按 照 你 说 說 办 辦 用 谢谢 謝謝
    します ください 下さい それ これ で を です よ ね では じゃあ 요 해 줘 주세요 그렇게 습니다"""
)
_UNSPACED = re.compile(
    "|".join(sorted(_UNSPACED_ASSENT | _UNSPACED_GOING_ON | _UNSPACED_FILLERS, key=lambda word: (-len(word), word)))
)
_KNOWN = _ASSENT | _GOING_ON | _FILLERS | _UNSPACED_ASSENT | _UNSPACED_GOING_ON | _UNSPACED_FILLERS | set(_ORDINALS)
_MENU_KEY = re.compile(r"[A-MOPR-XZ]")  # but not N for no, Q for quit, or Y, which is a plain yes
_THUMBS_UP = re.compile(r"[👍👌✅🚀]|^\+1$|(?i:\b(?:that works|works for me)\b)")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_LATIN_ACCENTS = re.compile("[\u0300-\u036f'\u2019]")
_QUESTION = re.compile(r"\?(?!\w)|\uff1f|^(?:(?:but|and|wait|so),? )?(?:why|what|how|which|does|is|are|will)\b", re.I)
_NAMED_OPTION = re.compile(OPTION_WORDS + r" ?([0-9a-e])\b|^\W{0,2}(\w)\W{0,2}$", re.I)
_PICKED_NUMBERS = re.compile(
    r"\b(?:go (?:for|with)|do|take|fix(?: for)?) #?(\d(?:(?:[-+&]|,? and |, ?)#?\d){0,8})(?![\w.]| \w+s\b)"
)
_RANGE = re.compile(r"\b(\d)-(\d)\b")
_TAKING_UP = re.compile(r"(?:ok\w{0,2}|then|let['\u2019]?s|do(?! (?:you|we|i)\b)|fix|apply|go)\b", re.IGNORECASE)
_ASSENTING_OPENING = re.compile(r"(?:ok\w{0,2} )?(?:go ahead|sounds good|looks good|(?:lets )?do (?:it|that|this))\b")


def _letters(word: str) -> str:
    """What a word shares with its misspellings that only swap letters."""
    return word[:1] + "".join(sorted(word[1:]))


_BY_LETTERS = {_letters(word): word for word in sorted(_ASSENT | _GOING_ON | {"ahead", "please"}) if len(word) > 4}


def _split(prompt: str) -> list[str]:
    plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", _THUMBS_UP.sub(" ok ", prompt).lower()))
    plain = _STRETCHED.sub(r"\1", unicodedata.normalize("NFC", plain))
    words = re.findall(r"\w+", _UNSPACED.sub(r" \g<0> ", plain))
    return [word if word in _KNOWN else _BY_LETTERS.get(_letters(word), word) for word in words]


def is_question(prompt: str) -> bool:
    """Whether it has a question mark anywhere, or is typed without one and opens as English questions do."""
    return bool(_QUESTION.search(prompt))


def is_go_ahead(prompt: str) -> bool:
    """Whether a prompt says nothing but yes, go on, or which of the agent's options to take."""
    if len(prompt) > _LONGEST or prompt.startswith("/"):
        return False
    words = _split(prompt)
    if _MENU_KEY.fullmatch(prompt.strip()):
        return True
    if not words or not all(word in _KNOWN or _OPTION.fullmatch(word) for word in words):
        return False
    if prompt.rstrip().endswith(("?", "\uff1f")):
        return words[0] in ("can", "could") and not _ASSENT.isdisjoint(words)
    decides = _ASSENT | _UNSPACED_ASSENT | {"both", "all", "please"}
    return not decides.isdisjoint(words) or only_goes_on(prompt) or bool(options_chosen(prompt))


def only_goes_on(go_ahead: str) -> bool:
    """Whether a go-ahead is of the kind that also follows an interruption, such as "continue" or "try again"."""
    words = _split(go_ahead)
    return not (_GOING_ON | _UNSPACED_GOING_ON).isdisjoint(words) or words[-2:] == ["go", "on"]


def only_praises(go_ahead: str) -> bool:
    """Whether a go-ahead, such as "perfect", may as well be thanks for what was done."""
    words = set(_split(go_ahead))
    return words <= _PRAISE | _FILLERS | {"ok", "okay"} and not words.isdisjoint(_PRAISE | {"thanks", "thank"})


def begins_with_assent(prompt: str) -> bool:
    """Whether a short prompt accepts something and then says more, as in "yes, and commit it"."""
    if len(prompt) > _LONGEST_REPLY or not (words := _split(prompt)):
        return False
    says_yes = words[0] in _YES and (len(words[0]) > 2 or prompt[len(words[0]) :].startswith((",", ".", "!")))
    return says_yes or bool(_ASSENTING_OPENING.match(" ".join(words)))


def options_chosen(go_ahead: str) -> list[str]:
    """The numbers and letters by which a go-ahead picks from a list, in lower case."""
    words = _split(_spelled_out(go_ahead))
    if _MENU_KEY.fullmatch(go_ahead.strip()):
        return words
    chosen = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_article = word == "a" and after not in ("", "and", "please") and not _OPTION.fullmatch(after)
        if before != "all" and not is_article and (_OPTION.fullmatch(word) or (word in _ORDINALS and before == "the")):
            chosen.append(_ORDINALS.get(word, word))
    return chosen


def options_named(prompt: str) -> list[str]:
    """Like `options_chosen`, for a prompt that says more. There a number must be called or picked as one."""
    picked = " ".join(_PICKED_NUMBERS.findall(_spelled_out(prompt)))
    return [(named or alone).lower() for named, alone in _NAMED_OPTION.findall(prompt)] + re.findall(r"\d", picked)


def _spelled_out(prompt: str) -> str:
    """With `1-3` as `1,2,3`."""
    return _RANGE.sub(lambda ends: ",".join(map(str, range(int(ends[1]), int(ends[2]) + 1))) or ends[0], prompt)


def may_be_a_reply(prompt: str) -> bool:
    """Whether a short prompt may take up what was said before, as "ok, the second but faster" and "fix the nits" do."""
    return len(prompt) <= _LONGEST_REPLY and bool(_TAKING_UP.match(prompt) or options_named(prompt))
