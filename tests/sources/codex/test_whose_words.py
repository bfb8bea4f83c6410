"""Which of Codex's records are the person's words, and which of them begin a turn."""

import json

import pytest

from support.machine import ids, prompts, turns

GENERATIONS = ["bare", "legacy", "paginated"]


def title(machine, session_id):
    return machine.ask("show", session_id=session_id)["title"]


def labelled(session, label, text):
    labels = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": [label]}}
    return session.item(type="message", role="user", content=[{"type": "input_text", "text": text}], **labels)


def event(session, kind, **fields):
    return session.write("event_msg", {"type": kind, **fields})


def set_goal(session, objective, status="active"):
    return event(session, "thread_goal_updated", goal={"objective": objective, "status": status})


def go_on(session, objective):
    text = f'<nudge source="goal">\nhouserule\n<objective>\n{objective}\n</objective>\n</nudge>'
    return session.message("user", text).answer("Further.")


def say(session, role, text):
    return session.write("realtime_item", {"type": "transcript_segment", "role": role, "text": text})


@pytest.mark.parametrize(
    "context",
    [
        "# Open windows:\n\n## Mail\nhouserule\n\n## My request:\n",
        '<screen-state origin="app">\nhouserule\n</screen-state>\n\n### My request for the agent: ',
        "Notes on the houserule.\n## My request for Codex:\r\n",
        "# Garden sketches:\n\n## Sketch 1\nhouserule\n\n## My request:\n",
        "<window_context>\nhouserule\n</window_context>\n",
    ],
)
@pytest.mark.parametrize("generation", GENERATIONS)
def test_context_in_front_of_a_request_is_left_out(machine, generation, context):
    machine.codex("c1", generation=generation).turn(f"{context}Oil the hinges")
    assert (prompts(machine, "c1"), title(machine, "c1")) == (["Oil the hinges"], "Oil the hinges")
    assert machine.found("houserule") == []


@pytest.mark.parametrize(
    "text",
    [
        "<dependency>\n  <groupId>org.gate</groupId>\n</dependency>",
        "<greeting>hello</greeting>",
        "<gate_state>open</gate_state>\nwhy does this xml not parse?",
        '{"gate": "open"}',
        "<done_when>It swings.</done_when>\nOil it",
        "# The gate\nIt sticks in winter.\n\n## My request:\nOil it",
        "# Background:\n- It sticks.\n\n## My request:\nOil it",
        "# What I tried:\n- Soap\n\n## My request:\nOil it",
        "<context>It sticks.</context>\n## My request:\nOil it",
        "The gate sticks in winter.\n\n## My request:\nOil it",
    ],
)
def test_what_the_person_pasted_or_laid_out_stays_their_words(machine, text):
    machine.codex("c1").turn(text)
    assert prompts(machine, "c1") == [text]


@pytest.mark.parametrize("is_run_together", [False, True])
def test_a_section_in_a_block_of_its_own_is_the_apps(machine, is_run_together):
    texts = ["<gate_hint>It is green.</gate_hint>", "Oil the hinges"]
    blocks = [{"type": "text", "text": text} for text in texts]
    session = machine.codex("c1").completed(type="UserMessage", content=blocks)
    if is_run_together:
        event(session, "user_message", message="\n".join(texts))
    session.answer("Oiled.")
    assert prompts(machine, "c1") == ["Oil the hinges"]


def test_comments_on_a_diff_are_the_persons_words(machine):
    comments = "# Diff comments:\n\n## Comment 1\nFile: a.py\nComment:\nThe latch leaks.\n\n## My request:\n"
    machine.codex("c1").turn(comments + "See to it").turn(comments)
    assert prompts(machine, "c1") == ["See to it", "The latch leaks."]
    assert len(machine.search("latch", session="c1", said_by="user")["results"]) == 2


@pytest.mark.parametrize("generation", ["legacy", "paginated"])
def test_an_item_without_an_event_is_no_prompt_whatever_it_says(machine, generation):
    session = machine.codex("c1", generation=generation).message("user", "Mind the houserule.")
    machine.ask("refresh")
    session.turn("Oil the hinges").message("user", "The houserule still holds.").answer("Noted.")
    labelled(session, "weather.report", "Rain, by the houserule.").answer("Noted again.")
    assert prompts(machine, "c1") == ["Oil the hinges"]
    assert machine.found("houserule") == []
    machine.assert_equals_fresh_build("hinges")


def test_a_file_without_events_keeps_its_prompts(machine):
    session = machine.codex("c1", generation="legacy").message("user", "Oil the hinges")
    assert prompts(machine, "c1") == ["Oil the hinges"]
    session.message("assistant", "Oiled.").message("user", "<fresh_idea>houserule</fresh_idea>").message("user", "More")
    assert prompts(machine, "c1") == ["Oil the hinges", "More"]
    machine.assert_equals_fresh_build("hinges")


def test_an_input_that_an_app_sent_is_found_and_begins_no_turn(machine):
    machine.codex("c1").turn("Oil the hinges").turn("<timer_fired>The kettle boiled.</timer_fired>")
    assert prompts(machine, "c1") == ["Oil the hinges"]
    assert (machine.found("kettle"), machine.found("kettle", said_by="user")) == (["c1"], [])


def test_a_task_from_another_thread_loses_its_wrapper(machine):
    task = "<codex_delegation><source_thread_id>c0</source_thread_id><input>Oil &amp; paint</input></codex_delegation>"
    machine.codex("c1", thread_source="subagent").turn(task)
    assert prompts(machine, "c1") == ["Oil & paint"]


