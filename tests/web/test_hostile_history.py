"""In a real browser, history stays text."""

import json
from datetime import timedelta

import pytest

from support.transcripts import START
from support.web import Site

MARKUP = "\"'></textarea></title></pre><script>window.ran=1</script><img src=//a.example/i onerror=window.ran=1>"
MARKDOWN = f"""{MARKUP} {{{{ 7 * 191 }}}}

<iframe src="https://a.example/f"></iframe><meta http-equiv="refresh" content="0;url=https://a.example/r">
<style>@import "https://a.example/s";</style><form action="https://a.example/"><svg onload="window.ran=1">

## Links
[one](javascript:window.ran=1) [two](JaVa&#115;cript:window.ran=1) [three](data:text/html,x) <javascript:window.ran=1>
[four](//a.example/l) [five](/status) ![six](https://a.example/i.png) [seven][r] [eight](https://a.example/ 'x" id="y')

[r]: vbscript:x

```"><script>window.ran=1</script>
{MARKUP}
```

```html
{MARKUP}
```

| a | b |
|--:|:-:|
| {MARKUP} | \x1b[31mred\x1b]0;title\x07 \u202eright |
"""
ERROR = f"ValueError: the kiln cracked at {MARKUP}"
FOLDER, FILE = "/work/<img src=x onerror=window.ran=1>\"&'#?%", "<svg onload=window.ran=1>\"&'#?%.py"
OWN_LINKS = """[...document.querySelectorAll('a[href^="/"]')].map(link => link.getAttribute('href'))"""
FOREIGN = """() => [...document.querySelectorAll('body *')].filter(element =>
    element.matches('script, iframe, style, meta, object, embed, base, link, img:not(.name img), svg:not(.links svg)')
    || element.matches('form:not([action^="/"]), [style], #y, .prose a:not([href^="https://a.example/"])')
    || [...element.attributes].some(({name}) => name.startsWith('on'))
    || (element.matches('a') && !/^https?:/.test(element.href))
).map(element => element.outerHTML)"""


def write_history(machine):
    for number in range(3):
        start = START + timedelta(days=number)
        session = machine.claude(f"s{number}", cwd=FOLDER, branch=MARKUP, start=start)
        session.prompt(f"Mend the kiln {number}. {MARKDOWN}").title(f"Kiln {MARKUP}")
        session.run("pytest tests", f"Traceback (most recent call last):\n{ERROR}", 1)
        session.edit(FILE, "kiln = 1", f"kiln = 2  # {MARKUP}").run("pytest tests", "1 passed")
        session.subagent(f"a{number}").prompt(MARKDOWN).answer(MARKDOWN)
        session.call(MARKUP, {MARKUP: MARKUP}).result(MARKUP).run(f"echo {MARKUP}", MARKDOWN).answer(MARKDOWN)
        session.compact(MARKDOWN).prompt(f"Never use {MARKUP} in this project.").answer(MARKDOWN + "glaze " * 3000)
    odd = machine.claude("odd").turn("The kiln's id is odd", "So it is.")
    odd.path.write_text(odd.path.read_text().replace('"odd"', json.dumps(f"a/b?c#{MARKUP}"[:90])))


@pytest.mark.parametrize("without_policy", [False, True], ids=["with the policy", "by escaping alone"])
def test_nothing_runs_or_loads_on_any_page_that_can_be_reached(machine, visit, without_policy):
    write_history(machine)
    tab = visit(Site(machine), bypass_csp=without_policy)
    waiting = ["/", "/search?q=kiln", f"/search?q={MARKUP}", f"/fixes?error={ERROR}", f"/session/{MARKUP}"]
    waiting += [f"/session/s0?at=d1&mark={MARKUP} (", f"/?project={MARKUP}&branch={MARKUP}", "/outline/s0"]
    waiting += ["/changes/s0?at=d1.1.0.2.0.0"]
    links, kinds_followed, shown = set(), set(), set()
    while waiting:
        page = tab.open(path := waiting.pop(0))
        assert (page.evaluate("window.ran"), page.evaluate(FOREIGN)) == (None, []), path
        text = page.locator("body").text_content()
        assert "1337" not in text and "nternal error" not in text, path
        if "<script>window.ran=1</script>" in text:
            shown.add(view_of(path))
        for link in page.evaluate(OWN_LINKS):
            links.add(link)
            if (kind := (view_of(link), "agent=" in link, "at=" in link)) not in kinds_followed:
                kinds_followed.add(kind)
                waiting.append(link)
    assert [link for link in links if tab.site.get(link).status != 200] == []
    views = {
        "",
        "search",
        "fixes",
        "session",
        "outline",
        "message",
        "handoff",
        "project",
        "file",
        "changes",
        "recent",
        "sessions",
    }
    assert views <= shown


def view_of(path):
    return path.partition("?")[0].split("/")[1]
