"""Every row of a table is used, reported as dropped, or named in an error."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from cogzoo import Notice
from cogzoo.fitting import load

HEADER = "participant,own_red,chose_red_1,confident_1,chose_red_2,confident_2,choice,rt,note"
ROWS = [f"{1 + row // 6},{row % 9},{row % 2},1,0,{row % 2},{['red', 'green'][row % 3 % 2]},0.5,ok" for row in range(12)]


def read(rows=ROWS, header=HEADER, name="urn.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([header, *rows]) + "\n")
    return load(name)


def with_notes(notes):
    return [row.replace("ok", notes.get(index, "ok")) for index, row in enumerate(ROWS)]


@pytest.mark.parametrize("notes", [{2: '"tired'}, {2: '"tired', 7: 'awake"'}])
def test_a_stray_quote_names_its_row(notes):
    with pytest.raises(ValueError, match="row 4 opens a quote"):
        read(with_notes(notes))


@given(st.dictionaries(st.integers(0, 11), st.text('a" ,', max_size=4), max_size=3))
def test_no_note_costs_a_row_in_silence(notes):
    try:
        trials = read(with_notes(notes)).trials
    except ValueError as error:
        assert "row " in str(error)
    else:
        assert trials["own_red"].tolist() == [row % 9 for row in range(12)]


def test_a_stray_quote_is_found_in_the_header_and_in_short_rows():
    with pytest.raises(ValueError, match="header row opens a quote"):
        read(with_notes({5: 'screen 15"'}), HEADER.replace("note", '"note'))
    with pytest.raises(ValueError, match="row 4 opens a quote"):
        read(with_notes({2: '"slow', 3: 'fast"'}), HEADER + ",comment")


def test_whatever_is_not_read_is_reported():
    with pytest.warns(Notice, match="other2_chose_red"):
        read(header=HEADER.replace("chose_red_2,confident_2", "other2_chose_red,other2_confident"))
    with pytest.warns(Notice, match="sample_size_note"):
        read(header=HEADER.replace("note", "sample_size_note"))
    read(name="folder/a.csv")
    Path("folder/site/day").mkdir(parents=True)
    read(name="folder/site/day/b.csv")
    with pytest.warns(Notice, match="not read are site"):
        load("folder")
    book = Workbook()
    for line in [HEADER, *ROWS]:
        book.active.append(line.split(","))
    book.create_sheet("More").append(ROWS[0].split(","))
    book.save("two.xlsx")
    with pytest.warns(Notice, match="not More"):
        load("two.xlsx")


def test_a_quoted_note_of_two_lines_is_one_cell():
    assert read(with_notes({2: '"tired,\nthen awake"'})).trials["note"][2] == "tired,\nthen awake"


@pytest.mark.parametrize("spelling", ["chose_red_3", "chose_rde_2", "chose_red_0"])
def test_a_column_that_nearly_matches_is_never_ignored(spelling):
    with pytest.raises(ValueError, match=r"chose_r"):
        read(header=HEADER.replace("chose_red_2", spelling))


def test_another_spelling_of_a_numbered_column_is_read():
    pd.testing.assert_frame_equal(read(header=HEADER.replace("red_", "red")).trials, read().trials)


def test_choice_wins_over_response():
    trials = {"configuration": 1, "x": 0.0, "y": 0.0, "choice": [0, 1, 2], "response": [3, 1, 2], "confidence": 1}
    assert load(pd.DataFrame(trials)).trials["choice"].tolist() == [0, 1, 2]


def test_a_folder_gives_all_its_files():
    read(name="folder/trials.csv")
    read(["3" + row[1:] for row in ROWS[:4]], name="folder/late.csv")
    assert load("folder").trials.groupby("participant").size().to_dict() == {"1": 6, "2": 6, "3": 4}


def test_python_is_told_when_people_are_pooled_or_trials_dropped():
    with pytest.warns(Notice, match="one person's"):
        read(header=HEADER.replace("participant", "who"))
    with pytest.warns(Notice, match="1 missed trial"):
        assert len(read([*ROWS, "2,3,1,1,1,1,,0.5,ok"]).trials) == 12


def test_a_bad_response_time_costs_only_that_cell():
    with pytest.warns(Notice, match="rt"):
        trials = read([ROWS[0].replace("0.5", "slow"), *ROWS[1:]]).trials
    assert trials["rt"].isna().tolist() == [True] + [False] * 11


@pytest.mark.parametrize("change", [lambda x: x + 45, lambda x: -x])
def test_stimuli_that_contradict_their_categories_are_refused(change):
    random = np.random.default_rng(0)
    category = random.integers(2, size=400)
    orientation = random.normal(8 * category - 4, 5)
    trials = {"task": "A", "difficulty": 1, "category": category, "choice": category, "confidence": 2}
    assert len(load(pd.DataFrame(trials | {"orientation": orientation})).trials) == 400
    with pytest.raises(ValueError, match="categor"):
        load(pd.DataFrame(trials | {"orientation": change(orientation)}))


def test_an_unknown_kind_of_difficulty_is_not_taken_for_contrast():
    random = np.random.default_rng(0)
    category = random.integers(2, size=600)
    columns = {"Subj_idx": 1, "Stimulus": category + 1, "Response": category + 1, "Confidence": 2}
    columns |= {"Difficulty": random.integers(1, 4, 600), "Orientation": random.normal(0, 3 + 9 * category)}
    columns["Confidence"] = random.integers(1, 5, 600)
    assert not {"x", "strength", "contrast"} & set(load(pd.DataFrame(columns)).trials)
    with pytest.raises(ValueError, match="contrast"):
        load(pd.DataFrame(columns), "gabor")


def test_a_sparse_workbook_costs_what_its_cells_cost():
    book = Workbook()
    for line in [HEADER, *ROWS]:
        book.active.append(line.split(","))
    book.active["XFD2"] = book.active["A60000"] = " "
    book.save("far.xlsx")
    expected = read().trials
    tracemalloc.start()
    try:
        trials = load("far.xlsx").trials
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    pd.testing.assert_frame_equal(trials, expected)
