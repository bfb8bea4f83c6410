"""Sorting out the records in the user's role, of which only some hold the person's words."""

from collections.abc import Callable, Iterator

from agent_history_core.sources.codex import calls, words
from agent_history_core.sources.codex.dialogue import Dialogue, Form
from agent_history_core.sources.codex.records import Payload
from agent_history_core.sources.codex.words import Input
from agent_history_core.sources.events import Event, Facts, Kind, Message, Outcome
from agent_history_core.sources.inputs import IMAGE
from agent_history_core.sources.own_calls import command_message
from agent_history_core.sources.values import flatten, json_object, mapping, sequence, string, tag, text_of

_NO_LABEL = ("", "unknown")


def event_input(event: Payload) -> Input:
    """What was submitted. An image or a skill stands for a request without words."""
    given = event.message or event.content
    texts = [text_of([block]) for block in given] if isinstance(given, list) else [text_of(given)]
    said = words.submitted_blocks([text.strip() for text in texts if text])
    if not said.is_empty:
        return said
    blocks = list(map(mapping, sequence(event.content)))
    if skills := [f"${string(block.get('name'))}" for block in blocks if block.get("type") == "skill"]:
        return Input(" ".join(skills), is_typed=False)
    has_image = event.images or event.local_images or any(map(_is_image, blocks))
    return Input(IMAGE, is_typed=False) if has_image else said


def folder_named(item: Payload) -> str:
    """The working folder, if the item is Codex's description of the environment."""
    for text, _ in _blocks(item):
        if text.startswith("<environment_context>"):
            return tag(text, "cwd") or text.partition("working directory: ")[2].partition("\n")[0]
    return ""


def item_events(item: Payload, dialogue: Dialogue, facts: Facts, scrub: Callable[[str], str]) -> Iterator[Event]:
    """Later versions label each block with its origin."""
    labelled, unlabelled = [], []
    for text, label in _blocks(item):
        if label == "user.goal" or (label in _NO_LABEL and 'source="user_goal"' in text.partition(">")[0]):
            yield from dialogue.goal_set(words.goal_set(text))
        elif label.startswith("user."):
            labelled += [] if words.is_lone_tag(text) else [text]
        elif label in _NO_LABEL and text and not words.is_injected(text):
            unlabelled.append(text)
        else:
            yield from _injected(text, dialogue)
    if any(labelled):
        yield from dialogue.input(words.submitted_blocks(list(filter(None, labelled + unlabelled))), Form.ITEM)
    elif request := words.submitted("\n".join(unlabelled)).request or _image_alone(item):
        dialogue.unlabelled("" if dialogue.has_input_events else scrub(request), facts.time)


def _blocks(item: Payload) -> Iterator[tuple[str, str]]:
    """Each block's text and label."""
    labels = sequence(mapping(item.labels).get("content_item_kinds"))
    for number, block in enumerate(sequence(item.content) or [{"text": item.content}]):
        yield string(mapping(block).get("text")).strip(), string(labels[number]) if number < len(labels) else ""


def _injected(text: str, dialogue: Dialogue) -> Iterator[Event]:
    """Most of it is instructions, and no history."""
    if text.startswith("<user_shell_command>"):
        call, result = "!", calls.output(tag(text, "result"))
        yield command_message(tag(text, "command"), call)
        yield Outcome(call, result.text, result.exit_code, failed=bool(result.exit_code))
    elif text.startswith("<subagent_notification>"):
        yield Message(Kind.NOTE, flatten(json_object(tag(text, "subagent_notification")).get("status")))
    elif text.startswith("<skill>"):
        yield from dialogue.skill(tag(text, "name"))
    else:
        yield from dialogue.goal_pursued(words.goal_pursued(text))


def _image_alone(item: Payload) -> str:
    return IMAGE if any(_is_image(mapping(block)) for block in sequence(item.content)) else ""


def _is_image(block: dict[str, object]) -> bool:
    return string(block.get("type")).lower().endswith("image")
