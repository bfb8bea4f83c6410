import os

import pytest
from hypothesis import HealthCheck, settings

from agent_history_core import locations
from agent_history_core.sources import SPECS
from support.decoys import failing_decoys, tidy_decoys  # noqa: F401  # fixtures
from support.machine import Machine
from support.stand_ins import tools  # noqa: F401  # a fixture
from support.web import NO_BROWSER

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Every test gets a scratch HOME, so none can reach the real one."""
    scratch = Machine(tmp_path / "home")
    of_agents = [variable.name for spec in SPECS.values() for variable in spec.variables]
    for name in (locations.INDEX_VARIABLE, "XDG_CONFIG_HOME", *of_agents):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scratch.home))
    yield scratch
    scratch.close()


def pytest_configure(config):
    config.addinivalue_line("markers", "posix: needs signals, FIFOs, symlinks or file modes")


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("POSIX only")


def pytest_terminal_summary(terminalreporter):
    skipped = [report for report in terminalreporter.stats.get("skipped", ()) if NO_BROWSER in str(report.longrepr)]
    if skipped:
        terminalreporter.write_line(f"{len(skipped)} tests of the web pages were skipped: {NO_BROWSER}.", yellow=True)
