"""A copy of the product that a test may change, and that the machine's processes run in place of the checkout."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("shared/agent_history_core", "daemon/agent_history_daemon", "client/agent_history_mcp")


def install(machine, tree=ROOT):
    """Over what is there, as an upgrade does. Returns the core's folder."""
    site = machine.home.with_name("site")
    shutil.rmtree(site, ignore_errors=True)
    for package in PACKAGES:
        shutil.copytree(tree / package, site / Path(package).name)
    machine.env["PYTHONPATH"] = str(site)
    return site / "agent_history_core"
