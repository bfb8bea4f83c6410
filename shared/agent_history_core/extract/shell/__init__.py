"""Reading a command line of a POSIX shell, PowerShell or cmd: its steps, and whether they only look around."""

from agent_history_core.extract.shell.cmdlets import is_a_cmdlet
from agent_history_core.extract.shell.names import INSTALLS, without_target
from agent_history_core.extract.shell.reading import only_looks, steps
from agent_history_core.extract.shell.step import Step, word_set

__all__ = ["INSTALLS", "Step", "is_a_cmdlet", "only_looks", "steps", "without_target", "word_set"]
