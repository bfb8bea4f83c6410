"""The operations' own wording, for a page. What a result does or does not prove is put into words in one place only."""

from agent_history_core.queries.common.style import Style


class Fact(str):
    """A text with its label and its colour. A line of a diff has no label. Templates escape it like any text."""

    label: str
    look: str

    def __new__(cls, text: str, label: str, look: str) -> "Fact":
        fact = super().__new__(cls, text)
        fact.label, fact.look = label, look
        return fact


class FactStyle(Style):
    """A style that lays nothing out, and keeps each label apart from its text."""

    def field(self, label: str, text: str, matches: list[str] | None = None, look: str = "") -> list[str]:
        return [Fact(text, label, look)] if text else []

    def lines(self, text: str, indent: str = "", look: str = "") -> list[str]:
        return [Fact(text, "", look)]

    def joined(self, items: list[str], separator: str = " ; ") -> str:
        return (separator if separator == ", " else "\n").join(items)
