"""Finding a catalogue's values in what people type."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from msgspec import Struct

from iqa_tui.catalogue.lexicon import Lexicon, Slots, index_synonyms, index_values
from iqa_tui.catalogue.phrases import Trait
from iqa_tui.catalogue.quantities import Quantities
from iqa_tui.catalogue.sentence import Probes, Sentence, sentence
from iqa_tui.catalogue.settings import Settings
from iqa_tui.catalogue.suggestions import Suggestions
from iqa_tui.catalogue.table import Catalogue
from iqa_tui.catalogue.words import Use

_ORDINARY, _INFLECTED, _PARTIAL, _LOOSE = (trait.value for trait in Trait)

_Found = tuple[int, int, int, int, float, bool]
"""First word, last word (exclusive), slot, code, score, ordinary."""


class Mention(Struct, frozen=True):
    """A stretch of text that may mean a value. Offsets are code points, the end exclusive."""

    slot: str
    start: int
    end: int
    value: str
    score: float
    ordinary: bool = False
    """Everyday words that only happen to equal a name, such as "yes" or "help"."""


def disjoint(mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that best account for the text without overlapping, in text order."""
    chosen: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.ordinary, -(m.end - m.start) * m.score**2)):
        if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
            chosen.append(mention)
    return sorted(chosen, key=lambda mention: mention.start)


class Matcher:
    """Matches text against one catalogue. Safe to share between threads."""

    def __init__(
        self, catalogue: Catalogue, settings: Settings, values: Lexicon | None = None
    ) -> None:
        self._made_from = catalogue, settings
        self._slots = Slots(catalogue, settings)
        self._values = values or index_values(self._slots)
        lexicons = (self._values, index_synonyms(self._slots, settings))
        self._lexicons = [each for each in lexicons if len(each.keys)]
        self._quantities = Quantities(self._slots, settings)
        self._corrections = lru_cache(maxsize=4096)(self._correct)
        self._mentions = lru_cache(maxsize=64)(self._find)

    def __reduce__(self) -> tuple[type["Matcher"], tuple[Catalogue, Settings, Lexicon]]:
        """Worker processes get the indexes without the caches."""
        return Matcher, (*self._made_from, self._values)

    def find(self, text: str) -> list[Mention]:
        """Every candidate, overlaps included, best first; of equals, the more frequent value."""
        return list(self._mentions(text))

    def resolve(self, slot: str, phrase: str) -> tuple[str, float] | None:
        """The value that a whole phrase means, when it is known to be about this slot."""
        column = self._slots.columns[self._slots.names.index(slot)]
        if column.numbers is None and (codes := column.codes(phrase.strip())):
            return column.values[codes[0]], 1.0
        if column.numbers is not None and (value := self._quantities.read(slot, phrase)):
            return value, 1.0
        said = sentence(phrase)
        # Chat around a value is harmless, but any other word left over makes it another name.
        needed = [
            span
            for span, each in zip(said.spans, said.words, strict=True)
            if each.use > Use.CHAT and each.singular not in self._filler[slot]
        ] or said.spans
        fitting = [
            mention
            for mention in self._mentions(phrase)
            if mention.slot == slot
            and needed
            and mention.start <= needed[0][0]
            and mention.end >= needed[-1][1]
        ]
        if fitting:
            best = disjoint(fitting)[0]
            return best.value, best.score
        return self._suggestions.closest(slot, phrase)

    def nearest(self, slot: str, phrase: str, n: int = 3) -> list[str]:
        """The values to offer for a phrase that the catalogue lacks."""
        return self._suggestions.nearest(slot, phrase, n)

    def complete(self, prefix: str, n: int = 8) -> list[tuple[str, str]]:
        """The (slot, value) pairs that someone who has typed this much may mean."""
        return self._suggestions.complete(prefix, n)

    def sound_alikes(self, slot: str, value: str, n: int = 5) -> list[str]:
        """The slot's other values, those that sound most like this one first."""
        return self._suggestions.sound_alikes(slot, value, n)

    @cached_property
    def _suggestions(self) -> Suggestions:
        return Suggestions(self._slots, self._values.vocabulary)

    @cached_property
    def _filler(self) -> dict[str, set[str]]:
        """The words that name each slot or the domain, as "food" does in "Thai food"."""
        settings = self._made_from[1]
        general = (settings.item, settings.topic, *settings.keywords)
        return {
            name: {w.singular for w in Sentence(" ".join((name, *slot.words, *general))).words}
            for name, slot in settings.slots.items()
        }

    def _find(self, text: str) -> tuple[Mention, ...]:
        said, slots = sentence(text), self._slots
        best: dict[tuple[int, int, int, int], tuple[float, bool]] = {}
        for first, last, slot, code, score, ordinary in self._candidates(said):
            if score > best.get((first, last, slot, code), (0.0,))[0]:
                best[first, last, slot, code] = score, ordinary
        ranked = []
        for (first, last, slot, code), (score, ordinary) in best.items():
            column = slots.columns[slot]
            value = column.values[code]
            start, end = said.spans[first][0], said.spans[last - 1][1]
            if score == 1 and not value[-1].isalnum():
                # The marks around a value typed in full are part of it, and tell "C#" from "C".
                end = start + len(value) if text.startswith(value, start) else end
            mention = Mention(slots.names[slot], start, end, value, round(score, 3), ordinary)
            ranked.append((mention, column.counts[code]))
        ranked += [(Mention(*each), 0) for each in self._quantities.find(text)]
        ranked.sort(key=lambda each: (-each[0].score, each[0].start - each[0].end, -each[1]))
        return tuple(mention for mention, _ in ranked)

    def _candidates(self, said: Sentence) -> Iterator[_Found]:
        for lexicon in self._lexicons:
            yield from _look_up(lexicon, said, said.probes)
        slips = [
            (i, found) for i in said.doubtful if (found := self._corrections(said.words[i][0]))
        ]
        trials = [[(place, *each)] for place, found in slips for each in found]
        trials += [[(i, *a[0]), (j, *b[0])] for (i, a), (j, b) in pairwise(slips) if j - i < 4]
        for trial in trials:
            probes = said.corrected([(place, correction) for place, correction, _ in trial])
            edits = sum(edits for _, _, edits in trial)
            for lexicon in self._lexicons:
                yield from _look_up(lexicon, said, probes, edits)

    def _correct(self, word: str) -> list[tuple[str, int]]:
        found = {
            each for lexicon in self._lexicons for each in lexicon.vocabulary.corrections(word)
        }
        return sorted(found, key=lambda each: each[::-1])


