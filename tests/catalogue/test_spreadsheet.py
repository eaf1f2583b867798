"""A spreadsheet as an office keeps one, from `domain add` to a conversation."""

import json
import re
from datetime import time
from itertools import cycle, product

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iqa_tui.catalogue.spellings import variants

LEVELS = ["Beginner", "Beginner", "Advanced", "Beginners"]
DAYS = ["Tuesday", "Friday", "Tuesday", "Tues", "Friday", "Tuesday"]
FEES = [20, 40, "Free", 60, "£80", 100]
TIMES = [time(10), time(19), time(18, 30)]


@pytest.fixture
def classes(tmp_path, add):
    book = openpyxl.Workbook()
    book.active.append(["Course title", "Level", "Day", "Fee", "Start time"])
    titles = product(("Yoga", "Pottery", "Spanish", "Guitar"), ("Basics", "Club", "for All"))
    for title, *cells in zip(titles, *map(cycle, (LEVELS, DAYS, FEES, TIMES)), strict=False):
        book.active.append([" ".join(title), *cells])
    for note in ([], ["* concessions available, ask at desk"], ["Last updated by Jo"]):
        book.active.append(note)
    book.save(tmp_path / "classes.xlsx")
    slots = "Level,Day,Fee,Start time,Course title"
    return add(tmp_path / "classes.xlsx", "--slots", slots, name="classes")


def test_footnotes_are_no_rows_and_other_forms_of_a_value_are_that_value(classes):
    catalogue = classes.catalogue
    assert catalogue.size == 12
    assert list(catalogue.values("Level")) == ["Advanced", "Beginner"]
    assert list(catalogue.values("Day")) == ["Friday", "Tuesday"]
    assert list(catalogue.values("Start time")) == ["10:00", "18:30", "19:00"]


def test_a_stray_spelling_does_not_change_the_order_of_slots(tmp_path, add):
    rows = "title,level,day\nYoga,low,Mon\nJudo,high,Tue\nTango,{},Wed\nGo,low,Mon\nPolo,high,Tue"
    for name, spelling in (("clean", "low"), ("stray", "Low.")):
        (tmp_path / f"{name}.csv").write_text(rows.format(spelling), encoding="utf-8")
    clean, stray = (add(tmp_path / f"{name}.csv", name=name) for name in ("clean", "stray"))
    assert clean.slots == stray.slots


def test_requests_find_the_rows(classes, run):
    requests = {
        "I want a yoga course": 3,
        "I'd like to learn spanish": 3,
        "a beginners course": 9,
        "a course on tues": 8,
        "courses at 7pm": 4,
        "courses starting at 18:30": 4,
        "a free course": 2,
        "a cheap course": 6,
    }
    typed = "".join(f"{text}\n/new\n" for text in requests)
    lines = run("play", "--json", "--domain", "classes", "--noise", 0, input=typed).stdout
    answers = [json.loads(line) for line in lines.splitlines()[1::2]]
    assert {each["said"]: each["hits"] for each in answers} == requests


def test_during_a_task_the_list_shows_all_that_the_card_asks_for(classes, run):
    settings = classes.folder / "domain.toml"
    text = settings.read_text(encoding="utf-8")
    settings.write_text(re.sub(r"(?s)show = \[.*?\]", "show = []", text), encoding="utf-8")
    options = ("--domain", "classes", "--plain", "--noise", 0, "--seed", 1, "--policy", "give_up")
    typed = "a yoga course\n"
    assert "Yoga Basics\n" in run("play", *options, input=typed).stdout
    assert "Yoga Basics (" in run("play", *options, "--task", input=typed).stdout


@pytest.mark.parametrize("values", [("c", "c#", "c++"), ("a+", "a"), ("1.5", "15"), ("as", "a")])
def test_values_that_only_look_alike_stay_apart(values):
    assert variants(dict.fromkeys(values, 5)) == {}


@given(st.dictionaries(st.text("abs.' ", max_size=6), st.integers(1, 9), max_size=12))
def test_a_variant_leads_straight_to_a_value_that_is_at_least_as_common(rows):
    same = variants(rows)
    assert all(kept not in same and rows[kept] >= rows[key] for key, kept in same.items())
