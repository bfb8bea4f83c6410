"""The command and its guard, over plain HTTP."""

import signal
import socket
import subprocess
import sys

import psutil
import pytest

from agent_history_core.queries.forget.types import ForgetResult
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.web.app import VIEWS
from agent_history_mcp.web.assets import ASSETS
from support.machine import until
from support.web import Site

PATHS = [path.replace("{session_id:path}", "s1") for path in VIEWS] + ["/nowhere"]


@pytest.fixture
def site(machine):
    machine.claude("s1").turn("The kiln is too hot", "Lowered it.")
    return Site(machine)


def test_the_first_line_is_the_address_and_its_token_gives_a_strict_cookie(site):
    assert site.address.startswith("http://127.0.0.1:") and len(site.address.partition("token=")[2]) >= 40
    reply = site.request(site.with_token)
    assert reply.status == 200 and site.address.partition("token=")[2] not in reply.text
    assert "HttpOnly" in reply.headers["Set-Cookie"] and "SameSite=Strict" in reply.headers["Set-Cookie"]
    assert "The kiln is too hot" in site.get("/session/s1").text


def test_nothing_is_served_without_this_runs_token(site, machine):
    other = Site(machine)
    name = site.cookie.partition("=")[0]
    for path in [*PATHS, ASSETS["script"].address]:
        refused = [
            site.request(path),
            site.request(f"{path}?token="),
            site.request(f"{path}?token=%C3%A9%FF"),
            site.request(path + other.with_token[1:]),
            site.request(path, Cookie=f"{name}={other.cookie.partition('=')[2]}"),
            site.get(path, Sec_Fetch_Site="same-site"),
        ]
        assert {(reply.status, "kiln" in reply.text, reply.headers["Set-Cookie"]) for reply in refused} == {
            (403, False, None)
        }


def test_only_its_own_names_are_answered(site):
    assert site.get("/", Host=f"localhost:{site.port}").status == 200
    for host in ("history.example", f"history.example:{site.port}", f"127.0.0.1.example:{site.port}", "127.0.0.1", ""):
        reply = site.get(site.with_token, Host=host)
        assert (reply.status, reply.headers["Set-Cookie"]) == (403, None)


