"""What each released version stored still opens, and gives the values that it gave."""

import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from support import cogzoo_rows

from cogzoo.agents.fit_file import load_fits
from cogzoo.benchmarks.evaluation import evaluate
from cogzoo.fitting import Settings, Workers, compare, fit, load
from cogzoo.fitting.problem import Problem
from cogzoo.study.export import export
from cogzoo.study.store import read_study
from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import own_server, read_status

RELEASED = Path(__file__).with_name("0.1.0")


@pytest.fixture(autouse=True)
def copies(scratch_folder):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["agent-study", "dyad-study", "gabor-study"])
def test_a_study_exports_every_row_and_value(name):
    export(Path(f"{name}.sqlite"), Path("out"))
    then = pd.read_csv(f"{name}-trials.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out/trials.csv")[then.columns], then)
    assert len(load("out").trials) == len(then)


@pytest.mark.parametrize("name", ["agent-study", "dyad-study"])
def test_a_study_replays_to_the_same_margins(name):
    margins = sorted(row["margin"] for row in cogzoo_rows("replay", f"{name}.sqlite"))
    assert margins == pytest.approx(sorted(pd.read_csv(f"{name}-trials.csv")["margin"]))


def test_a_study_file_is_served_with_the_same_protocol():
    written, read = tomllib.loads(Path("dissertation.toml").read_text()), read_design("dissertation.toml").study
    assert read.instructions == written["instructions"]
    assert {key: getattr(read.zombie_escape, key) for key in written["zombie_escape"]} == written["zombie_escape"]
    with own_server("dissertation.toml", Path("new.sqlite")) as (server, _):
        assert read_status(server)["participants"] == []
    assert read_study(Path("new.sqlite")).about["task"] == "zombie-escape"


def test_a_fit_gives_the_same_log_likelihoods():
    fits, people = load_fits("wsls.json"), dict(load("roles.csv").participants())
    problem = Problem.of("wsls", fits.task, Settings())
    for each in fits.participants:
        found = (
            problem.likelihood(problem.family.layout.fitted(people[each["participant"]]))
            .score(each["params"])
            .log_likelihood
        )
        assert found == pytest.approx(each["log_likelihood"], abs=1e-9)
    assert fits.participants[0]["log_likelihood"] == pytest.approx(-70.458, abs=1e-3)
    ble = fit("ble", "roles.csv", workers=Workers(1))
    assert {row["model"] for row in compare([fits, ble])} == {"wsls", "ble"}


@pytest.mark.parametrize(
    ("env_id", "agent", "episodes", "column", "expected", "tolerance"),
    [
        ("ColorClouds", "aias.json(participant='S4')", 2000, "mean_p_correct", 0.648, 0.001),
        ("AIASSampling", "sampling-policy.npz", 2000, "mean_return", 0.75706, 1e-5),
        ("ZombieEscape", "zombie-policy.npz", 36, "success_rate", 1, 0),
    ],
)
def test_fits_and_policies_play_as_they_did(env_id, agent, episodes, column, expected, tolerance):
    assert evaluate(env_id, [agent], episodes)[0][column] == pytest.approx(expected, abs=tolerance)


def test_a_compiled_task_written_for_the_first_release_still_works():
    Path("drawn.py").write_text(
        "import cogzoo, pygame, own_task\n"
        "class Drawn(own_task.BanditGame):\n"
        "    def draw(self, row): return pygame.Surface((40, 30))\n"
        "cogzoo.register('Drawn-v0', Drawn)\n"
    )
    shown = cogzoo_rows("eval", "drawn:Drawn-v0", "--agent", "random", "--episodes", 400, "--gif", "bandit.gif")
    assert shown[0]["mean_return"] == pytest.approx(10, abs=0.7)
    assert Path("bandit.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize("name", ["agent-study", "dyad-study", "gabor-study"])
def test_a_study_is_upgraded_in_place_with_its_tallies(name):
    database, then = Path(f"{name}.sqlite"), pd.read_csv(f"{name}-trials.csv")
    before = read_study(database)
    assert cogzoo_rows("close", database)[0]["closed_out"] == 0
    after = read_study(database)
    assert (after.about["version"], after.participants, after.trials) == (2, before.participants, before.trials)
    owner, outcome = ("dyad", "success") if "dyad" in then else ("participant", "correct")
    for person in after.participants:
        own = then[then[owner] == (person["dyad"] or person["id"])]
        assert (person["trials"], person["successes"]) == (len(own), own[outcome].sum())
