"""Putting a workflow into words: its name and its trigger, both taken from the requests."""

import re
from collections import Counter

from agent_history_core.extract.terms import folded
from agent_history_core.extract.text import one_line
from agent_history_core.queries.skills import calls
from agent_history_core.queries.skills.actions import Action, project_name
from agent_history_core.queries.skills.request_words import terms_in, without_addresses
from agent_history_core.queries.skills.step_keys import SKILL, is_telling, plain_name
from agent_history_core.queries.skills.types import SkillStep
from agent_history_core.queries.skills.workflows import Workflow

_TITLE_WORDS = 8
_LEADING_WORDS = 4  # a title may begin so many words before the first that the requests share
_MOST_REQUESTS = 3
_QUOTED_CHARS = 160
_SHORT_REQUEST = 80  # in characters
_SAME_REQUEST = 0.7  # the share of their words that two have in common
_NAME_CHARS = 64
_DESCRIPTION_CHARS = 1000
_CLAUSE_END = re.compile(r"[,;:!?()]|\.(?: |$)| - | (?:and|then) ")
_PLEASANTRY = re.compile(
    r"(?:(?:ok|okay|now|please|so|also|then|hey|let['\u2019]?s|(?:can|could|would) (?:you|we)|time to"
    r"|(?:i|we) (?:need|want|have) to)\b\s*){0,4}",
    re.IGNORECASE,
)
_SLASH_COMMAND = re.compile(r"/[\w:-]+")
_ARTICLES = frozenset({"a", "an", "the", "and", "our", "my", "this", "that", "it"})


def telling_requests(workflow: Workflow) -> list[str]:
    """The most typical first. One that repeats another is left out, and so is one without the words that most share."""
    weights = _weights(workflow)
    requests = {run.request: run.terms for run in workflow.runs if run.request}
    scores = {text: sum(weights[term] for term in terms) / (len(terms) + 2) for text, terms in requests.items()}
    ranked = sorted(requests, key=lambda text: (-scores[text], len(text), text))
    telling = [text for text in ranked if not workflow.terms.isdisjoint(requests[text])]
    related = [text for text in ranked if scores[text]]
    kept: list[str] = []
    for text in telling or related or ranked:
        terms = requests[text]
        if all(len(terms & requests[other]) < _SAME_REQUEST * len(terms | requests[other]) for other in kept):
            kept.append(text)
    return [one_line(text.replace("\\ ", " "), _QUOTED_CHARS) for text in kept[:_MOST_REQUESTS]]


def triggers(requests: list[str], keys: list[str]) -> list[str]:
    """If the most typical request is long, those of its words that name steps come first."""
    of_steps = terms_in(" ".join(map(plain_name, keys)))
    words = re.findall(r"\w[\w-]*", requests[0]) if requests and len(requests[0]) > _SHORT_REQUEST else []
    naming = list(dict.fromkeys(word for word in words if terms_in(word) and terms_in(word) <= of_steps))
    return [*([" ".join(naming)] if len(naming) > 1 else []), *map(_in_plain_words, requests)]


def _in_plain_words(request: str) -> str:
    """A slash command belongs to whatever defines it, so a skill is triggered by its words alone."""
    name, space, rest = request.partition(" ")
    return re.sub("[:_-]", " ", name[1:]) + space + rest if _SLASH_COMMAND.fullmatch(name) else request


def _weights(workflow: Workflow) -> Counter[str]:
    """For each word, how many more requests have it than one. The steps count as a further request."""
    counts = Counter(term for run in workflow.runs for term in run.terms)
    counts.update(terms_in(" ".join(filter(is_telling, workflow.keys))) & counts.keys())
    return counts - Counter(counts.keys())