def test_every_reply_has_the_policy_and_is_not_stored(site):
    for reply in [site.request("/"), *map(site.get, PATHS)]:
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none';") and "unsafe" not in policy and "*" not in policy
        assert (reply.headers["Cache-Control"], reply.headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert reply.status < 500


def test_it_only_reads(site, machine):
    def files():
        return {path: path.read_bytes() for path in machine.home.rglob("*.jsonl")}, machine.answers(["kiln"])

    before = files()
    for path in PATHS:
        assert site.get(f"{path}?q=kiln&error=kiln&verify=1&rebuild=1").status < 500
        assert {site.request(path, method, Cookie=site.cookie).status for method in ("POST", "PUT", "DELETE")} == {405}
    assert files() == before
    with pytest.raises(KeyError):
        Reader().ask(ForgetResult, session_id="s1")


def test_no_file_outside_its_own_is_served(site):
    for path in ("/static/../app.py", "/static/%2e%2e/app.py", "/static/..%2fapp.py", "/static//etc/passwd"):
        assert site.get(path).status == 404


def test_it_listens_on_loopback_alone_and_the_daemon_on_no_port(machine):
    machine.claude("s1").turn("The kiln is too hot", "Lowered it.")
    daemon = machine.daemon()
    site = Site(machine)
    assert "daemon (pid" in site.get("/status").text and "<mark>kiln</mark>" in site.get("/search?q=kiln").text

    def listening(process):
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        return [tuple(one.laddr) for member in family for one in member.net_connections() if one.status == "LISTEN"]

    assert (listening(site.process), listening(daemon)) == ([("127.0.0.1", site.port)], [])
    daemon.kill()
    daemon.wait()
    assert "<mark>kiln</mark>" in site.get("/search?q=kiln").text


def test_new_history_appears_and_forgotten_history_goes(site, machine):
    assert "kiln" in site.get("/sessions").text
    machine.claude("s2").turn("Glaze the jugs", "Done.")
    until(lambda: "Glaze the jugs" in site.get("/sessions").text)
    machine.cli("forget", "s1")
    assert "kiln" not in site.get("/sessions").text and site.get("/session/s1").status == 404


def test_a_port_in_use_or_out_of_range_is_named(machine):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = machine.cli("web", "--port", port, "--no-open", code=1)
    assert done.stdout == "" and f"port {port} is in use" in done.stderr
    assert Site(machine, "--port", port, "--no-open").port == int(port)
    assert "between 1 and 65535" in machine.cli("web", "--port", "70000", code=2).stderr


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_it_quietly_and_the_sample_leaves_nothing(machine, tmp_path, name):
    (temporary := tmp_path / "tmp").mkdir()
    previous = signal.signal(getattr(signal, name), lambda *_: None)  # a child inherits one that is ignored
    try:
        site = Site(machine, "--sample", "--no-open", env={"TMPDIR": str(temporary)})
    finally:
        signal.signal(getattr(signal, name), previous)
    assert "bakery" in site.get("/").text and list(temporary.iterdir())
    site.process.send_signal(getattr(signal, name))
    output, errors = site.process.communicate(timeout=60)
    assert (site.process.returncode, output, len(errors.splitlines())) == (0, "", 1)
    assert not list(temporary.iterdir()) and not machine.data.exists()


@pytest.mark.posix
def test_it_opens_the_browser_or_says_that_there_is_none(machine, tmp_path):
    stand_in, record = tmp_path / "browser", tmp_path / "opened"
    stand_in.write_text(f'#!/bin/sh\necho "$1" > "{record}"\n')
    stand_in.chmod(0o700)
    site = Site(machine, "--sample", env={"BROWSER": str(stand_in)})
    until(lambda: record.exists() and record.read_text() == site.address + "\n")
    if sys.platform == "linux":
        errors = Site(machine, "--sample").process.stderr
        assert "No browser could be opened" in errors.readline() + errors.readline()


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/session/nobody", 404, "No session has the id"),
        ("/session/s1?turn=9", 404, "has no turn 9"),
        ("/session/s1?turn=x", 400, "must be a whole number"),
        ("/session/s1?at=x", 400, "is not one that a search or a page gave"),
        ("/session/s1?agent=x", 404, "has no subagent run"),
        ("/search?q=kiln&since=soon", 400, 'value="soon"'),
        ("/search?q=kiln&source=nobody", 400, "nobody"),
        ("/search?q=%3F%3F", 200, "no letters or digits"),
        ("/search?q=zeppelin", 200, "No matches"),
        ("/search?q=" + "%C3%A9" * 150_000, 400, "100,000"),
        ("/fixes?error=" + "Traceback+line%0A" * 6000, 200, "No earlier occurrence"),
        ("/project?project=/nowhere", 200, "No indexed session belongs to the project"),
        ("/?since=2999-01-01", 200, "No session passes these filters"),
        ("/file", 400, "names no file"),
        ("/sessions?limit=0", 400, "imit"),
        ("/nowhere", 404, "no page at this address"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_or_empty_request_is_explained(site, path, status, said):
    reply = site.get(path)
    assert (reply.status, said in reply.text) == (status, True), reply.text[-1500:]


def test_with_no_history_every_page_says_so(machine):
    site = Site(machine)
    assert "No sessions yet" in site.get("/").text
    for path in ("/", "/recent", "/sessions", "/projects", "/lessons", "/skills", "/search?q=a", "/fixes?error=Oops"):
        reply = site.get(path)
        assert (reply.status, "No history found" in reply.text) == (200, True)


def test_broken_settings_are_named_until_they_are_mended(machine):
    machine.claude("s1").turn("The kiln is too hot", "Lowered it.")
    machine.configure("archive = ")
    site = Site(machine)
    assert (reply := site.get("/sessions")).status == 503 and "config.toml" in reply.text
    machine.configure("")
    until(lambda: "kiln" in site.get("/sessions").text)


def test_an_index_that_is_not_complete_says_how_far_it_is(machine):
    for number in range(3):
        machine.claude(f"s{number}").turn("The kiln is too hot", "Lowered it.")
    machine.daemon(
        "from agent_history_core.queries.common import access, types\n"
        "access._index_state = lambda *_: types.IndexState(True, True, 1, 3, 'the disk is full')"
    )
    page = " ".join(Site(machine).get("/").text.split())
    assert "still being read" in page and "1 of 3 files" in page and "the disk is full" in page


def test_the_other_commands_load_none_of_it(machine):
    machine.claude("s1").turn("The kiln is too hot", "Lowered it.")
    for arguments in (["search", "kiln"], ["show", "s1"], ["--help"], ["web", "--help"], ["hook"]):
        command = [sys.executable, "-X", "importtime", "-m", "agent_history_mcp.cli", *arguments]
        loaded = subprocess.run(command, env=machine.env, input="{}", capture_output=True, encoding="utf-8").stderr
        heavy = ("starlette", "uvicorn", "jinja2", "markdown_it", "pygments", "prompt_toolkit", "mcp.web", "picker")
        assert "agent_history_core" in loaded and [name for name in heavy if name in loaded] == []
