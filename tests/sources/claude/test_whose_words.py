"""Which of Claude Code's records in the user's role are the person's prompts."""

import json

import pytest

from support.machine import prompts, sql, turns

TYPED = {"origin": {"kind": "human"}, "promptSource": "typed", "version": "9.1"}
PEER = {"origin": {"kind": "peer"}, "isMeta": True}
IMAGE = {"type": "image", "source": {"type": "base64", "data": "AA=="}}
TASK = json.dumps({"task_id": "k1", "description": "Sound the bay", "task_type": "local_bash"})
MACHINE_TEXTS = [
    "<alarm-clock>The buoy has drifted.</alarm-clock>",
    '<radio source="coastguard">The buoy has drifted.</radio>',
    'A message arrived from the pilot:\n<pilot-word from="p">The buoy has drifted.</pilot-word>\nWeigh it well.',
    '<teammate-message teammate_id="a">{"type":"idle"}</teammate-message>\n'
    '<teammate-message teammate_id="b">The buoy has drifted.</teammate-message>',
    '<teammate-message teammate_id="a">{"type":"assignment","subject":"The buoy has drifted"}</teammate-message>',
    "<task-notification><task-id>m</task-id><event>The buoy has drifted.</event></task-notification>\nSee the log.",
    '<teammate-message teammate_id="a" summary="<b> -> c">The buoy has drifted.</teammate-message>',
    '<teammate-message teammate_id="a">The buoy has drifted, and',
    '{"event": "timer", "text": "The buoy has drifted."}',
    "Operation stopped by hook: the buoy has drifted.",
    'The night watch has ended:\n<watch-report id="8">\nThe buoy has drifted.\n</watch-report>',
    "<job_outcome>The buoy has drifted.</job_outcome>\nThe full log is saved at /tmp/watch.log",
    '{\n  "kind": "watch_ended",\n  "sender": "lookout",\n  "text": "The buoy has drifted."\n}',
]


def slash(name, arguments="", message_first=False):
    tags = [f"<command-name>/{name}</command-name>", f"<command-message>{name}</command-message>"]
    return "\n".join([*(tags[::-1] if message_first else tags), f"<command-args>{arguments}</command-args>"])


def notes(machine):
    return [detail["text"] for detail in turns(machine, "s1", turn=1)[0]["details"] if detail["kind"] == "note"]


@pytest.mark.parametrize("text", MACHINE_TEXTS)
@pytest.mark.parametrize(
    "route", ["record", "queue", "queue remove", "queue remove attachment", "queue dequeue record"]
)
def test_a_programs_text_is_one_note_and_leaves_the_answer_to_the_prompt(machine, text, route):
    session = machine.claude("s1").prompt("chart the bay").run("make chart")
    steps = {
        "record": lambda: session.prompt(text),
        "queue": lambda: session.queue("enqueue", text),
        "remove": lambda: session.queue("remove"),
        "dequeue": lambda: session.queue("dequeue"),
        "attachment": lambda: session.queued_command(text),
    }
    for step in route.split():
        steps[step]()
        machine.ask("refresh")
    session.answer("Charted.")
    assert [(turn["prompt"], turn["answer"]) for turn in turns(machine, "s1")] == [("chart the bay", "Charted.")]
    assert ["drifted" in note for note in notes(machine)] == [True]
    assert machine.search("buoy")["results"][0]["matched_in"] == "note"


@pytest.mark.parametrize("marks", [PEER, {"origin": {"kind": "novel"}}, {"promptSource": "system"}, {"version": "9.1"}])
def test_plain_words_are_a_programs_by_their_marks_or_the_lack_of_them(machine, marks):
    machine.claude("s1").prompt("chart the bay", **TYPED).answer("Begun.").prompt("The buoy has drifted.", **marks)
    assert (prompts(machine, "s1"), notes(machine)) == (["chart the bay"], ["The buoy has drifted."])


def test_a_tasks_error_of_one_word_is_kept(machine):
    machine.claude("s1").turn("chart the bay").prompt('{"task_id": "7", "status": "failed", "error": "EBUOYLOST"}')
    assert prompts(machine, "s1") == ["chart the bay"]
    assert machine.search("EBUOYLOST")["results"][0]["matched_in"] == "note"


