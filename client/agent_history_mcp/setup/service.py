"""The service that keeps the daemon running: a systemd user unit, a launchd agent or a Windows logon task."""

import getpass
import os
import plistlib
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from xml.sax.saxutils import escape

from agent_history_core import locations
from agent_history_core.system.processes import module_command
from agent_history_daemon import control
from agent_history_mcp.setup.steps import LeftToDo, Record, Step, attempt, run_all, spelled

_PACKAGE = Path(__file__).parent.parent


def _template(name: str) -> bytes:
    """From the wheel, or in a checkout from its `systemd` folder."""
    folder = _PACKAGE / "templates"
    return ((folder if folder.is_dir() else _PACKAGE.parent.parent / "systemd") / name).read_bytes()


def daemon_command(index: str, python: str = sys.executable) -> list[str]:
    custom = ["--index", index] if index != locations.default_index_path() else []
    return [*module_command("agent_history_mcp.cli", python), "daemon", "run", *custom]


class Manager(ABC):
    kind: str
    path: Path
    check: list[str]  # succeeds while the manager has the service
    start: list[list[str]]
    stop: list[list[str]]

    @abstractmethod
    def render(self, command: list[str]) -> bytes: ...


class Systemd(Manager):
    kind = "systemd user service"

    def __init__(self) -> None:
        unit, control = "agent-history.service", ["systemctl", "--user"]
        self.path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user", unit)
        self.check = [*control, "is-active", unit]
        self.start = [[*control, "daemon-reload"], [*control, "enable", "--now", unit]]
        self.stop = [[*control, "disable", "--now", unit]]

    def render(self, command: list[str]) -> bytes:
        words = [re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%").replace("\n", "\\n") for word in command]
        words[1:] = [word.replace("$", "$$") for word in words[1:]]  # variables are not expanded in the program's path
        line = "ExecStart=" + " ".join(f'"{word}"' for word in words)
        return os.fsencode(re.sub(r"(?m)^ExecStart=.*$", lambda _: line, _template(self.path.name).decode()))


class Launchd(Manager):
    kind = "launchd agent"

    def __init__(self, user: int) -> None:
        label = "local.agent-history"
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{label}.plist"
        self.check = ["launchctl", "print", f"gui/{user}/{label}"]
        self.start = [["launchctl", "bootstrap", f"gui/{user}", str(self.path)]]
        self.stop = [["launchctl", "bootout", f"gui/{user}/{label}"]]

    def render(self, command: list[str]) -> bytes:
        return plistlib.dumps({**plistlib.loads(_template(self.path.name)), "ProgramArguments": command})


class LogonTask(Manager):
    kind = "logon task"

    def __init__(self) -> None:
        self.path, task = Path(locations.data_home(), "agent-history-task.xml"), ["/TN", "agent-history"]
        self.check = ["schtasks", "/Query", *task]
        self.start = [["schtasks", "/Create", "/F", *task, "/XML", str(self.path)], ["schtasks", "/Run", *task]]
        self.stop = [["schtasks", "/Delete", "/F", *task]]

    def render(self, command: list[str]) -> bytes:
        values = {
            "Command": '"' + re.sub(r"(?i)python\.exe$", "pythonw.exe", command[0]) + '"',  # it opens no console
            "Arguments": subprocess.list2cmdline(command[1:]),
            "UserId": "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser()))),
        }
        text = _template(self.path.name).decode().replace('encoding="UTF-8"', 'encoding="UTF-16"')
        text = re.sub(
            r"<(Command|Arguments|UserId)>[^<]*", lambda found: f"<{found[1]}>{escape(values[found[1]])}", text
        )
        return text.encode("utf-16")


def manager() -> Manager:
    if sys.platform == "win32":
        return LogonTask()
    return Launchd(os.getuid()) if sys.platform == "darwin" else Systemd()


def state(service: Manager) -> str:
    if not service.path.exists():
        return "not installed"
    return f"{service.kind}, {'installed but not active' if attempt(service.check) else 'active'}"


def install(service: Manager, index: str, record: Record) -> list[Step]:
    wanted = service.render(daemon_command(index))
    current = service.path.is_file() and service.path.read_bytes() == wanted
    active = service.path.is_file() and not attempt(service.check)

    def run() -> None:
        if active:
            run_all(*service.stop)
        if not current:
            record.write(service.path, wanted)
        record.service = str(service.path)
        by_hand = control.stop(index)  # a daemon that was started by hand would keep the service from starting
        try:
            run_all(*service.start)
        except LeftToDo:
            if by_hand:
                control.start(index)
            raise

    verb = "Start" if current else "Install and start"
    return [] if current and active else [Step(f"{verb} the {service.kind} {service.path}", run)]


def remove(service: Manager, record: Record) -> list[Step]:
    path = Path(record.service or service.path)

    def run() -> None:
        active = not attempt(service.check)
        failures = [failure for command in service.stop if (failure := attempt(command))]
        path.unlink(missing_ok=True)
        record.service = ""
        if active and failures:
            raise LeftToDo(f"{failures[0]}. When you can, run:\n{spelled(service.stop[0])}")

    return [Step(f"Stop and remove the {service.kind} {path}", run)] if path.exists() else []
