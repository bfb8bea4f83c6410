"""Make the README's pictures from the sample history. It needs the `test` extra, Chromium and a POSIX terminal."""

import html
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support import web  # noqa: E402
from support.machine import CLI, Machine  # noqa: E402
from support.terminal import Terminal  # noqa: E402

SESSION = "/session/5e8b0ded?turn=4"
QUERY = "why did we choose sqlite"
COLOURS = {"cyan": "#6fcdd6", "brown": "#e8c468", "green": "#7bd68f", "red": "#ff968d", "brightblack": "#9ba4ad"}
INK, PAPER = "#e2e5e8", "#15181b"


def picker_as_html(machine: Machine) -> str:
    with closing(Terminal([*CLI, "--sample", "pick", QUERY], machine.env, machine.home, 100, 24)) as terminal:
        terminal.shows("Turn ").until(lambda: not terminal.screen.cursor.hidden)
        cells, columns = [cell_as_html(cell) for cell in terminal.cells()], terminal.screen.columns
    lines = "\n".join("".join(cells[start : start + columns]) for start in range(0, len(cells), columns))
    return f'<pre style="width: max-content; padding: 16px; font: 14px/1.25 monospace; background: {PAPER}">{lines}'


def cell_as_html(cell) -> str:
    ink, paper = COLOURS.get(cell.fg, INK), PAPER
    if cell.reverse:
        ink, paper = paper, ink
    style = f"color: {ink}; background: {paper}; font-weight: {700 if cell.bold else 400}"
    return f'<span style="{style}">{html.escape(cell.data)}</span>'


def main() -> None:
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as machine, web.chromium(home) as browser:
        site = web.Site(machine, "--sample", "--no-open")
        tab = web.Tab(browser, site, viewport={"width": 1200, "height": 800}, color_scheme="light")
        tab.open(SESSION).screenshot(path=ROOT / "docs" / "web.png")
        site.process.terminate()
        site.process.wait()
        page = browser.new_page()
        page.set_content(picker_as_html(machine))
        page.locator("pre").screenshot(path=ROOT / "docs" / "picker.png")


if __name__ == "__main__":
    main()
