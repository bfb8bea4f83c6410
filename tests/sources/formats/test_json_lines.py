"""Cut, damaged, oddly saved and rewritten files."""

import json
import os
import re
import unicodedata
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from agent_history_core.system import limits, zstd
from support.transcripts import line


def test_half_a_line_waits_for_the_rest(machine):
    session = machine.claude("s1").turn("first")
    data = line(session.record("user", "naïve 悬空 gondola"))
    cut = data.index("悬".encode()) + 1
    session.raw(data[:cut])
    assert (machine.found("gondola"), machine.problems()) == ([], {})
    session.raw(data[cut:-1])  # whole, but with no newline yet
    assert machine.found("gondola") == ["s1"]
    session.raw(b"\n").answer("Afloat.")
    assert [turn["prompt"] for turn in machine.ask("show", session_id="s1")["turns"]] == ["first", "naïve 悬空 gondola"]
    assert machine.problems() == {}


def respelled(spell):
    def change(data):
        stamp = re.compile(rb'"(\d{4}-\d\d-\d\dT[^"]+)"')
        return stamp.sub(lambda found: json.dumps(spell(datetime.fromisoformat(found[1].decode()))).encode(), data)

    return change


SAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "exit codes as text": lambda data: data.replace(b'"exit_code":1', b'"exit_code":"1"'),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n  \n\n"),
    "no final newline": lambda data: data.rstrip(),
    "decomposed": lambda data: unicodedata.normalize("NFD", data.decode()).encode(),
    "escaped and spaced": lambda data: "".join(
        json.dumps(json.loads(text), sort_keys=True) + "\n" for text in data.splitlines()
    ).encode(),
    "offset": respelled(lambda moment: moment.astimezone(timezone(timedelta(hours=5.5))).isoformat()),
    "space and no zone": respelled(lambda moment: f"{moment:%Y-%m-%d %H:%M:%S}"),
    "slashes": respelled(lambda moment: f"{moment:%Y/%m/%d %H:%M:%S}"),
    "seconds": respelled(lambda moment: moment.timestamp()),
    "milliseconds": respelled(lambda moment: str(int(moment.timestamp() * 1000))),
    "rfc 2822": respelled(format_datetime),
}


@pytest.mark.parametrize("form", SAVED)
def test_another_way_of_saving_gives_the_same_answers(machine, form):
    files = [machine.claude("s1", cwd="/work/café"), machine.codex("c1", cwd="/work/café")]
    for file in files:
        file.prompt("Réparer la crème brûlée").run("make", "Error: brûlé", 1).edit("crème.py").answer("Voilà.")
    clean = machine.answers(["creme brulee", "crème"])
    for file in files:
        file.path.write_bytes(SAVED[form](file.path.read_bytes()))
    assert machine.answers(["creme brulee", "crème"]) == clean
    assert machine.problems() == {}


@pytest.mark.parametrize(
    "damage",
    [
        lambda lost, kept: lost[:-30] + kept,
        lambda lost, kept: lost[: lost.index(b'"message":') + 10] + kept,
        lambda lost, kept: lost.rstrip() + kept,
        lambda lost, kept: b"\0" * 500 + kept,
        lambda lost, kept: kept.replace(b"inside", b"inside \xff\xfe"),
        lambda lost, kept: b"not json at all\n" + kept,
    ],
    ids=["cut in a string", "cut before a value", "joined", "nuls", "invalid utf-8", "garbage"],
)
def test_whole_records_in_a_damaged_line_are_kept_and_the_damage_is_shown(machine, damage):
    session = machine.claude("s1").turn("before")
    session.raw(damage(line(session.record("user", "some other words")), line(session.record("user", "inside")))).turn(
        "afterwards"
    )
    assert machine.found("before") == machine.found("inside") == machine.found("afterwards") == ["s1"]
    assert "(1 in all)" in machine.problems()["damaged"]["message"]