def test_a_reminder_counts_only_if_it_brings_another_agents_words(machine):
    session = machine.claude("s1").turn("chart the bay").prompt("<system-reminder>Be brief.</system-reminder>")
    session.prompt(f"<system-reminder>\nNot the user's.\n{MACHINE_TEXTS[3]}\n</system-reminder>", isMeta=True)
    assert notes(machine) == ["The buoy has drifted."]


def test_a_version_that_marks_nothing_can_go_on_with_a_session(machine):
    machine.claude("s1").prompt("chart the bay", **TYPED).answer("Done.").prompt("and the reef", version="8.0")
    assert prompts(machine, "s1") == ["chart the bay", "and the reef"]


@pytest.mark.parametrize("text", [*MACHINE_TEXTS, "Unknown skill: knots. Why?"])
def test_what_is_marked_as_typed_is_the_persons_whatever_it_looks_like(machine, text):
    machine.claude("s1").turn("chart the bay").prompt(text, **TYPED)
    assert prompts(machine, "s1") == ["chart the bay", text]


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "type": "buoy"\n}',
        '{"depth": 4}',
        '{"severity": "warn", "event": "adrift", "job_id": 4}',
        '{"buoy_id": 4, "depth": 9}',
        '{"type": "error", "error": {"message": "no such buoy"}}',
        'My watch has ended:\n<watch-report id="8">Adrift.</watch-report>',
        '<watch-report id="8">Adrift.</watch-report>\nFix the anchor and tell the user.',
        "The build failed:\n<build_output>No anchor.</build_output>",
        '{"type": "buoy"} is rejected',
        "<ul>\n<li>buoy</li>\n</ul>",
        'What is this?\n<teammate-message teammate_id="a">hi</teammate-message>',
    ],
)
def test_a_paste_with_no_marks_stays_a_prompt(machine, text):
    machine.claude("s1").turn("chart the bay").prompt(text)
    assert prompts(machine, "s1") == ["chart the bay", text]


@pytest.mark.parametrize("marks", [{}, TYPED])
def test_wrappers_go_and_the_words_stay(machine, marks):
    session = machine.claude("s1").prompt("<open-panes>\nTwo are open.\n</open-panes>\nchart the bay", **marks)
    session.answer("Done.").prompt('Read <pasted_content id="1">\n{"type":"a"}\n</pasted_content id="1"> now', **marks)
    assert prompts(machine, "s1") == ["chart the bay", 'Read {"type":"a"} now']


@pytest.mark.parametrize("marks", [{}, TYPED])
def test_a_section_with_no_sign_goes_only_as_a_block_of_its_own(machine, marks):
    texts = ["<chart_hint>Wick</chart_hint>", "chart the bay"]
    session = machine.claude("s1").prompt("\n".join(texts), **marks).answer("Done.")
    session.prompt([{"type": "text", "text": text} for text in texts], **marks)
    assert prompts(machine, "s1") == ["\n".join(texts), "chart the bay"]


def test_a_programs_text_before_the_first_prompt_is_no_turn(machine):
    session = machine.claude("s1").prompt(MACHINE_TEXTS[0])
    assert machine.found("buoy") == ["s1"]
    session.turn("chart the bay")
    assert (prompts(machine, "s1"), notes(machine)) == (["chart the bay"], ["The buoy has drifted."])
    machine.assert_equals_fresh_build("buoy")


def test_a_task_that_never_leaves_the_queue_takes_no_prompts_place(machine):
    session = machine.claude("s1").prompt("chart the bay").queue("enqueue", TASK).answer("Charted.")
    session.prompt("sound it").run("sound").queue("enqueue", "and the reef").queue("remove").answer("Both sounded.")
    expected = [("chart the bay", "Charted."), ("sound it", ""), ("and the reef", "Both sounded.")]
    assert [(turn["prompt"], turn["answer"]) for turn in turns(machine, "s1")] == expected
    assert notes(machine) == []


@pytest.mark.parametrize("message_first", [True, False])
def test_a_skill_without_arguments_begins_a_turn(machine, message_first):
    session = machine.claude("s1").turn("chart the bay").prompt(slash("varnish", message_first=message_first))
    machine.ask("refresh")
    session.prompt("Do as follows.", isMeta=True).edit("hull.py").answer("Varnished.")
    assert [(turn["prompt"], len(turn["edited"])) for turn in turns(machine, "s1")] == [
        ("chart the bay", 0),
        ("/varnish", 1),
    ]


