"""The request and the result of `longest`."""

from typing import Annotated

from msgspec import Meta

from agent_history_core.queries.common.types import Filtered, Result


class LongestPrompt(Filtered, kw_only=True):
    """Asks for the longest prompt that passes the filters."""

    at_most: Annotated[int, Meta(ge=1, description="Skip prompts with more characters")] = 1000
    containing: str = ""


class LongestResult(Result, kw_only=True):
    """The prompt, if there is any."""

    prompt: str = ""
