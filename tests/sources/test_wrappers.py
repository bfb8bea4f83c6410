"""Parting a program's tagged sections from a person's words."""

import pytest

from agent_history_core.sources.wrappers import Section, split


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        ("<wake-up>Look at the queue.</wake-up>", "", ["wake-up"]),
        ("<pulse>\n  <job_id>7</job_id>\n</pulse>", "", ["pulse"]),
        ("<tick>12:00</tick>", "", ["tick"]),
        ("<run_stopped/>", "", ["run_stopped"]),
        ('<relay from="ci">Red.</relay>\n<relay from="ci">Green.</relay>', "", ["relay", "relay"]),
        ('<open-panes count="2">\nTwo panes.\n</open-panes>\n\nSort the tides', "Sort the tides", ["open-panes"]),
        ("Sort the tides\n<EDITOR_STATE>\nline 4\n</EDITOR_STATE>", "Sort the tides", ["EDITOR_STATE"]),
        (
            "<git_status>1</git_status>\nSort\n<ide_x>2</ide_x>\n<ui_state>3</ui_state>",
            "Sort",
            ["git_status", "ide_x", "ui_state"],
        ),
        ('<chart_hint source="app">1</chart_hint>\nSort', "Sort", ["chart_hint"]),
        ("<chart_hint>The user is viewing Wick.</chart_hint>\nSort", "Sort", ["chart_hint"]),
        ("<chart_hint>1</chart_hint>\n# My request:\nSort", "# My request:\nSort", ["chart_hint"]),
        ("<pane_state>\n<tab>a</tab>\n</pane_state>\nSort it", "Sort it", ["pane_state"]),
        ('<clip_text n="1">\nwords\n</clip_text n="1">', "", ["clip_text"]),
        ("<ide_x>1</ide_x>\n<tide_row>x</tide_row>\nCentre it", "<tide_row>x</tide_row>\nCentre it", ["ide_x"]),
    ],
)
def test_a_programs_sections_are_taken_whatever_their_name(text, words, names):
    parts = split(text)
    assert (parts.words, [section.name for section in parts.sections]) == (words, names)


@pytest.mark.parametrize(
    "text",
    [
        "<div>Tides</div>",
        "<done_when>\nThe tide shows.\n</done_when>\nBuild it.",
        'widen it\n<app-tide-card size="small">High</app-tide-card>',
        '<berth_row berth_id="4">Wick</berth_row>\nwhat is wrong here',
        "<session-config>\n<session-timeout>9</session-timeout>\n</session-config>\nMake it an hour",
        "<system_requirements>Runs on a boat.</system_requirements>\nPlan it",
        "<job_description>Chart the bay.</job_description>\n<exit_criteria>It is charted.</exit_criteria>",
        "<TideChart>\n  <Axis />\n</TideChart>\nWhy is it empty?",
        '<tide-chart class="wide">\n</tide-chart>\nWhy is it empty?',
        "<tide-chart>\n  <span>High</span>\n</tide-chart>",
        "<tide-chart>High</tide-chart> shows nothing",
        "<tide-chart>High</tide-chart>\nWhy does tide-chart show nothing?",
        "<tide_table>\n<row>1</row>\n</tide_table>\nTurn this XML into CSV",
        "Parse the following:\n<tide_table>\n<row>1</row>\n</tide_table>",
        "<dependency>\n  <groupId>org.tides</groupId>\n</dependency>",
        "<tide_table>\n<row>1</row>\n</tide_table>\nWhy is it rejected?",
        "<harbour><name>Wick</name></harbour>",
        '<intent-filter>\n  <action android:name="MAIN" />\n</intent-filter>\nIs it right?',
        "<context>We sell charts.</context>\n<task>Write the shop page.</task>",
        "<trace>\nline 3\n</trace>\nFix it",
        "What does <wake-up>x</wake-up>",
        "```\n<wake-up>x</wake-up>\n```",
        "<wake-up> is never closed",
        '{"tide": "high"}',
    ],
)
def test_a_persons_own_markup_stays(text):
    assert split(text) == (text, [])


def test_a_known_tag_is_taken_in_any_form():
    parts = split('<note kind="a">One</note>Sort these:<note>Two</note>', known=("note",))
    assert parts == ("Sort these:", [Section("note", ' kind="a"', "One"), Section("note", "", "Two")])
