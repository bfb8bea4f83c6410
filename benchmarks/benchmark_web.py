"""How long each web page takes: at the server, and in Chromium until it is painted and until its parts have come."""

import json
import random
import time
from urllib.parse import quote, urlencode

from harness import Machine, arguments, each, report, scratch, spread, workload

from support import web

SEED, SAMPLED, LONG_TURNS = 14, 40, 20_000
LIMIT_SECONDS = 0.2
# Notes when the last part was put in, and when the page was first painted with its content all there.
WATCH = """
    window.times = {part: 0};
    document.addEventListener("partloaded", () => requestAnimationFrame(() => times.part = performance.now()));
    const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));
    addEventListener("DOMContentLoaded", () => afterPaint(() => times.page = performance.now()));
"""


def pages(machine: Machine, queries: list[str]) -> dict[str, list[str]]:
    """Each kind of page, with addresses drawn from the history."""
    chance = random.Random(SEED)

    def some(items: list[str]) -> list[str]:
        return chance.sample(items, min(SAMPLED, len(items)))

    sessions = [session["session_id"] for session in machine.ask("list", limit=10_000)["results"]]
    projects = [project["project"] for project in machine.ask("projects", limit=10_000)["results"]]
    overviews = [machine.ask("overview", project=project) for project in projects]
    errors = [error["error"] for overview in overviews for error in overview["graph"]["errors"]]
    files = [file["path"] for overview in overviews for file in overview["files"][:3]]
    queries = some(queries)
    hits = [hit for query in queries for hit in machine.search(query, limit=1)["results"]]
    return {
        "home": ["/"] * 10,
        "search": [f"/search?{urlencode({'q': query})}" for query in queries],
        "session": [f"/session/{quote(session)}" for session in some(sessions)],
        "session, at a hit": [f"/session/{quote(hit['session_id'])}?at={quote(hit['cursor'])}" for hit in hits],
        "project": [f"/project?{urlencode({'project': project})}" for project in projects],
        "file": [f"/file?{urlencode({'path': path})}" for path in some(files)],
        "fixes": [f"/fixes?{urlencode({'error': error})}" for error in some(errors)],
        "status": ["/status"] * 10,
        "recent work": ["/recent"] * 5,
        "lessons": [f"/lessons?{urlencode({'project': project})}" for project in projects],
        "all lessons, skills": ["/lessons", "/skills"] * 2,
    }


def in_browser(tab: web.Tab, path: str) -> tuple[float, float]:
    tab.page.goto(tab.site.origin + path)
    time.sleep(0.3)  # asking the page whether it is done would take a core from it
    tab.settled().wait_for_timeout(50)
    times = json.loads(tab.page.evaluate("JSON.stringify(times)"))
    return times["page"] / 1000, max(times.values()) / 1000


def summary(seconds: list[float]) -> str:
    over = sum(one > LIMIT_SECONDS for one in seconds)
    return f"{spread(seconds)}, most {max(seconds) * 1000:.0f} ms; {over} of {len(seconds)} over 200 ms"


def measure(machine: Machine, kinds: dict[str, list[str]], mode: str) -> None:
    site = web.Site(machine)
    with web.chromium(machine.home) as browser:
        tab = web.Tab(browser, site)
        tab.context.add_init_script(WATCH)
        time.sleep(3)
        for kind, paths in kinds.items():
            if not paths:
                continue
            painted, complete = zip(*(in_browser(tab, path) for path in paths), strict=True)
            served, replies = each(site.get, paths)
            assert {reply.status for reply in replies} == {200}
            for stage, seconds in (("served", served), ("painted", painted), ("with its parts", complete)):
                report(f"{mode}: {kind}, {stage}", summary(list(seconds)))
    site.process.terminate()


def long_session() -> None:
    with scratch() as machine:
        session = machine.claude("long")
        for number in range(LONG_TURNS):
            session.prompt(f"Do step {number}").run(f"make step-{number}", "ok").answer(f"Step **{number}** is done.")
        machine.cli("refresh")
        paths = [f"/session/long?turn={turn}" for turn in range(1, LONG_TURNS, LONG_TURNS // 10)]
        measure(machine, {f"{LONG_TURNS:,} turns": paths}, "inline")


def main() -> None:
    given = arguments(__doc__).parse_args()
    if not web.browser_path():
        raise SystemExit(web.NO_BROWSER)
    with workload(given) as (history, queries), scratch(history) as machine:
        machine.cli("refresh")
        kinds = pages(machine, [query["query"] for query in queries])
        measure(machine, kinds, "inline")
        machine.daemon()
        measure(machine, kinds, "daemon")
    long_session()


if __name__ == "__main__":
    main()
