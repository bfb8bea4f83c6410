"""The names of files in a text."""

import pytest

from agent_history_core.extract.file_names import file_names


@pytest.mark.parametrize(
    "name",
    ["requirements.txt", "requirements-dev.txt", "results.py", "resolver.go", "response.py", "resources.json", "io.h"],
)
def test_a_bare_name_is_a_path_however_it_begins(name):
    assert file_names(f"Look at {name}, then at main.c.", 5) == [name, "main.c"]


@pytest.mark.parametrize("code", ["res.json", "req.body.json", "await response.json()", "self.lock", "a.c", "Node.js"])
def test_code_and_products_are_no_paths(code):
    assert file_names(f"It uses {code} there.", 5) == []


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (r"see src\billing\tax.py", "src/billing/tax.py"),
        (r'File "D:\code\till\tax.py", line 3', "D:/code/till/tax.py"),
        (r'{"path": "D:\\code\\tax.py"}', "D:/code/tax.py"),
        ("at D:/code/tax.py:3", "D:/code/tax.py"),
        (r"run .\tools\pack.ps1", "./tools/pack.ps1"),
        ("host:/srv/tax.py", "/srv/tax.py"),
    ],
)
def test_a_windows_path_keeps_its_folders(text, path):
    assert file_names(text, 5) == [path]


def test_an_escaped_dot_or_an_address_names_no_file():
    assert file_names(r"grep 'tax\.py' https://example.org/tax.py", 5) == []