def title(workflow: Workflow, requests: list[str], keys: list[str], goal: str) -> str:
    """The heart of the most typical request; failing that, the goal. A chain of skills is named by its ends."""
    skills = [key.removeprefix(SKILL) for key in keys if key.startswith(SKILL)]
    if len(skills) > max(1, len(keys) / 2):
        return f"Run {skills[0]} {'through' if len(skills) > 2 else 'and'} {skills[-1]}"
    phrase = _phrase(requests[0], _weights(workflow)) if requests else ""
    phrase = phrase or f"run {plain_name(goal)}"
    return phrase[0].upper() + phrase[1:]


def _phrase(request: str, weights: Counter[str]) -> str:
    """The first clause with shared words, up to the last of them. Of the words of one run, only a verb may stay."""
    heaviest = max(weights.values(), default=0)
    shared = {term for term, weight in weights.items() if 2 * weight > heaviest}
    clauses = [_PLEASANTRY.sub("", text.strip(), count=1) for text in _CLAUSE_END.split(without_addresses(request))]
    clause = max(clauses, key=lambda text: (bool(terms_in(text) & shared), bool(terms_in(text))))
    words = [word.strip("/`\"'…") for word in clause.split() if not any(map(str.isdigit, word))]
    places = [place for place, word in enumerate(words) if terms_in(word) & shared]
    if not places:
        return ""
    start = 0 if places[0] <= _LEADING_WORDS else places[0]
    first, *rest = words[start : 1 if request.startswith("/") and not start else places[-1] + 1]
    kept = [first, *(word for word in rest if terms_in(word) <= weights.keys())][:_TITLE_WORDS]
    while len(kept) > 1 and not terms_in(kept[-1]):
        kept.pop()
    return " ".join(kept).strip()


def slug(text: str) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", folded(text).lower()) if word not in _ARTICLES]
    return "-".join(dict.fromkeys(words))[:_NAME_CHARS].strip("-")


def project_names(projects: list[str]) -> list[str]:
    """The commonest first."""
    names = Counter(project_name(project) for project in projects if project)
    return sorted(names, key=lambda name: (-names[name], name))


def description(title: str, requests: list[str], commands: list[str], existing: str) -> str:
    """An agent chooses a skill by this. Front matter may hold no angle brackets."""
    text = f"{title}, with {', '.join(commands)}." if commands else f"{title}."
    if requests:
        text += " Use when the user asks for something like " + " or ".join(f'"{one}"' for one in requests) + "."
    if existing:
        text += f" If the user types {existing}, follow that command instead."
    return re.sub("[<>]", "", text)[:_DESCRIPTION_CHARS]


def existing_command(workflow: Workflow, runs: list[list[Action]]) -> tuple[str, list[str]]:
    """The slash command with which most runs began, if there is one, and the arguments that anyone gave it."""
    openings = Counter(run.request.partition(" ")[0] for run in workflow.runs)
    opening, count = openings.most_common(1)[0]
    if not _SLASH_COMMAND.fullmatch(opening) or 2 * count <= len(workflow.runs):
        return "", []
    given = Counter(rest for name, _, rest in (run.request.partition(" ") for run in workflow.runs) if name == opening)
    called = (action for actions in runs for action in actions if action.keys[0] == SKILL + opening[1:])
    given.update(calls.arguments_of(action.message) for action in called if not action.failed)
    return opening, [one_line(rest, _QUOTED_CHARS) for rest, _ in given.most_common() if rest][:_MOST_REQUESTS]


def as_line(step: SkillStep) -> str:
    """A step on one line. What is not part of the command follows as a comment."""
    remarks = [f"in {step.folder}"] if step.folder else []
    remarks += ["only if asked"] if step.only_if_asked else ["optional"] if step.optional else []
    remarks += [f"includes {', '.join(step.includes)}"] if step.includes else []
    named = {"Edit": step.file, "Read": step.read, "Skill": step.skill, "Tool": step.tool}
    deeds = (f"{verb} {name} {step.arguments}".strip() for verb, name in named.items() if name)
    text = step.command or next(deeds, "Make a to-do list")
    return f"{text}  # {', '.join(remarks)}" if remarks else text
