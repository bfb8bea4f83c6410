"""Which use of a command is the typical one, without the options that most uses lack."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from agent_history_core.queries.skills.step_keys import without_figures

Words = tuple[str, ...]

OPERATORS = ("|", "|&", "||", "&&", ";", "do", "then")  # a program follows each
_OTHER_OPTIONS = "<options>"
_BEFORE_CODE = ("-c", "-e", "-p", "--eval", "--print")


def typical_form(uses: dict[int, Words], models: Collection[int]) -> tuple[int, Words]:
    """One of the `models`, which are runs, and its words. Of equally typical ones, the first."""
    forms = {run: frozenset(map(_form, use)) for run, use in uses.items()}
    counts = Counter(word for form in forms.values() for word in form)
    rare = {word for word, count in counts.items() if 2 * count <= len(uses) and word.startswith(("-", "|"))}
    rare -= {option for use in uses.values() for option, word in pairwise(use) if is_code(option, word)}

    def typicality(run: int) -> tuple[int, float]:
        likeness = sum(len(forms[run] & other) / len(forms[run] | other) for other in forms.values())
        return -len(forms[run] & rare), round(likeness, 6)

    model = max(models, key=typicality)
    plain = [use for run, use in uses.items() if forms[run].isdisjoint(rare)]
    return model, _without_options(uses[model], rare, plain)


def is_code(option: str, word: str) -> bool:
    """Whether it is a program that an interpreter is given inline."""
    return option in _BEFORE_CODE and word[0] in "'\"" and "(" in word


def _form(word: str) -> str:
    return without_figures(word.partition("=")[0] if word.startswith("-") else word)


def _without_options(use: Words, rare: set[str], plain: list[Words]) -> Words:
    """Without those that most uses lack, and their values. Unless some use had none of them, a placeholder is left."""
    kept: list[str] = []
    surplus = _operands(use) - min(map(_operands, plain), default=0)
    for number, word in enumerate(use):
        if word in OPERATORS and word in rare:
            return (*kept, *use[number:])
        is_a_value = number > 0 and _form(use[number - 1]) in rare and "=" not in use[number - 1] and surplus > 0
        if _form(word) in rare:
            kept += [] if plain or _OTHER_OPTIONS in kept else [_OTHER_OPTIONS]
        elif is_a_value and not word.startswith("-") and not (plain and all(word in other for other in plain)):
            surplus -= 1
        else:
            kept.append(word)
    return tuple(kept)


def _operands(use: Words) -> int:
    return sum(not word.startswith("-") for word in use)
