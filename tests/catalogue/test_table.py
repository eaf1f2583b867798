from hypothesis import given
from hypothesis import strategies as st

from iqa_tui.catalogue.settings import SlotSettings
from iqa_tui.catalogue.table import Catalogue
from iqa_tui.dialogue.state import Search, Slot

SLOTS = {
    "tags": SlotSettings(ask=("?",), separator=";"),
    "size": SlotSettings(ask=("?",), kind="number"),
}
TAGS = st.sampled_from(["a", "b", "é", "rare"])
ROWS = st.lists(
    st.tuples(st.frozensets(TAGS, max_size=3), st.none() | st.integers(-3, 9)),
    min_size=1,
    max_size=12,
)


def build(rows):
    columns = {
        "tags": ["; ".join(tags) for tags, _ in rows],
        "size": ["" if size is None else str(size) for _, size in rows],
    }
    return Catalogue.build(columns, SLOTS)


@given(ROWS, st.sampled_from([1, 30]), TAGS, TAGS, st.integers(-4, 9), st.sets(st.integers(0, 11)))
def test_hits_equal_a_brute_force_search(rows, copies, wanted, unwanted, low, rejected):
    rows = rows[:1] + rows[1:] * copies
    rejected = tuple(row for row in rejected if row < len(rows))
    slots = (Slot("tags", value=wanted, excluded=(unwanted,)), Slot("size", value=f"{low}–7"))
    assert build(rows).hits(Search("d", slots, rejected=rejected)).tolist() == [
        place
        for place, (tags, size) in enumerate(rows)
        if wanted in tags and unwanted not in tags and place not in rejected
        if size is not None and low <= size <= 7
    ]


@given(ROWS, st.sampled_from([1, 30]))
def test_a_slot_varies_when_its_cells_differ(rows, copies):
    catalogue = build(rows[:1] * copies * 3 + rows)
    assert catalogue.varies("tags", catalogue.select({})) == (len({t for t, _ in rows}) > 1)


def test_spellings_merge_and_common_values_come_first():
    cells = ["Hip-Hop", "hip hop", "hip hop", "jazz", "rock", "rock.", "N/A"]
    catalogue = Catalogue.build({"tags": cells}, SLOTS)
    assert catalogue.common("tags", catalogue.select({}), 5) == ["hip hop", "rock", "jazz"]
    assert len(catalogue.select({"tags": "polka"})) == 0
