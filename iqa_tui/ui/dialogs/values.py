"""The menu of values with which a wizard corrects a slot."""

from iqa_tui.catalogue.domain import Domain
from iqa_tui.dialogue.state import Search, Status
from iqa_tui.dialogue.tracking import assign

_NO_VALUE = {"(empty)": Status.EMPTY, "(no preference)": Status.NO_PREFERENCE}


def value_options(domain: Domain, search: Search, slot: str, typed: str) -> list[tuple[str, str]]:
    """The commonest values that fit the other slots, or those like what is typed."""
    catalogue, matcher = domain.catalogue, domain.matcher
    if typed:
        begun = [value for name, value in matcher.complete(typed, 40) if name == slot]
        values = [*begun, *matcher.nearest(slot, typed, 6)]
    else:
        rows = catalogue.hits(assign(search, slot, Status.EMPTY))
        values = [*_NO_VALUE, *catalogue.common(slot, rows, 12)]
    return [(value, "") for value in dict.fromkeys(values)]


def corrected(search: Search, slot: str, chosen: str) -> Search:
    if chosen in _NO_VALUE:
        return assign(search, slot, _NO_VALUE[chosen])
    return assign(search, slot, Status.FILLED, chosen)