def _look_up(lexicon: Lexicon, said: Sentence, probes: Probes, edits: int = 0) -> Iterator[_Found]:
    keys = lexicon.keys
    places = keys.searchsorted(probes.keys)
    for probe in (keys.take(places, mode="clip") == probes.keys).nonzero()[0].tolist():
        first, last = probes.first.item(probe), probes.last.item(probe)
        entries = lexicon.entries[places[probe] : keys.searchsorted(probes.keys[probe], "right")]
        words = said.words[first:last]
        chat = said.content[last] == said.content[first]
        for slot, code, percent, length, traits in entries.tolist():
            score, ordinary = percent / 100, bool(traits & _ORDINARY)
            if probe >= probes.exact or traits & _INFLECTED:
                # "Rocks" is rock, but "songs" is hardly the title Song.
                everyday = length == 1 and words[0].use < Use.RARE
                if chat or (not traits & _LOOSE and (ordinary or (everyday and traits & _PARTIAL))):
                    continue
                score *= 0.8 if everyday and not traits & _LOOSE else 0.93
            if length != last - first:
                # Letters that run together by chance: "a way", "to get her", "is land".
                if Use.CHAT in (words[0].use, words[-1].use) and not _spelt_out(said, first, last):
                    if length < last - first or chat:
                        continue
                    ordinary = True
                if traits & _PARTIAL and all(each.use < Use.RARE for each in words):
                    continue
                score *= 0.94
            if edits:
                letters = sum(len(each.plain) for each in words)
                if ordinary or letters < (6 if traits & _PARTIAL else 4) + 2 * (edits - 1):
                    continue
                score *= 0.97 - edits / letters
            yield first, last, slot, code, score, ordinary


def _spelt_out(said: Sentence, first: int, last: int) -> bool:
    """Whether the run ends in initials, or has words enough to be no accident."""
    words = said.words[first:last]
    initials = len(words) > 2 and all(len(each.plain) == 1 for each in words[-2:])
    return initials or said.content[last] - said.content[first] > 1