def test_an_image_or_a_skill_alone_begins_a_turn(machine):
    session = machine.codex("c1", generation="legacy").turn("Oil the hinges")
    event(session, "user_message", message="", local_images=["/a.png"]).answer("A gate.")
    event(session, "user_message", message="").message("user", "<skill>\n<name>sand</name>\n</skill>").answer("Sanded.")
    session.completed(type="UserMessage", content=[{"type": "skill", "name": "paint"}]).answer("Painted.")
    session.turn("# Files mentioned by the user:\n\n## plan.pdf: /tmp/plan.pdf\n\n## My request:\n")
    assert prompts(machine, "c1") == ["Oil the hinges", "[Image]", "$sand", "$paint", "[plan.pdf]"]


def test_a_review_that_is_logged_twice_is_one_turn_and_words_said_twice_are_two(machine):
    session = machine.codex("c1", generation="legacy")
    for _ in range(2):
        event(session, "task_started", turn_id=session.key())
        event(event(session, "user_message", message="Review it"), "user_message", message="Review it")
    session.prompt("again").prompt("again")
    assert prompts(machine, "c1") == ["Review it", "Review it", "again", "again"]


def test_a_goal_is_a_prompt_once(machine):
    session = set_goal(machine.codex("c1"), "Mend the fence")
    labelled(session, "user.goal", '<note source="user_goal">\nUser set the goal: "Mend the fence"\n</note>')
    go_on(go_on(session, "Mend the fence"), "Mend the fence")
    set_goal(session, "Mend the fence", "paused").turn("Have some tea")
    go_on(set_goal(session, "Mend the fence"), "Mend the fence")
    set_goal(session.turn("/goal Paint the shed"), "Paint the shed")
    set_goal(session.function("create_goal", {"objective": "Buy nails"}, "made"), "Buy nails")
    set_goal(session, "Sweep up").turn("Sweep up")
    assert prompts(machine, "c1") == ["Mend the fence", "Have some tea", "/goal Paint the shed", "Sweep up"]
    assert machine.found("houserule") == []


def test_a_goal_that_only_its_continuations_record_is_found(machine):
    go_on(go_on(machine.codex("c1"), "Mend the fence"), "Mend the fence")
    go_on(machine.codex("c2").turn("Have a look"), "Paint the shed")
    assert (prompts(machine, "c1"), prompts(machine, "c2")) == (["Mend the fence"], ["Have a look"])
    assert machine.found("shed", said_by="user") == ["c2"]


def test_speech_is_read_and_its_hand_over_is_no_second_turn(machine):
    session = say(say(machine.codex("c1"), "user", "Is the well dry?"), "user", "I mean the north one.")
    say(session, "assistant", "Let me look.")
    session.turn("<realtime_delegation><input>Check the north well</input></realtime_delegation>", "It is full.")
    say(session, "user", "Thank you.")
    assert prompts(machine, "c1") == ["Is the well dry?", "Thank you."]
    assert machine.found("north", said_by="user") == ["c1"]
    assert machine.problems() == {}


def test_a_session_that_begins_with_a_plan_has_its_heading_as_title(machine):
    plan = "Carry out the plan that follows.\n\n# Drain the meadow\n\n1. Dig."
    machine.codex("planned").turn(plan)
    machine.codex("named").turn(plan).title("Ditches")
    machine.codex("later").turn("Look at the meadow").turn(plan)
    titles = [title(machine, name) for name in ("planned", "named", "later")]
    assert titles == ["Drain the meadow", "Ditches", "Look at the meadow"]


PATCH = "*** Begin Patch\n*** Update File: gate.py\n@@\n-squeak\n+glide\n*** End Patch"
RECORD = {"type": "FileChange", "id": "exec-1", "changes": {"/work/shop/gate.py": {"unified_diff": "-squeak\n+glide"}}}


@pytest.mark.parametrize("record", ["none", "before the output", "after the output"])
@pytest.mark.parametrize(
    "script",
    [
        f"await tools.apply_patch({json.dumps(PATCH)})",
        f"const p = String.raw`{PATCH}`; await tools.apply_patch(p)",
        f"await tools.apply_patch({json.dumps(PATCH.splitlines())}.join('\\n'))",
        f"tools.exec_command({{cmd: 'ls'}}); tools.apply_patch({json.dumps(PATCH[:20])} + {json.dumps(PATCH[20:])})",
    ],
)
def test_a_patch_in_a_script_is_one_edit(machine, script, record):
    session = machine.codex("c1").prompt("Oil it").item(type="custom_tool_call", name="exec", call_id="x", input=script)
    machine.ask("refresh")
    if record == "before the output":
        session.completed(**RECORD)
    session.item(type="custom_tool_call_output", call_id="x", output="Script completed\nOutput:\n")
    if record == "after the output":
        session.completed(**RECORD)
    with machine.history() as history:
        shown = history.shown(history.snapshot.blocks_of_run(history.find("c1")[0].id, ""))
        assert [(edit.path, edit.text[-6:]) for edit in shown if edit.path] == [("/work/shop/gate.py", "+glide")]
    assert ids(machine.ask("file", path="gate.py")) == machine.found("glide") == ["c1"]


def test_a_patch_that_did_not_apply_changed_no_file(machine):
    failure = "Script error:\napply_patch verification failed: no such lines"
    machine.codex("c1").prompt("Oil it").script(f"await tools.apply_patch({json.dumps(PATCH)})", failure)
    assert turns(machine, "c1")[0]["edited"] == []
