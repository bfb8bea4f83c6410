"""History as HTML, and the layout of the calendar."""

from datetime import date
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_history_mcp.web import diffs, markup
from agent_history_mcp.web.activity import calendar

PIECES = ["<script>", "<img src=x onerror=y>", "[", "](", ")", "![", "javascript:x", "https://a.example/", '"', "'"]
PIECES += ["`", "```", "python\n", "diff\n", "\n", " ", "|a|b|\n|-:|-|\n", "# ", "<", ">", "&lt;", "]: ", "kiln", "*"]
TAGS = {"p", "a", "span", "pre", "code", "em", "strong", "s", "br", "hr", "ul", "ol", "li", "blockquote", "mark"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "h3", "h4", "h5", "h6"}


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_makes_an_element_that_runs_or_loads(text):
    made = [markup.markdown(text), markup.typed(text), markup.diff(diffs.lines(text)), markup.sentences_with_link(text)]
    for tag, attributes in Elements("".join([*made, markup.sentences(text, ["kiln", "<", "lt"])])).found:
        assert tag in TAGS and attributes.keys() <= {"class", "href", "title", "rel", "target", "start"}
        assert attributes.get("href", "https://").startswith("https://")


def test_a_link_to_a_file_is_named_and_an_image_is_not_loaded():
    html = markup.markdown("[the kiln](src/kiln.py) ![a plot](https://a.example/p.png) [docs](https://a.example/)")
    assert '<span class="reference" title="src/kiln.py">the kiln</span>' in html
    assert "[image, not loaded: a plot https://a.example/p.png]" in html and html.count("<a ") == 1


def test_a_pasted_log_keeps_its_marks():
    assert "in __init__ *args" in markup.typed("in __init__ *args") and "<h4>" in markup.typed("## Plan\nFire it")


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("It Failed, a failure", "fail", "It <mark>Failed</mark>, a <mark>failure</mark>"),
        ("go, good, ago", "go", "<mark>go</mark>, good, ago"),
        ("modes of a model", "mode", "<mark>modes</mark> of a model"),
        ("CACHE_SIZE", "cach", "<mark>CACHE</mark>_SIZE"),
        ("HTTPServer", "http", "<mark>HTTP</mark>Server"),
        ("parseKilnPort", "kiln", "parse<mark>Kiln</mark>Port"),
        ("窑炉温度", "温度", "窑炉<mark>温度</mark>"),
        ("a & amp", "amp", "a &amp; <mark>amp</mark>"),
    ],
)
def test_words_are_marked_where_they_begin(text, word, expected):
    assert markup.marked(text, [word]) == expected


def test_lines_that_an_edit_kept_are_not_coloured():
    shown = diffs.lines("@@\n-a\n-kept\n-b\n+A\n+kept\n+B")
    assert [line.text for line in shown] == ["@@", "-a", "+A", " kept", "-b", "+B"]
    assert [line.look for line in shown] == ["hunk", "removed", "added", "", "removed", "added"]


@given(st.lists(st.sampled_from(["-a", "-b", "+a", "+b", " a", "-", "+"]), min_size=1, max_size=12))
def test_a_tidied_diff_has_the_same_old_and_new_text(recorded):
    shown = [line.text for line in diffs.lines("\n".join(recorded))]
    for other_side in "+-":
        sides = [[line[1:] for line in lines if line[0] != other_side] for lines in (recorded, shown)]
        assert sides[0] == sides[1]


def test_the_calendar_ends_with_the_latest_work_and_names_what_it_leaves_out():
    year = calendar({"2024-02-29": 7, "2026-03-02": 1, "2026-03-11": 40})
    assert (len(year.weeks), year.turns, year.active_days, year.earlier) == (53, 41, 2, date(2024, 2, 29))
    assert {week.days[0].date.weekday() for week in year.weeks} == {0} and year.weeks[-2].month == "Mar"
    assert 0 < year.weeks[-2].days[0].shade < year.weeks[-1].days[-1].shade <= 4
