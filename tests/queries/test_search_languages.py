"""A word finds its other forms in other languages than English."""

import pytest

from agent_history_core.extract import terms
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.question import Question
from support.machine import sql

pytestmark = pytest.mark.usefixtures("tidy_decoys")

# A word, a text that has it, another of its forms, and a text that has that.
FORMS = [
    ("очередь", "Почему очередь стоит", "очередей", "Слишком много очередей"),
    ("новый", "Нужен новый ключ", "новые", "Добавь новые поля"),
    ("отчёт", "Собери отчёт", "отчетов", "Список отчетов пуст"),
    ("σύνδεση", "Νέα σύνδεση", "συνδέσεις", "Πολλές συνδέσεις"),
    ("الملفات", "احذف الملفات", "ملف", "افتح ملف الإعداد"),
    ("किताब", "यह किताब पढ़ो", "किताबों", "सभी किताबों की सूची"),
    ("கோப்பு", "கோப்பு இல்லை", "கோப்புகள்", "கோப்புகள் எங்கே"),
    ("փաստաթուղթ", "Նոր փաստաթուղթ", "փաստաթուղթը", "Բացիր փաստաթուղթը"),
    ("Rechnungen", "Rechnungen drucken", "Rechnung", "Rechnung stornieren"),
    ("Haus", "Das Haus fehlt in der Liste", "Häuser", "Zeige die Häuser auf der Karte"),
    ("Straße", "Die Straße ist falsch", "Straßen", "Sortiere alle Straßen"),
    ("validación", "validación lenta", "validaciones", "validaciones repetidas"),
    ("guardar", "Hay que guardar el pedido", "guardamos", "Ya no guardamos los precios"),
    ("notificação", "notificação atrasada", "notificações", "notificações duplicadas"),
    ("versao", "Qual é a versao da tabela", "versões", "Liste as versões do pacote"),
    ("journal", "Le journal est vide", "journaux", "Supprime les journaux"),
    ("fattura", "La fattura non è valida", "fatture", "Esporta le fatture del mese"),
    ("bestand", "Het bestand is leeg", "bestanden", "Verwijder de oude bestanden"),
    ("faktura", "Det är en faktura", "fakturorna", "Skicka alla fakturorna"),
    ("tiedosto", "Miksi tiedosto puuttuu", "tiedostossa", "Virhe on tiedostossa"),
    ("sunucu", "Bu sunucu neden yavaş", "sunucularda", "Tüm sunucularda dene"),
    ("harita", "Bu harita çok eski", "haritası", "Şehir haritası yok"),
    ("ayakkabı", "Bu ayakkabı çok dar", "ayakkabına", "Bir ayakkabına bak"),
    ("IŞIK", "Bu ışık neden yok", "Işıklar", "Işıklar çok parlak"),
    ("dosya", "Bu dosya neden yok", "dosyaları", "Tüm dosyaları sil"),
]


@pytest.mark.parametrize(("word", "text", "other", "other_text"), FORMS)
def test_each_form_finds_the_other_as_a_strong_match(machine, word, text, other, other_text):
    machine.claude("one").turn(text)
    machine.codex("other").turn(other_text)
    for query in (word, other):
        result = machine.search(query)
        assert sorted(hit["session_id"] for hit in result["results"]) == ["one", "other"]
        assert (result["confidence"], result.get("corrections", [])) == ("strong", [])
    with machine.history() as history:
        found = Question(history.snapshot, word, set()).terms
    assert excerpts.excerpt(f"{'x ' * 400}{other_text}", found).matches == [other]


@pytest.mark.parametrize("forms", [("задвижку", "задвижек"), ("посылка", "посылок"), ("наклейка", "наклеек")])
def test_a_russian_word_is_found_with_and_without_its_fleeting_vowel(machine, forms):
    machine.claude("one").turn(forms[0])
    machine.claude("other").turn(forms[1])
    assert [sorted(machine.found(form)) for form in forms] == [["one", "other"]] * 2


def test_a_quoted_word_finds_only_itself(machine):
    machine.claude("one").turn("Die Rechnung fehlt")
    machine.claude("other").turn("Die Rechnungen fehlen")
    assert machine.found('"Rechnung"') == ["one"]


def test_an_english_word_is_not_stemmed_as_the_language_that_borrowed_it(machine):
    for number in range(6):
        machine.claude(f"e{number}").turn("Why is the broker down?")
    machine.claude("broke").turn("What broke the build?")
    machine.claude("german").turn("Der Broker ist nicht erreichbar")
    assert "broke" not in machine.found("broker")
    assert machine.found("broke") == ["broke"]


def test_forgetting_a_session_removes_its_forms(machine):
    machine.claude("gone").turn("Die Quittungen sind weg")
    machine.claude("kept").turn("Die Rechnung fehlt")
    assert machine.found("Quittung") == ["gone"]
    machine.ask("forget", session_id="gone")
    assert sql(machine.index, "SELECT word FROM word_forms ORDER BY 1") == [("fehlt",), ("rechnung",)]
    assert not machine.problems()


def test_vowel_signs_split_no_word():
    assert terms.query_words("किताबें। கோப்பு كِتَاب") == ["किताबें", "கோப்பு", "كتاب"]
