"""Which of a column's spellings are one value."""

import re
import unicodedata
from collections.abc import Mapping

FEW_VALUES = 40
"""Among more values than this, "William" and "Williams" may well be different."""

_LOOSE = re.compile(r"(?<=[a-z])['.]|(?<=[a-z]{3}[^s\W])s\b")
_DAYS = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|(?:s|nes|rs|ur)?day)?")


def identity(value: str) -> str:
    """What spellings of one value have in common: "Hip-Hop", "hip hop" and "Hip hop."."""
    if not value.isascii():
        value = unicodedata.normalize("NFKC", value).replace("’", "'")
    return value.casefold().replace("-", " ").removesuffix(".")


def variants(rows: Mapping[str, int]) -> dict[str, str]:
    """Among a category's identities, with their counts of rows, the commoner one that each is
    another form of: "beginners" of "beginner", "st. marys" of "st mary's", "weds" of "wednesday".
    """
    if len(rows) > FEW_VALUES or 2 * len(rows) > sum(rows.values()):
        return {}
    kept: dict[str, str] = {}
    ranked = sorted(rows, key=lambda key: (-rows[key], -len(key)))
    return {key: first for key in ranked if (first := kept.setdefault(_gist(key), key)) != key}


def _gist(key: str) -> str:
    return day[1] if (day := _DAYS.fullmatch(key)) else _LOOSE.sub("", _LOOSE.sub("", key))
