"""The other forms of a query's word, in the languages that the index does not stem."""

from collections import Counter, defaultdict

from agent_history_core.extract import languages, terms
from agent_history_core.index.projections import vocabulary, word_forms
from agent_history_core.index.store.snapshot import Snapshot

_SHORTEST_ROOT = 3
_LONGEST_ENDING = 10
_MOST_FORMS = 24
_USES_PER_SIGHTING = 3  # a word belongs to a language if that was seen around one in so many of its uses


class Inflections:
    """A language counts only on evidence: in the word itself, in the rest of the query, or around its uses."""

    def __init__(self, snapshot: Snapshot, text: str) -> None:
        tokens = terms.tokens(text)
        self._snapshot = snapshot
        self._spoken = languages.of_text(tokens)
        self._typed = {languages.plain(spelling): spelling for spelling in languages.spellings(tokens)}

    def other_forms(self, word: str) -> tuple[str, ...]:
        """The indexed words that share its root and have other terms, the most used first."""
        if word not in self._typed or word in terms.STOP_WORDS:
            return ()
        family = _Family(self._snapshot, word, self._typed[word])
        by_its_look = languages.of_word(self._typed[word])
        found = {form for language in by_its_look for form in family.among_all_words(language)}
        for language in {*self._spoken, *family.languages}.difference(by_its_look):
            if family.may_belong_to(word, language):
                found |= family.among_all_words(language) if language in self._spoken else family.seen_in(language)
        others = [form for form in found if terms.stem(form) != terms.stem(word) and form not in terms.STOP_WORDS]
        return tuple(sorted(others, key=lambda form: (-vocabulary.uses(self._snapshot, form), form))[:_MOST_FORMS])


class _Family:
    """The indexed words that begin like one word."""

    def __init__(self, snapshot: Snapshot, word: str, typed: str) -> None:
        self._snapshot, self._word, self._typed = snapshot, word, typed
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._sightings: dict[str, Counter[str]] = defaultdict(Counter)  # by language, and then by word
        for form in word_forms.beginning_with(snapshot, word[:_SHORTEST_ROOT]):
            self._spellings[form.word].add(form.spelling)
            self._sightings[form.language][form.word] += form.uses
        self.languages = set(self._sightings)

    def may_belong_to(self, word: str, language: str) -> bool:
        """Not so an English word that a German sentence has borrowed, and that history mostly uses elsewhere."""
        return vocabulary.uses(self._snapshot, word) < _USES_PER_SIGHTING * (self._sightings[language][word] + 1)

    def seen_in(self, language: str) -> set[str]:
        """If the word itself was seen in the language, its forms need not have been."""
        if self._sightings[language][self._word]:
            return {form for form in self.among_all_words(language) if self.may_belong_to(form, language)}
        forms = self._sharing_the_root(language, list(self._sightings[language]))
        return {form for form in forms if self.may_belong_to(form, language)}

    def among_all_words(self, language: str) -> set[str]:
        lengths = range(_SHORTEST_ROOT, len(self._word) + _LONGEST_ENDING + 1)
        words = vocabulary.words_beginning(self._snapshot, lengths, self._word[:_SHORTEST_ROOT])
        return self._sharing_the_root(language, words)

    def _sharing_the_root(self, language: str, words: list[str]) -> set[str]:
        roots = self._roots(language, self._word) | languages.roots(language, self._typed)
        roots = {root for root in roots if len(root) >= _SHORTEST_ROOT}
        beginnings = tuple(root[:-2] for root in roots)  # a stemmer may change the last letters that it leaves
        return {word for word in words if word.startswith(beginnings) and roots & self._roots(language, word)}

    def _roots(self, language: str, word: str) -> set[str]:
        spellings = self._spellings.get(word) or (word,)
        return {root for spelling in spellings for root in languages.roots(language, spelling)}
