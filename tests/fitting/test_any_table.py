"""Any laboratory's table of categories, choices and confidence."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogzoo import Notice
from cogzoo.data.published import CONFIDENCE_DATABASE, checksums
from cogzoo.fitting import load

RANDOM = np.random.default_rng(0)
CATEGORY = RANDOM.integers(2, size=300)
CHOICE = np.where(RANDOM.random(300) < 0.8, CATEGORY, 1 - CATEGORY)
RATING = RANDOM.integers(1, 5, 300)


def table(**columns):
    usual = {"Subj_idx": np.arange(300) // 100, "Stimulus": CATEGORY, "Response": CHOICE, "Confidence": RATING}
    return pd.DataFrame(usual | columns)


def responses(data):
    return data.trials[["category", "choice", "confidence"]].to_numpy().T.tolist()


CLEAN = [CATEGORY.tolist(), CHOICE.tolist(), RATING.tolist()]


@given(
    st.sampled_from([(0, 1), (1, 2), (-1, 1), (-45.5, 45.5), ("Left", "right"), (False, True), (2, 10)]),
    st.sampled_from([(1, 2, 3, 4), (0.25, 0.5, 0.75, 1), (-3, -1, 1, 3), (0, 33, 66, 99)]),
)
def test_codes_and_scales_make_no_difference(codes, scale):
    coded = table(
        Stimulus=np.take(codes, CATEGORY), Response=np.take(codes, CHOICE), Confidence=np.take(scale, RATING - 1)
    )
    assert responses(load(coded)) == CLEAN


@pytest.mark.parametrize("mark", ["", "NaN", "N", "miss", -1, 99, -999])
@pytest.mark.parametrize("column", ["Response", "Confidence", "Stimulus"])
def test_missed_trials_are_dropped_and_reported_however_they_are_marked(column, mark):
    marked = table().astype(object)
    marked.loc[[3, 4], column] = mark
    with pytest.warns(Notice, match=f"2 whose {column} is .* \\(rows 3, 4\\)") as notices:
        data = load(marked)
    assert responses(data) == np.delete(CLEAN, [3, 4], axis=1).tolist()
    assert [len(str(each.message).splitlines()) for each in notices] == [2]


def test_a_long_scale_is_cut_at_each_participants_quantiles():
    ratings = np.tile(np.arange(100), 3) + 1000 * (np.arange(300) // 100)
    trials = load(table(Confidence=ratings), confidence_levels=4).trials
    assert trials["confidence"].tolist() == np.tile(np.repeat([1, 2, 3, 4], 25), 3).tolist()
    assert load(table(Confidence=ratings)).trials["confidence"].max() == 6


@pytest.mark.parametrize(
    ("columns", "cause", "options"),
    [
        (
            {"Confidence": np.take(["no", "low", "high", "sure"], RATING - 1)},
            "--confidence-order",
            {"confidence_order": "no,low,high,sure"},
        ),
        ({"Response": np.take(["j", "f"], CHOICE)}, "--recode", {"recode": {"j": 0, "f": 1}}),
        ({"Response": 2 - CHOICE}, "--recode", {"recode": {2: 0}}),
        (
            {"Stimulus": RANDOM.normal(size=300), "Truth": CATEGORY},
            "--column category",
            {"columns": {"category": "truth"}},
        ),
        ({"Confidence": 1, "Wager": RATING}, "--column confidence", {"columns": {"confidence": "Wager"}}),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(columns, cause, options):
    with pytest.raises(ValueError, match=cause):
        load(table(**columns))
    assert responses(load(table(**columns), **options)) == CLEAN


def test_shifted_codes_are_paired_and_an_estimation_task_is_refused():
    assert responses(load(table(Stimulus=CATEGORY + 1))) == CLEAN
    with pytest.raises(ValueError, match="no choice among 2 to 32"):
        load(table(Stimulus=np.arange(300), Response=np.arange(300)[::-1]))
    with pytest.raises(ValueError, match="--where"):
        load(table(Response=np.where(np.arange(300) % 3, CHOICE, 7)))


def test_no_column_is_used_for_its_name_alone():
    named = table(strength=RATING, x=RATING, Contrast=RATING)
    assert set(load(named).extra_columns) == {"strength_original", "x_original", "Contrast"}
    assert load(named, strength="contrast").trials["strength"].tolist() == RATING.tolist()
    with pytest.raises(ValueError, match="--stimulus"):
        load(table(Signed=(2 * CATEGORY - 1) * RATING), strength="Signed")


def test_a_filter_is_interpreted_and_never_run():
    trials = table(**{"Task name": np.take(["a", "B"], np.arange(300) % 2), "Block": np.arange(300) // 50})
    kept = load(trials, where="`Task name` == 'b' and not (1 < block <= 3 or Block in [5])").trials
    assert (set(kept["Task name"]), set(kept["Block"]), len(kept)) == ({"B"}, {0, 1, 4}, 75)
    for wrong, cause in {
        "open('made', 'w') == 1": "Cannot read",
        "Block = 1": "Cannot read",
        "Nope > 1": "no column",
        "Block > 9": "no row",
    }.items():
        with pytest.raises(ValueError, match=cause):
            load(trials, where=wrong)
    assert not Path("made").exists()


def test_a_folder_gets_one_scale_and_loaded_trials_load_again():
    Path("lab").mkdir()
    trials = table(Confidence=np.where(np.arange(300) < 100, RATING.clip(2), RATING), Level=RATING % 2)
    for who, own in trials.groupby("Subj_idx"):
        own.drop(columns="Subj_idx").to_csv(f"lab/{who}.csv", index=False, sep=";" if who else ",")
    data = load("lab", strength="Level")
    assert responses(data) == responses(load(trials))
    pd.testing.assert_frame_equal(load(data.trials).trials, data.trials, check_like=True)


@pytest.mark.parametrize("experiment", [1, 3])
def test_adler_and_mas_other_experiments_get_their_own_stimuli(experiment):
    is_a = (np.arange(300) % 2 == 0) & (experiment == 1)
    orientation = RANDOM.normal(is_a * (8 * CATEGORY - 4), np.where(is_a, 5, 3 + 9 * CATEGORY))
    trials = table(
        Stimulus=CATEGORY + 1, Response=CHOICE + 1, Orientation=orientation, Difficulty=np.arange(300) % 6 + 1
    )
    path = f"data_Adler_2018_Expt{experiment}.csv"
    (trials.assign(Task=np.where(is_a, "A", "B")) if experiment == 1 else trials).to_csv(path, index=False)
    read = load(path).trials
    assert read["x"].tolist() == pytest.approx(orientation)
    assert read["sd_1"].tolist() == np.where(is_a, 5, 12).tolist()
    if experiment == 3:
        assert np.log(read["contrast"][:6]).tolist() == pytest.approx([-1.5, -2, -2.5, -3, -3.5, -4])


def test_the_twelve_files_load_by_name(human_data):
    options = {"Desender_2016": {"confidence_order": "diff,easy"}}
    data = {name: load(name.lower(), **options.get(name, {})).trials for name in CONFIDENCE_DATABASE}
    assert [len(data[name]) for name in ("Shekhar_2018", "Maniscalco_2017_expt2")] == [13_680, 20_850]
    assert {name: each["n_categories"][0] for name, each in data.items() if each["n_categories"][0] > 2} == {
        "Chetverikov_2014_exp4": 3,
        "Yeon_2019": 4,
    }
    assert set(data["Denison_2018"]["sd_1"]) == {12}
    published = dict(line.split()[::-1] for line in (human_data / "SHA256SUMS").read_text().splitlines())
    assert all(checksums()[name] == digest for name, digest in published.items() if name.startswith("confidence"))


@pytest.mark.parametrize(
    "marks", [{"Confidence": 9}, {"Confidence": 666}, {"Stimulus": 999, "Response": 999}, {"Subj_idx": "NaN"}]
)
def test_other_rare_marks_are_dropped_too(marks):
    marked = table().astype(object)
    marked.loc[[3, 4], list(marks)] = list(marks.values())
    assert responses(load(marked)) == np.delete(CLEAN, [3, 4], axis=1).tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"Confidence": np.take([50, 60, 70, 99], RATING - 1)},
        {"Confidence": (2 * CHOICE - 1) * (RATING - 0.5) + 4.5},
        {"Confidence": np.where(np.arange(300) % 2, RATING * 0.1, RATING / 10)},
        {"Stimulus": np.take(["+", "-"], CATEGORY), "Response": np.take(["+", "-"], CHOICE)},
        {"Stimulus": np.take(["Left", "None"], CATEGORY), "Response": np.take(["Left", "None"], CHOICE)},
        {"Category": 1 - CATEGORY, "Choice": 1 - CHOICE},
    ],
)
def test_answers_that_only_look_odd_are_kept(columns):
    assert responses(load(table(**columns))) == CLEAN


def test_data_that_must_be_misread_are_pointed_out():
    with pytest.warns(Notice, match=r"other way round: participant\(s\) 0\)"):
        load(table(Response=np.where(np.arange(300) < 100, 1 - CHOICE, CHOICE)))
    values = table(A=-CATEGORY, B=CATEGORY - 1, P=0.2, Q=0.8, X=np.where(np.arange(300) == 7, 999, RATING))
    for options, cause in [
        ({"log_likelihoods": "B,A"}, "contradict"),
        ({"log_likelihoods": "P,Q"}, "probabilities"),
        ({"stimulus": "X"}, "row 7"),
        ({"strength": "X"}, "row 7"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load(values, **options)
    own_study = table(Difficulty=1, Task="A", Orientation=(2 * CATEGORY - 1) * RATING)
    assert load(own_study).task == "categorization"


def test_someone_who_is_always_sure_gets_the_top_level():
    ratings = np.where(np.arange(300) < 100, 100, np.arange(300) % 101)
    assert set(load(table(Confidence=ratings)).trials["confidence"][:100]) == {6}