def test_a_cut_compressed_file_gives_what_it_has(machine):
    rollout = machine.codex("c1").turn("early words")
    packer = zstd.ZstdCompressor()
    data = (
        packer.compress(rollout.path.read_bytes(), packer.FLUSH_FRAME)
        + packer.compress(os.urandom(900), packer.FLUSH_FRAME)[:-99]
    )
    rollout.path.with_suffix(".jsonl.zst").write_bytes(data)
    rollout.path.unlink()
    assert machine.found("early") == ["c1"]
    assert "damaged" in machine.problems()


def test_surrogates_and_line_separators_hide_no_neighbours(machine):
    odd = "\ud83d \u2028 \u0085"
    session = machine.claude("s1")
    for record in (
        session.record("user", f"left{odd}right", cwd=f"/w/{odd}"),
        {"type": "ai-title", "aiTitle": f"one{odd}two"},
    ):
        session.raw(json.dumps(record).replace("\\u2028", "\u2028").replace("\\u0085", "\u0085").encode() + b"\n")
    assert machine.found("left") == machine.found("right") == ["s1"]
    assert "s1" in machine.shim(env={"LANG": "C"}).call("search_history", query=f"right{odd}")
    assert "one" in machine.cli("list", env={"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}).stdout
    assert machine.problems() == {}


@pytest.mark.parametrize("size", [0, 400_000], ids=["small", "large"])
@pytest.mark.parametrize("new", ["ox", "zebra", "hippopotamus"], ids=["shorter", "equal", "longer"])
@pytest.mark.parametrize("how", [pytest.param("in place", marks=pytest.mark.posix), "by rename"])
def test_a_replaced_file_gives_the_new_text_whole(machine, how, new, size):
    filler = {"type": "progress", "data": "x" * size}
    session = machine.claude("s1").raw(filler).turn("a camel arrived").raw(filler)
    assert machine.found("camel") == ["s1"]
    before = session.path.stat()
    target = session.path if how == "in place" else session.path.with_suffix(".new")
    target.write_bytes(session.path.read_bytes().replace(b"camel", new.encode()))
    os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))
    target.replace(session.path)
    assert (machine.found("camel"), machine.found(new)) == ([], ["s1"])
    machine.assert_equals_fresh_build("arrived")


def test_an_append_costs_its_own_bytes_and_renumbers_nothing(machine):
    session = machine.claude("s1").turn("first words")
    for _ in range(70):
        session.run("make", "output " * 1000)
    machine.ask("refresh")
    size = session.path.stat().st_size
    session.run("make more").turn("second words")
    assert machine.ask("refresh")["bytes_read"] == session.path.stat().st_size - size
    assert [machine.search(word)["results"][0]["turn"] for word in ("first", "second")] == [1, 2]
    machine.assert_equals_fresh_build("make", "words")


def test_a_word_after_much_filler_is_found(machine):
    session = machine.claude("s1").raw(line({"type": "progress", "data": "x" * 100_000}) * 700).turn("needle at last")
    assert machine.found("needle") == [session.id]


def test_huge_lines_keep_their_text_and_their_neighbours(machine):
    image = {"type": "image", "source": {"data": "QUJD" * (2 << 20)}}
    session = machine.claude("s1").turn("before").prompt([image, {"type": "text", "text": "caption"}])
    session.turn("x" * 90_000 + " beside")
    for depth in (100_000, 2_000_000):  # from Python 3.14, the stack's size sets the limit
        session.raw(b'{"type":"user","a":' + b"[" * depth + b"]" * depth + b"}\n")
    session.turn("afterwards")
    assert [machine.found(word) for word in ("before", "caption", "beside", "afterwards")] == [["s1"]] * 4
    assert "damaged" in machine.problems()
    assert b"QUJDQUJD" not in machine.stored_bytes()


def test_what_is_past_a_limit_is_skipped_and_reported(machine, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MESSAGE_CHARS", 20_000)
    session = machine.claude("s1").turn("before").prompt("skipped " * 40_000).prompt("head " + "word " * 9000 + "tail")
    session.turn("afterwards")
    assert [bool(machine.found(word)) for word in ("before", "skipped", "head", "tail", "afterwards")] == [
        True,
        False,
        True,
        True,
        True,
    ]
    assert "(2 in all)" in machine.problems()["oversized"]["message"]
