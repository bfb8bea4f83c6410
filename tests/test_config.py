"""The settings file."""

import pytest

from agent_history_core import config
from agent_history_core.errors import ConfigError
from agent_history_core.sources.hooks import Occasion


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
        ("\nrecall = 'off'", "line 2: `recall` must be true, false, or a table"),
        ("[recall]\nstart = true\nprompt = 0", "line 3: `prompt` must be true or false"),
        ("[recall]\nenabled = false\nprompts = false", r"line 3: `prompts` is not a setting under \[recall\]"),
        ("archive = true\n[recall]\narchive = true", r"line 3: `archive` .*move it above \[recall\]"),
        ("version = 1\nprompt = false", r"line 2: `prompt` .*move it under \[recall\]"),
    ],
)
def test_a_mistake_in_the_settings_names_its_key_and_line(machine, text, message):
    machine.configure(text)
    with pytest.raises(ConfigError, match=message):
        config.load(str(machine.data / "config.toml"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", set(Occasion)),
        ("recall = true", set(Occasion)),
        ("[recall]", set(Occasion)),
        ("recall = false", set()),
        ("[recall]\nenabled = false\nstart = true", set()),
        ("[recall]\nprompt = false\nstart = false\nfailure = true", {Occasion.COMPACTION, Occasion.FAILURE}),
    ],
)
def test_recall_can_be_switched_off_as_a_whole_or_for_an_occasion(machine, text, expected):
    machine.configure(text)
    assert config.load(str(machine.data / "config.toml")).recall == expected
