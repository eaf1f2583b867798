"""What to offer in place of a value that the catalogue lacks."""

from rapidfuzz import fuzz, process, utils

from iqa_tui.catalogue.domain import Domain
from iqa_tui.dialogue.acts import Act, Decision
from iqa_tui.dialogue.state import Search, Status
from iqa_tui.policy.conflicts import hits_without

_OFFERS = 3
_FEW_HITS = 500
_TOO_SHORT = 2
"""So few characters are part of many names by chance."""
_CLOSE = 85
"""RapidFuzz's weighted ratio reaches this when one text is a whole word of the other."""


def suggestion(domain: Domain, search: Search, slot: str, words: str) -> Decision | None:
    """The values nearest to `words`, those that fit the rest of the search first."""
    catalogue = domain.catalogue
    rows = hits_without(catalogue, search, (slot,))
    offers = domain.matcher.nearest(slot, words, 4 * _OFFERS)
    if len(rows) <= _FEW_HITS and search.wanted.keys() - {slot}:
        # "The one about the opera", of Queen's songs, is part of a value of some other slot.
        among = [
            (name, value)
            for name in dict.fromkeys((slot, *search.having(Status.EMPTY)))
            for value in catalogue.common(name, rows, _FEW_HITS)
        ]
        values = [value for _, value in among]
        best = process.extractOne(
            words, values, scorer=fuzz.WRatio, processor=utils.default_process
        )
        if best is not None and best[1] >= _CLOSE and len(words) > _TOO_SHORT:
            slot, offers = among[best[2]][0], [best[0]]
        offers.sort(key=lambda value: (slot, value) not in among)
    if not offers:
        return None
    reason = "the catalogue lacks that value, so offer the nearest"
    return Decision(Act.SUGGEST, confirms=slot, offers=tuple(offers[:_OFFERS]), reason=reason)
