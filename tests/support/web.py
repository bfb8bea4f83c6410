"""`agent-history web` as a child process, asked over plain HTTP or through a real browser."""

import http.client
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from support.machine import CLI

BROWSER_VARIABLE = "AGENT_HISTORY_TEST_BROWSER"  # a browser's path. If it is set, no test is skipped for want of one
NO_BROWSER = f"no Chromium or Chrome is on PATH, and {BROWSER_VARIABLE} names none"
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
_FLAGS += ["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def browser_path():
    return os.environ.get(BROWSER_VARIABLE) or next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium(home):
    from playwright.sync_api import sync_playwright

    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP") if name in os.environ}
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=browser_path(), args=_FLAGS, env=env | {"HOME": str(home)}
        )
        with closing(launched) as browser:
            yield browser


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Site:
    def __init__(self, machine, *arguments, env=None):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.process = machine.spawn([*CLI, "web", *(arguments or ["--no-open"])], env, **pipes)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.origin, self.port, self.with_token = f"http://{parts.netloc}", parts.port, f"/?{parts.query}"
        self.cookie = self.request(f"/nowhere?{parts.query}").headers["Set-Cookie"].partition(";")[0]

    def request(self, path, method="GET", **headers):
        """With no token and no cookie, unless they are given."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())

    def get(self, path, **headers):
        return self.request(path, Cookie=self.cookie, **headers)


class Tab:
    """A browser's page that has been given the token. It keeps all that should never happen."""

    def __init__(self, browser, site, **options):
        self.site, self.faults, self.requests = site, [], []
        options = {"permissions": ["clipboard-read", "clipboard-write"], "reduced_motion": "reduce", **options}
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(60_000)
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and self.faults.append(line.text))
        page.goto(site.address)

    def open(self, path):
        self.page.goto(self.site.origin + path)
        return self.settled()

    def settled(self):
        """The page, once each part that is loading or in view has been replaced."""
        pending = """() => [...document.querySelectorAll('a.part:not(.failed)')].some(link => {
            const box = link.getBoundingClientRect(), frame = link.closest('[data-scrolls]')?.getBoundingClientRect();
            const isWithin = (top, bottom) => box.bottom > top && box.top < bottom;
            const isShown = link.checkVisibility() && (!frame || isWithin(frame.top, frame.bottom));
            return link.ariaBusy || (isShown && isWithin(0, innerHeight));
        })"""
        self.page.wait_for_load_state()
        for _ in range(3000):
            if not self.page.evaluate(pending):
                return self.page
            self.page.wait_for_timeout(20)
        raise AssertionError("a part never loaded")

    def follow(self, link):
        with self.page.expect_navigation():
            link.click()
        return self.settled()

    def copied(self, button):
        self.page.evaluate("document.getElementById('announcement').textContent = ''")
        button.click()
        self.page.locator("#announcement", has_text="Copied").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()").replace("\r\n", "\n")

    def assert_harmless(self):
        assert self.faults == []
        assert [address for address in self.requests if not address.startswith(self.site.origin + "/")] == []
