"""The service that keeps the daemon running: a systemd user unit, a launchd agent or a Windows logon task."""

import getpass
import os
import plistlib
import re
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from xml.sax.saxutils import escape

from agent_history_core import locations
from agent_history_core.system import timeouts
from agent_history_core.system.processes import module_command
from agent_history_daemon import control
from agent_history_mcp.setup.steps import LeftToDo, Record, Step, attempt, run_all, spelled

_PACKAGE = Path(__file__).parent.parent


def _template(name: str) -> bytes:
    """From the wheel, or in a checkout from its `systemd` folder."""
    folder = _PACKAGE / "templates"
    if not folder.is_dir():
        folder = _PACKAGE.parent.parent / "systemd"
    return (folder / name).read_bytes()


def daemon_command(index: str, python: str = sys.executable) -> list[str]:
    custom = ["--index", index] if index != locations.default_index_path() else []
    return [*module_command("agent_history_mcp.cli", python), "daemon", "run", *custom]


class Manager(ABC):
    """One system's service manager: where the service's file lies, what it holds, and the commands that control it."""

    kind: str
    path: Path
    check: list[str]  # succeeds while the manager has the service
    start: list[list[str]]
    stop: list[list[str]]
    after_a_stop = ""  # what to tell whoever stops the daemon, if the manager will start it again

    @abstractmethod
    def render(self, command: list[str]) -> bytes:
        """The content of the file for a service that runs this command."""

    def is_loaded(self) -> bool:
        """Whether the manager has the service, and must let go of it before it takes a new file."""
        return self.path.is_file() and not attempt(self.check).failure

    def is_active(self, index: str) -> bool:
        """Whether its daemon runs."""
        return self.is_loaded()

    def load(self) -> None:
        """Hand the file to the manager, and start the service. Raises LeftToDo."""
        run_all(*self.start)

    def unload(self) -> None:
        run_all(*self.stop)


class Systemd(Manager):
    """Linux: a unit of the user's own systemd."""

    kind = "systemd user service"

    def __init__(self) -> None:
        unit = "agent-history.service"
        systemctl = ["systemctl", "--user"]
        self.path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user", unit)
        self.check = [*systemctl, "is-active", unit]
        self.start = [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", unit]]
        self.stop = [[*systemctl, "disable", "--now", unit]]

    def render(self, command: list[str]) -> bytes:
        program, *arguments = [_systemd_quoted(word) for word in command]
        arguments = [word.replace("$", "$$") for word in arguments]  # variables are not expanded in the program's path
        line = "ExecStart=" + " ".join([program, *arguments])
        template = _template(self.path.name).decode()
        return os.fsencode(re.sub(r"(?m)^ExecStart=.*$", lambda _: line, template))


def _systemd_quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return f'"{escaped}"'


class Launchd(Manager):
    """macOS: an agent in the user's login session."""

    kind = "launchd agent"
    _RUNNING = re.compile(r"(?m)^\s*state = running\s*$")
    _STILL_UNLOADING = re.compile(r"failed: (5|37):")

    def __init__(self, user: int) -> None:
        label = "local.agent-history"
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{label}.plist"
        self.check = ["launchctl", "print", f"gui/{user}/{label}"]
        self.start = [["launchctl", "bootstrap", f"gui/{user}", str(self.path)]]
        self.stop = [["launchctl", "bootout", f"gui/{user}/{label}"]]
        self._kickstart = ["launchctl", "kickstart", f"gui/{user}/{label}"]

    def is_loaded(self) -> bool:
        return not attempt(self.check).failure  # a job outlives both its process and its file

    def is_active(self, index: str) -> bool:
        return bool(self._RUNNING.search(attempt(self.check).output))

    def load(self) -> None:
        """launchd refuses a job for some seconds after it was unloaded, and may load one without starting it."""
        deadline = time.monotonic() + timeouts.DAEMON_STOP * 2
        while True:
            try:
                super().load()
                break
            except LeftToDo as error:
                if not self._STILL_UNLOADING.search(str(error)) or time.monotonic() > deadline:
                    raise
            time.sleep(0.5)
        attempt(self._kickstart)

    def unload(self) -> None:
        attempt(self.stop[0])  # it also fails while the job is still ending; `load` shows whether it has gone

    def render(self, command: list[str]) -> bytes:
        return plistlib.dumps({**plistlib.loads(_template(self.path.name)), "ProgramArguments": command})


class LogonTask(Manager):
    """Windows: a scheduled task that starts when the user logs on, and every few minutes while it is not running."""

    kind = "logon task"
    after_a_stop = (
        "The logon task starts it again within 5 minutes. To keep it off: schtasks /Change /TN agent-history /DISABLE"
    )

    def __init__(self) -> None:
        task = ["/TN", "agent-history"]
        self.path = Path(locations.data_home(), "agent-history-task.xml")
        self.check = ["schtasks", "/Query", *task]
        self.start = [["schtasks", "/Create", "/F", *task, "/XML", str(self.path)], ["schtasks", "/Run", *task]]
        self.stop = [["schtasks", "/Delete", "/F", *task]]

    def is_active(self, index: str) -> bool:
        return self.is_loaded() and control.is_running(index)  # schtasks gives a task's state in the user's language

    def render(self, command: list[str]) -> bytes:
        program, *arguments = command
        program = re.sub(r"(?i)python\.exe$", "pythonw.exe", program)  # it opens no console
        values = {
            "Command": f'"{program}"',
            "Arguments": subprocess.list2cmdline(arguments),
            "UserId": "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser()))),
        }
        text = _template(self.path.name).decode().replace('encoding="UTF-8"', 'encoding="UTF-16"')
        # Replace the text of each of those elements.
        text = re.sub(
            r"<(Command|Arguments|UserId)>[^<]*", lambda found: f"<{found[1]}>{escape(values[found[1]])}", text
        )
        return text.encode("utf-16")


def manager() -> Manager:
    if sys.platform == "win32":
        return LogonTask()
    return Launchd(os.getuid()) if sys.platform == "darwin" else Systemd()


def state(service: Manager, index: str) -> str:
    if not service.path.exists():
        return "not installed"
    activity = "active" if service.is_active(index) else "installed but not active"
    return f"{service.kind}, {activity}"


def install(service: Manager, index: str, record: Record) -> list[Step]:
    wanted = service.render(daemon_command(index))
    current = service.path.is_file() and service.path.read_bytes() == wanted
    if current and service.is_active(index):
        return []

    def run() -> None:
        if service.is_loaded():
            service.unload()
        if not current:
            record.write(service.path, wanted)
        record.service = str(service.path)
        by_hand = control.stop(index)  # a daemon that was started by hand would keep the service from starting
        try:
            service.load()
        except LeftToDo:
            if by_hand:
                control.start(index)
            raise

    verb = "Start" if current else "Install and start"
    return [Step(f"{verb} the {service.kind} {service.path}", run)]


def remove(service: Manager, record: Record) -> list[Step]:
    path = Path(record.service or service.path)

    def run() -> None:
        loaded = not attempt(service.check).failure
        outcomes = [attempt(command).failure for command in service.stop]
        failures = [failure for failure in outcomes if failure]
        path.unlink(missing_ok=True)
        record.service = ""
        if loaded and failures:
            raise LeftToDo(f"{failures[0]}. When you can, run:\n{spelled(service.stop[0])}")

    return [Step(f"Stop and remove the {service.kind} {path}", run)] if path.exists() else []
