"""Putting a workflow into words: its name and its trigger, both taken from the requests."""

import re
from collections import Counter

from agent_history_core.extract.terms import folded
from agent_history_core.extract.text import one_line
from agent_history_core.queries.skills.actions import project_name
from agent_history_core.queries.skills.request_words import terms_in, without_addresses
from agent_history_core.queries.skills.step_keys import is_telling
from agent_history_core.queries.skills.types import SkillStep
from agent_history_core.queries.skills.workflows import Workflow

_TITLE_WORDS = 7
_LEADING_WORDS = 4  # a title may begin so many words before the first that the requests share
_MOST_REQUESTS = 3
_QUOTED_CHARS = 100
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
    """The most typical first. Where the requests share words, one that has none of them is left out."""
    weights = _weights(workflow)
    requests = {run.request: run.terms for run in workflow.runs if run.request}
    scores = {text: sum(weights[term] for term in terms) / (len(terms) + 2) for text, terms in requests.items()}
    ranked = sorted(requests, key=lambda text: (-scores[text], len(text), text))
    telling = [text for text in ranked if not workflow.terms.isdisjoint(requests[text])]
    related = [text for text in ranked if scores[text]]
    return [one_line(text, _QUOTED_CHARS) for text in (telling or related or ranked)[:_MOST_REQUESTS]]


def _weights(workflow: Workflow) -> Counter[str]:
    """For each word, how many more requests have it than one. The steps count as a further request."""
    counts = Counter(term for run in workflow.runs for term in run.terms)
    counts.update(terms_in(" ".join(filter(is_telling, workflow.keys))) & counts.keys())
    return counts - Counter(counts.keys())


def title(workflow: Workflow, requests: list[str], goal: str) -> str:
    """The heart of the most typical request; failing that, the step at which the workflow aims."""
    weights = _weights(workflow)
    heaviest = max(weights.values(), default=0)
    shared = {term for term, weight in weights.items() if 2 * weight > heaviest}
    phrase = _phrase(requests[0], shared) if requests else ""
    phrase = phrase or f"run {goal}"
    return phrase[0].upper() + phrase[1:]


def _phrase(request: str, shared: set[str]) -> str:
    """The first clause with shared words, up to the last of them, and without its figures."""
    clauses = [_PLEASANTRY.sub("", text.strip(), count=1) for text in _CLAUSE_END.split(without_addresses(request))]
    clause = max(clauses, key=lambda text: (bool(terms_in(text) & shared), bool(terms_in(text))))
    words = [word.strip("/`\"'…") for word in clause.split() if not any(map(str.isdigit, word))]
    places = [place for place, word in enumerate(words) if terms_in(word) & shared]
    if not places:
        return " ".join(words[:_TITLE_WORDS]).strip()
    start = 0 if places[0] <= _LEADING_WORDS else places[0]
    end = len(words) if len(words) <= _LEADING_WORDS and not request.startswith("/") else places[-1] + 1
    return " ".join(words[start:end][:_TITLE_WORDS]).strip()


def slug(text: str) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", folded(text).lower()) if word not in _ARTICLES]
    return "-".join(dict.fromkeys(words))[:_NAME_CHARS].strip("-")


def project_names(projects: list[str]) -> list[str]:
    """The commonest first."""
    names = Counter(project_name(project) for project in projects if project)
    return sorted(names, key=lambda name: (-names[name], name))


def description(title: str, requests: list[str], commands: list[str]) -> str:
    """An agent chooses a skill by this. Front matter may hold no angle brackets."""
    text = f"{title}, with {', '.join(commands)}." if commands else f"{title}."
    if requests:
        text += " Use when the user asks for something like " + " or ".join(f'"{one}"' for one in requests) + "."
    return re.sub("[<>]", "", text)[:_DESCRIPTION_CHARS]


def existing_command(workflow: Workflow) -> str:
    """A sentence, if most runs began with one slash command: the draft may then only improve on that."""
    openings = Counter(run.request.partition(" ")[0] for run in workflow.runs)
    opening, runs = openings.most_common(1)[0]
    is_usual = _SLASH_COMMAND.fullmatch(opening) and 2 * runs > len(workflow.runs)
    return f" Most runs began with {opening}, so compare the draft with that command." if is_usual else ""


def as_line(step: SkillStep) -> str:
    """A step on one line. What is not part of the command follows as a comment."""
    remarks = ([f"in {step.folder}"] if step.folder else []) + (["optional"] if step.optional else [])
    text = step.command or f"Edit {step.file}"
    return f"{text}  # {', '.join(remarks)}" if remarks else text
