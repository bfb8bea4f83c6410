"""Why is this file as it is?"""

from agent_history_core.declaration import Declaration
from agent_history_core.released import moved_names

DECLARATION = Declaration(
    command="file",
    tool="file_history",
    description="List the sessions that changed a file, folder or line, when, and for what request.",
    examples=("file src/cache.py", "file src/", "file src/cache.py:40-60"),
    request="FileHistory",
    result="FileResult",
    logic="file_history",
    hint="Why a file is as it is: file_history.",
    position=40,
)
__getattr__ = moved_names(__name__)
