"""longest_prompt: a walk over the stored messages."""

from agent_history_core.queries.longest.types import LongestPrompt, LongestResult

from agent_history_core.caller import Caller
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import Scope
from agent_history_core.sources.events import Kind


def longest_prompt(history: History, request: LongestPrompt, caller: Caller) -> LongestResult:
    scope = Scope(history.snapshot, request, caller)
    messages = history.shown(history.snapshot.selected_blocks(scope.selection))
    prompts = [said.text for said in messages if said.kind is Kind.PROMPT and len(said.text) <= request.at_most]
    longest = max((prompt for prompt in prompts if request.containing in prompt), key=len, default="")
    return LongestResult(prompt=longest, notes=scope.notes)