@pytest.mark.parametrize(("name", "arguments"), [("clear", ""), ("model", "large"), ("novel", ""), ("novel", "on")])
def test_a_built_in_command_begins_a_turn_only_with_arguments(machine, name, arguments):
    command, typed = slash(name, arguments), [f"/{name} {arguments}"] if arguments else []
    session = machine.claude("s1").prompt("<local-command-caveat>Ignore.</local-command-caveat>", isMeta=True)
    session.prompt(command).prompt("<local-command-stdout>Set.</local-command-stdout>").turn("chart the bay")
    assert prompts(machine, "s1") == [*typed, "chart the bay"]


def test_a_built_in_command_that_the_model_answers_is_a_prompt(machine):
    session = machine.claude("s1").prompt("<local-command-caveat>Ignore.</local-command-caveat>", isMeta=True)
    session.prompt(slash("goal"))
    session.answer("Sailing.")
    assert prompts(machine, "s1") == ["/goal"]


def test_an_image_alone_begins_a_turn_but_gives_no_title(machine):
    session = machine.claude("s1").turn([IMAGE]).turn("[Image #2]").turn("chart the bay")
    session.prompt([IMAGE], isMeta=True).queued_command([IMAGE])
    assert prompts(machine, "s1") == ["[Image]", "[Image #2]", "chart the bay", "[Image]"]
    assert machine.ask("list")["results"][0]["title"] == "chart the bay"


@pytest.mark.parametrize(("tool", "remarks"), [("Bash", ["mind the reef"]), ("ToolSearch", [])])
def test_text_beside_a_result_is_at_most_a_remark(machine, tool, remarks):
    session = machine.claude("s1").prompt("chart the bay").call(tool, {"command": "sail"})
    result = {"type": "tool_result", "tool_use_id": session.call_id, "content": "ok"}
    session.prompt([result, {"type": "text", "text": "mind the reef"}]).answer("Charted.")
    [turn] = turns(machine, "s1")
    assert [detail["text"] for detail in turn["details"] if detail["kind"] == "remark"] == remarks


@pytest.mark.parametrize(
    "reason",
    ["a reason for the rejection:  use oars", "the user said:\nuse oars\n\nNote: The user's next message may matter."],
)
def test_the_reason_for_a_refusal_is_a_remark(machine, reason):
    session = machine.claude("s1").prompt("sail").call("Bash", {"command": "motor"})
    session.result(f"The user doesn't want to go on. {reason}", failed=True)
    assert [detail["text"] for detail in turns(machine, "s1")[0]["details"]] == ["use oars"]


def test_a_question_that_got_no_reply_has_no_remark(machine):
    machine.claude("s1").prompt("sail").call("AskUserQuestion", {"question": "where?"}).result("No response after 9s.")
    assert turns(machine, "s1")[0]["details"] == []


@pytest.mark.parametrize(
    ("cwd", "given", "is_machine_run"),
    [
        ("/work/shop", [("sum it up", {"entrypoint": "sdk-py"})], True),
        ("/work/shop", [("sum it up", {"promptSource": "sdk"}), ("go on", TYPED)], False),
        ("/work/shop", [("go on", {"entrypoint": "cli"}), ("sum it up", {"entrypoint": "sdk-cli"})], False),
        ("/home/al/.recall/runs", [("Note this.\n<seen_call>ls</seen_call>\nBe brief.", {})], True),
        ("/work/shop", [("<seen_call>ls</seen_call>", {})], True),
        ("/work/shop", [("<seen_call>ls</seen_call>", {}), ("go on", {})], False),
        ("/work/shop", [("You are a pilot. Steer.", {})], False),
    ],
)
def test_a_session_is_machine_run_if_a_script_gave_every_prompt(machine, cwd, given, is_machine_run):
    session = machine.claude("s1", cwd=cwd)
    for text, marks in given:
        session.prompt(text, **marks).answer("Done.")
    machine.ask("refresh")
    assert sql(machine.index, "SELECT machine_run FROM sessions") == [(is_machine_run,)]
