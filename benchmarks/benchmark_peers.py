"""This product beside mnemo-search and agentsview, in one run, each with a scratch HOME.

Install them in a virtual environment of their own, and run this with no network but loopback.
"""

import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness import BIN, Machine, Query, accuracy, arguments, each, report, scratch, timed, transcripts, workload

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CLI_QUERIES = 40


class Product(NamedTuple):
    program: str
    index: list[str]
    data: str  # a pattern for its index's files, below HOME
    daemon: bool
    mcp: list[str]
    tool: str
    search: list[str]


PRODUCTS = {
    "agent-history": Product(
        "agent-history", ["refresh"], ".agent-history-mcp/*.sqlite*", True, [], "search_history", ["search"]
    ),
    "mnemo-search": Product("mnemo", ["index"], ".mnemo/index.db*", False, ["mcp"], "search_sessions", ["search"]),
    "agentsview": Product(
        "agentsview", ["sync"], ".agentsview/*.db*", True, ["mcp"], "search_sessions", ["session", "search", "--fts"]
    ),
}


def run(machine: Machine, *command: str) -> None:
    subprocess.run(
        command, env=machine.env, cwd=machine.home, stdin=subprocess.DEVNULL, capture_output=True, timeout=600
    )


@contextmanager
def home_with(history: Path, program: str, product: Product) -> Iterator[Machine]:
    with scratch() as machine:
        machine.env["DO_NOT_TRACK"] = "1"
        for source in ("claude", "codex"):
            shutil.copytree(history / source, machine.home / f".{source}")
        try:
            yield machine
        finally:
            if product.daemon:
                run(machine, program, "daemon", "stop")


def sessions_in(text: str) -> list[str]:
    """The sessions that a reply names, in order: by their JSON field if there is one."""
    named = re.findall(r'"session_?[iI]d": ?"([^"]+)"', text) or re.findall(
        r"^(?:\d+\. )?(\S+) turn \d", text, re.MULTILINE
    )
    return list(dict.fromkeys(_ID.findall(" ".join(named) or text)))


def measure(history: Path, queries: list[Query], program: str, product: Product) -> dict[str, float]:
    texts = [query["query"] for query in queries]
    with home_with(history, program, product) as machine:

        def cli_median() -> float:
            sample = texts[:: max(1, len(texts) // _CLI_QUERIES)]
            return (
                statistics.median(each(lambda text: run(machine, program, *product.search, "--", text), sample)[0])
                * 1000
            )

        build, _ = timed(lambda: run(machine, program, *product.index))
        size = sum(path.stat().st_size for path in machine.home.glob(product.data))
        figures = {} if product.mcp else {"CLI search with no daemon, ms": cli_median()}
        if product.daemon:
            run(machine, program, "daemon", "start")
        shim = machine.shim([program, *product.mcp] if product.mcp else [program + "-mcp"])
        shim.call(product.tool, query="warm up")
        seconds, replies = each(lambda text: shim.call(product.tool, query=text), texts)
        first, five = accuracy(queries, [sessions_in(reply) for reply in replies])
        return {
            "right session first": first,
            "right session in top 5": five,
            "first index, s": build,
            "warm MCP search, ms": statistics.median(seconds) * 1000,
            "CLI search, ms": cli_median(),
            "index size / input": size / sum(path.stat().st_size for path in transcripts(history)),
            **figures,
        }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the folder that holds mnemo and agentsview")
    parser.add_argument("--runs", type=int, default=5, help="rounds to take the median of")
    parser.add_argument("--chart", type=Path, help="write the figures to this SVG file")
    given = parser.parse_args()
    rounds: dict[str, list[dict[str, float]]] = {name: [] for name in PRODUCTS}
    with workload(given) as (history, queries):
        for _ in range(given.runs):  # the products take turns, so a slow spell of the machine hits them all
            for name, product in PRODUCTS.items():
                program = (given.peers.resolve() if product.mcp else BIN) / product.program
                rounds[name].append(measure(history, queries, str(program), product))
    results: dict[str, dict[str, float]] = {name: {} for name in PRODUCTS}
    for name, figures in rounds.items():
        for figure in figures[0]:
            values = [one[figure] for one in figures]
            results[name][figure] = median = statistics.median(values)
            report(f"{name}: {figure}", f"{median:.3f}  ({min(values):.3f} to {max(values):.3f})")
    if given.chart:
        given.chart.write_text(chart(results))


def chart(results: dict[str, dict[str, float]]) -> str:
    """Small bar charts, one for each figure that every product has."""
    figures = [name for name in next(iter(results.values())) if all(name in values for values in results.values())]
    parts = [f'<rect width="780" height="{20 + 110 * ((len(figures) + 1) // 2)}" fill="white"/>']
    for number, figure in enumerate(figures):
        x, y, most = (
            20 + 390 * (number % 2),
            30 + 110 * (number // 2),
            max(values[figure] for values in results.values()),
        )
        better = "higher" if figure.startswith("right") else "lower"
        parts.append(f'<text x="{x}" y="{y}" font-weight="bold">{figure} ({better} is better)</text>')
        for row, (name, values) in enumerate(results.items()):
            top, width, value = y + 10 + 23 * row, 200 * values[figure] / most, values[figure]
            colour = "#aab2bd" if row else "#1f6feb"
            parts += [
                f'<text x="{x}" y="{top + 13}">{name}</text>',
                f'<rect x="{x + 105}" y="{top}" width="{width:.0f}" height="17" fill="{colour}"/>',
                f'<text x="{x + 111 + width:.0f}" y="{top + 13}">{value:.{2 if value < 1 else 1}f}</text>',
            ]
    size = f'width="780" height="{20 + 110 * ((len(figures) + 1) // 2)}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"]
    )


if __name__ == "__main__":
    main()
