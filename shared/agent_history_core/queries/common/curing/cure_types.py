"""The words for what came of a failure. They stand apart, so that a result's type does not import the logic."""

from typing import Literal

Outcome = Literal["cured", "changed", "unresolved"]
CureKind = Literal["edit", "command", "changed_command", "outside_sandbox", "retry"]
