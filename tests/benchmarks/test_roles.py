import numpy as np
import pandas as pd
import pytest
from support import cogzoo, cogzoo_rows

from cogzoo.agents import run
from cogzoo.benchmarks import role_analysis as analysis
from cogzoo.benchmarks.experiment import simulate
from cogzoo.fitting import read_trials
from cogzoo.reproduce.roles import roles_report


@pytest.fixture(scope="module")
def played():
    return simulate(dyads=96, seed=77).trials


def test_the_protocol_is_followed(played):
    orders = played.drop_duplicates(["dyad", "condition"]).groupby("dyad")["condition"].agg(tuple)
    assert all(order[:2] == ("P1", "P2") and len(order) == 20 for order in orders)
    assert orders.nunique() == 96
    counts = played.groupby(["dyad", "condition"])["success"].agg(["size", "sum"])
    assert ((counts["sum"] == 3) ^ (counts["size"] - counts["sum"] == 10)).all()
    assert not played["clash"].any()


def test_fresh_dyads_show_the_published_summaries_and_effects(played):
    trials = read_trials(played)
    trials_each, successes, first = (values.mean() for values in analysis.summaries(trials).values())
    assert (abs(trials_each - 7.2) < 0.7, abs(successes - 2.2) < 0.25, abs(first - 2) < 0.6) == (True, True, True)
    for pairs in analysis.contrasts(trials).values():
        assert analysis.paired_test(pairs)["t"] > 3


@pytest.mark.parametrize("baiter", [0, 1])
def test_full_skill_brings_about_the_intended_baiter_wherever_it_can_win(baiter):
    winnable = ["P1", "P2", *range(10, 19), 4, 5, 6, *([1, 2, 3], [7, 8, 9])[baiter]]
    agent = f"wsls(skill=1, top_first={1 - baiter}, switch_after_win=0)"
    trials = run("ZombieEscape", [agent], 68, env_args={"condition": winnable, "episode": "condition"}).trials
    assert trials["success"].all()
    assert (trials["baiter"] == baiter).all()


def test_skill_and_practice_improve_play():
    def trials(skill):
        agent = "wsls(top_first=1, switch_after_win=0, switch_after_loss=0)"
        settings = {"condition": 3, "skill": skill}
        return pd.DataFrame(run("RoleChoice", [agent], 400, env_args=settings).trials)

    assert trials(0.3)["success"].mean() + 0.1 < trials(0.7)["success"].mean() < trials(0.95)["success"].mean() - 0.1
    clumsy = trials(0.4)
    by_try = clumsy.groupby(clumsy.groupby("episode").cumcount())["margin"].mean()
    assert by_try[6] < by_try[0] - 20


def test_players_who_choose_alone_clash_and_sometimes_settle_it():
    trials = simulate(["ble(alone=True)"], 6).trials
    assert 0.2 < trials["clash"].mean() < 0.6
    assert trials.loc[trials["clash"], "intended_baiter"].isna().all()
    assert 0.05 < trials.loc[trials["clash"], "success"].mean() < 0.95


@pytest.mark.parametrize("pair", [["ble(alone=True)", "ble"], ["ble", "ble(alone=True)"]])
def test_one_who_chooses_alone_shares_no_coin_from_either_seat(pair):
    assert 0.2 < simulate(pair, 6).trials["clash"].mean() < 0.6


def test_simulate_writes_trials_and_ticks_that_agree():
    rows = cogzoo_rows(
        "simulate", "--agent", "wsls", "--partner", "ppo", "--dyads", 2, "--out", "t.csv", "--ticks", "k.csv"
    )
    trials = pd.read_csv("t.csv", dtype={"condition": str})
    ticks = pd.read_csv("k.csv", dtype={"condition": str})
    assert trials["margin"].tolist() == pytest.approx([row["margin"] for row in rows])
    assert ticks.groupby(["dyad", "order", "trial"])["tick"].max().tolist() == trials["ticks"].tolist()
    assert ticks.iloc[0][["x_0", "x_1", "zombie_x", "zombie_y"]].tolist() == [400, 400, 800, 320]
    assert "--overwrite" in cogzoo("simulate", "--out", "t.csv", check=False).stderr


def small_table():
    margins, baiters = [300, 200, 40, -10, 90], [0, 0, 1, 0, 0]
    return pd.DataFrame({"dyad": "a", "condition": 3, "trial": range(1, 6), "baiter": baiters, "margin": margins}).eval(
        "success = margin <= 0"
    )


def test_switches_by_hand():
    switches = analysis.switches(read_trials(small_table()))
    assert switches["switched"].tolist() == [False, True, True, False]
    assert switches[["role_wins", "role_losses"]].to_numpy().tolist() == [[0, 1], [0, 2], [0, 1], [1, 2]]
    np.testing.assert_allclose(
        switches["role_slope"], [np.nan, -100, np.nan, np.polyfit(range(3), [300, 200, -10], 1)[0]]
    )


def test_the_regression_finds_a_planted_effect():
    agent = "wsls(skill=0.8, switch_after_win=0.1, switch_after_loss=0.6)"
    effects = analysis.switch_regression(read_trials(simulate([agent], 24).trials)).set_index("predictor")["z"]
    assert effects["won"] < -6
    assert effects["trials_in_all"] == pytest.approx(0, abs=3)


@pytest.mark.parametrize("rows", [1, 9, 40, 400])
def test_unfinished_dyads_are_analysed_as_far_as_they_go(played, rows, tmp_path, monkeypatch):
    monkeypatch.setattr("cogzoo.reproduce.wsls_null._MATCHING_DYADS", 4)  # only its precision depends on that
    report = roles_report(read_trials(played.head(rows)), "table", [], 0)
    assert f"{rows} trials" in report.save(tmp_path).read_text()


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("condition", 19, "row 3, column condition: '19' is not one of P1, P2, 1 to 18"),
        ("margin", 15, "row 3, column margin: '15' contradicts success"),
        ("trial", 3, "row 3, column trial: '3' comes twice"),
        ("trial", 9, "row 4, column trial: '5' follows a missing trial"),
        ("baiter", 2, "row 3, column baiter"),
    ],
)
def test_a_wrong_row_is_named(column, value, message):
    table = small_table()
    table.loc[3, column] = value
    with pytest.raises(ValueError, match=message):
        read_trials(table)
    with pytest.raises(ValueError, match=f"no column {column}"):
        read_trials(table.drop(columns=column))


def test_wsls_dyads_give_no_evidence_beyond_the_null(played):
    def beyond(trials):
        rows = roles_report(read_trials(trials), "table", [], 0).rows()
        return {row["effect"] for row in rows if row.get("beyond_null") == "yes"}

    assert len(beyond(simulate(["wsls"], 32, seed=5).trials)) <= 1  # of 17 ranges, each of 95%
    assert "4.9 regression, role_wins (z)" in beyond(played[played["dyad"] <= 32])


def test_a_folder_gives_all_its_dyads(tmp_path):
    for name, dyad in [("trials.csv", "a"), ("trials-2.csv", "b")]:
        small_table().assign(dyad=dyad).to_csv(name, index=False)
    assert sorted(set(read_trials(tmp_path)["dyad"])) == ["a", "b"]
