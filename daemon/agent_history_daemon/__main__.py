"""`python -m agent_history_daemon` is `agent-history daemon run`."""

import sys

from agent_history_core import locations
from agent_history_core.errors import HistoryError
from agent_history_daemon.lifecycle import run

try:
    run(locations.index_path())
except HistoryError as error:
    sys.exit(str(error))
