"""The settings file."""

import pytest

from agent_history_core import config
from agent_history_core.errors import ConfigError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_load(machine, encoding):
    other = machine.home / "syncé"
    machine.claude_home, own = other, machine.claude_home
    machine.claude("synced").turn("fjord")
    machine.claude_home = own
    machine.configure("archive = true\r\n\r\n[roots]\r\nclaude = ['~/syncé/projects']\r\n".encode(encoding))
    assert machine.found("fjord") == ["synced"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("archive = true\nexlude = []", "line 2: `exlude` is not a setting"),
        ("# archive = true\n\narchive = 'yes'", "line 3: `archive` must be true or false"),
        ("exclude = [1]", "line 1: `exclude` must be a list"),
        ("\narchive = True", "line 2: `archive` is not valid TOML"),
        ('exclude = ["C:\\Users\\me"]', "line 1: `exclude` .*single quotes"),
        ("[roots]\nclaude = []\narchive = true", "line 3: `archive` .*move it above"),
        ("version = 2", "line 1: `version` must be 1"),
    ],
)
def test_a_mistake_in_the_settings_names_its_key_and_line(machine, text, message):
    machine.configure(text)
    with pytest.raises(ConfigError, match=message):
        config.load(str(machine.data / "config.toml"))
