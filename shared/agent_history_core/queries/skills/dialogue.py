"""What the person and the agent said to each other in the course of a run."""

from typing import NamedTuple

from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead, only_goes_on
from agent_history_core.extract.proposals import asks_leave
from agent_history_core.queries.skills.request_words import is_follow_up, request_in
from agent_history_core.sources.events import Kind, Message

_WORK = (Kind.COMMAND, Kind.EDIT, Kind.TOOL)


class Dialogue(NamedTuple):
    """How it stood at one point."""

    request: str  # that opened the run
    prompts: int = 0  # since then
    go_aheads: int = 0  # those of the prompts for which the agent had waited
    question: str = ""  # the answer to which the latest of these replied
    remarks: tuple[str, ...] = ()  # what the person said besides yes
    remark: str = ""  # the latest prompt, if it is one of these
    answer: str = ""  # the agent's last words, unless it has worked since

    def after(self, message: Message, has_begun: bool) -> "Dialogue":
        if message.kind is Kind.ANSWER:
            return self._replace(answer=message.text)
        if message.kind in _WORK:
            return self._replace(answer="")
        if message.kind is Kind.PROMPT and (has_begun or self.answer):
            return self._after_prompt(message.text)
        return self

    def _after_prompt(self, prompt: str) -> "Dialogue":
        is_bare = is_go_ahead(prompt)
        has_waited = (is_bare and not only_goes_on(prompt)) or begins_with_assent(prompt) or asks_leave(self.answer)
        if is_follow_up(prompt) and not has_waited:  # it only resumes the work
            return self
        remark = "" if is_bare else request_in(prompt)
        return Dialogue(
            self.request,
            prompts=self.prompts + 1,
            go_aheads=self.go_aheads + has_waited,
            question=self.answer if has_waited else self.question,
            remarks=(*self.remarks, remark) if remark else self.remarks,
            remark=remark,
        )
