"""Finding, in an agent's answer, what it proposes to do next."""

from agent_history_core.extract.text import gist


def has_offer(answer: str) -> bool:
    return answer.rstrip().endswith("?")


def proposal_in(answer: str, options: list[str], limit: int) -> str:
    return gist("\n".join(answer.strip().split("\n\n")[-2:]), limit)
