"""A request as text, so that the agent's proposal is never taken for the person's words."""

from agent_history_core.queries.common.style import Style


def request_fields(style: Style, request: str, go_ahead: str, proposed: bool) -> list[str]:
    if proposed:
        return style.field("Request", f'the agent said "{request}", and the user gave the go-ahead "{go_ahead}"')
    return style.field("Request", f"{request} (then: {go_ahead})" if go_ahead else request)
