"""The launchd agent, against a stand-in that keeps a job loaded after it exits, and is slow to unload one."""

import sys

import pytest

from agent_history_mcp.setup import service
from agent_history_mcp.setup.steps import LeftToDo, Record

pytestmark = pytest.mark.posix
LAUNCHCTL = """
import pathlib, shutil, sys
loaded, running, refusals = (pathlib.Path.home() / name for name in ("loaded", "running", "refusals"))
verb = sys.argv[1]
if verb == "bootstrap":
    if refusals.exists() and (left := refusals.read_text().splitlines()):
        refusals.write_text("\\n".join(left[1:]))
        sys.exit(f"Bootstrap failed: {left[0]}")
    if loaded.exists():
        sys.exit("Bootstrap failed: 17: File exists")
    shutil.copy(sys.argv[3], loaded)
elif not loaded.exists():
    sys.exit("Could not find service")
elif verb == "print":
    print("job = {\\n\\tstate =", "running" if running.exists() else "not running", "\\n\\t\\tstate = active\\n}")
elif verb == "kickstart":
    running.touch()
elif verb == "bootout":
    loaded.unlink()
    running.unlink(missing_ok=True)
    refusals.write_text("5: Input/output error\\n37: Operation already in progress")
"""


@pytest.fixture
def launchd(machine, monkeypatch):
    machine.bin.mkdir()
    (machine.bin / "launchctl").write_text(f"#!{sys.executable}{LAUNCHCTL}")
    (machine.bin / "launchctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(machine.bin))
    return service.Launchd(501)


def install(launchd, machine):
    steps = service.install(launchd, str(machine.index), Record())
    for step in steps:
        step.run()
    return steps


@pytest.mark.parametrize("change", ["exited", "another file", "no file"])
def test_setup_leaves_the_current_job_running(machine, launchd, change):
    assert install(launchd, machine) and not install(launchd, machine)
    wanted = launchd.path.read_bytes()
    if change == "exited":
        (machine.home / "running").unlink()
        assert service.state(launchd, str(machine.index)) == "launchd agent, installed but not active"
    elif change == "another file":
        for path in (launchd.path, machine.home / "loaded"):
            path.write_bytes(launchd.render(["/gone/python"]))
    else:
        launchd.path.unlink()
    assert install(launchd, machine)
    assert service.state(launchd, str(machine.index)) == "launchd agent, active"
    assert (machine.home / "loaded").read_bytes() == wanted


def test_a_refusal_that_will_not_pass_is_left_to_do(machine, launchd):
    (machine.home / "refusals").write_text("125: Domain does not support specified action")
    with pytest.raises(LeftToDo, match="launchctl bootstrap gui/501"):
        install(launchd, machine)


def test_uninstall_unloads_a_job_that_has_exited(machine, launchd):
    install(launchd, machine)
    (machine.home / "running").unlink()
    service.remove(launchd, Record())[0].run()
    assert not (machine.home / "loaded").exists() and not launchd.path.exists()
