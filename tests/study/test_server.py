"""The real server in its own process, with bots on its socket."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from threading import Timer
from urllib.error import HTTPError

import pandas as pd
import pytest
from study_bots import DATABASE, Stop, Watched, together, wait_for_outcome
from support import cogzoo, cogzoo_rows
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from cogzoo.fitting import load
from cogzoo.study import export as exporting
from cogzoo.study.store import read_study
from cogzoo.study.web import STUDIES
from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import own_server, read_status


def test_a_dropped_connection_resumes_in_every_phase(write_study):
    study = write_study(conditions=["P1", 11], break_every=1, break_seconds=0.3, longest_break_seconds=60, max_trials=1)
    kinds = ["consent", "instructions", "present", "announce", "trial", "frame", "feedback"]
    with own_server(study, DATABASE) as (server, _):
        bots = [
            Watched(server, kind, lambda message, kind=kind: message["kind"] == kind and message.get("tick", 9) == 9)
            for kind in kinds
        ]
        bots.append(Watched(server, "steady"))
        endings = together(*(bot.persist() for bot in bots))
        assert {(each["outcome"], each["code"]) for each in endings} == {("completed", server["codes"]["completed"])}
    stored = read_study(DATABASE)
    assert (len(stored.participants), sum(each["finished"] for each in stored.trials)) == (8, 4)
    interrupted = [each["data"] for each in stored.trials if not each["finished"]]
    assert any(each["ticks"] >= 9 and each["trial"] == 1 for each in interrupted)
    assert all(row["margin"] == row["recorded_margin"] for row in cogzoo_rows("replay", DATABASE))


def test_nothing_acknowledged_is_lost_to_kill_9_and_people_carry_on(write_study):
    study = write_study(max_trials=2, partner="agent", agent="ble", conditions=[12])
    with own_server(study, DATABASE) as (server, process):

        def kill_in_the_second_trial(message):
            if bot.played == 1 and message.get("tick") == 5:
                process.kill()

        bot = Watched(server, "survivor", kill_in_the_second_trial)
        together(bot.run())
    assert [each["finished"] for each in read_study(DATABASE).trials] == [1, 0]
    with own_server(study, DATABASE) as (server, _):
        bot.url = server["url"].replace("http", "ws") + "play"
        assert together(bot.run())[0]["outcome"] == "completed"
        assert (
            "Another cogzoo server" in cogzoo("serve", study, "--database", DATABASE, "--port", 0, check=False).stderr
        )
    exporting.export(DATABASE, Path("out"))
    trials = pd.read_csv("out/trials.csv")
    assert (trials["trial"].tolist(), len(pd.read_csv("out/interrupted.csv")), len(load("out").trials)) == (
        [1, 2],
        1,
        2,
    )
    assert set(trials.iloc[0][["player_0", "player_1"]]) == {"agent:ble", "human:1"}
    assert trials[["round_trips_ms_0", "round_trips_ms_1"]].notna().sum(axis=1).tolist() == [1, 1]
    assert len(pd.read_csv("out/ticks.csv")) == trials["ticks"].sum()
    assert not any("survivor" in path.read_text() for path in Path("out").glob("*.csv"))


def test_someone_who_leaves_frees_the_partner_and_the_data_stay(write_study):
    with own_server(write_study(max_trials=3, reconnect_seconds=0.5), DATABASE) as (server, _):
        leaver = Watched(server, "leaver", lambda message: message["kind"] == "feedback")
        stayer = Watched(server, "stayer")
        assert together(leaver.run(), stayer.run())[1]["code"] == server["codes"]["partner_left"]
        assert together(leaver.run())[0]["outcome"] == "dropped"
    exporting.export(DATABASE, Path("out"))
    assert len(pd.read_csv("out/trials.csv")) == 1
    assert sorted(Path("out/private/bonuses.csv").read_text().split()) == ["leaver,3.00", "stayer,3.00"]


def test_a_timeout_and_a_match_give_each_person_one_outcome(write_study):
    with own_server(write_study(wait_seconds=0.1, reconnect_seconds=60), DATABASE) as (server, _):

        async def arrive(index):
            await asyncio.sleep(0.004 * index * index)
            return await Watched(server, f"p{index}", lambda message: message["kind"] == "announce").run()

        told_no_partner = sum(bool(each) for each in together(*map(arrive, range(31))))
    people = pd.DataFrame(read_study(DATABASE).participants)
    alone = people["outcome"] == "no_partner"
    assert 0 < alone.sum() == told_no_partner < 31
    assert people.loc[alone, "dyad"].isna().all()
    assert people[~alone].groupby("dyad", dropna=False)["seat"].agg(sorted).tolist() == [[0, 1]] * ((~alone).sum() // 2)


@pytest.mark.parametrize(("delay", "outcome"), [("sum(range(10**7))", "completed"), ("1 / 0", "partner_left")])
def test_an_agent_steps_in_and_a_slow_or_failing_one_holds_up_nobody(write_study, monkeypatch, delay, outcome):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("poor.py").write_text(
        "import numpy as np\nfrom cogzoo.agents import Agent\n"
        f"class Poor(Agent):\n    def act(self, seen):\n"
        f"        if seen[0, 11] > 0.005: {delay}\n        return np.array([2])\n"
    )
    with own_server(write_study(wait_seconds=0.1, when_wait_runs_out="agent", agent="poor:Poor"), DATABASE) as (
        server,
        _,
    ):
        assert together(Watched(server, "one").run())[0]["outcome"] == outcome
    trial = read_study(DATABASE).trials[0]["data"]
    assert "agent:poor:Poor" in (trial["player_0"], trial["player_1"])
    assert outcome != "completed" or trial["agent_late_ticks"] > 10  # the game went on without it


def test_bad_clients_drop_only_themselves_and_ids_are_one_a_person(write_study):
    with own_server(write_study(), DATABASE) as (server, _):
        url = server["url"].replace("http", "ws") + "play"
        good = [Watched(server, name) for name in ("ann", "bob")]

        async def cut_off_by(index, *messages):
            async with connect(url, proxy=None) as socket:
                await socket.send(json.dumps({"token": str(index) * 32, "STUDY_ID": "=1+1"}))
                await socket.recv()
                with suppress(ConnectionClosed):
                    for message in messages:
                        await socket.send(message)
                await socket.wait_closed()
            return True

        move = json.dumps({"type": "move", "value": 1})
        bad = [
            ["x" * 100_000],
            ["{"],
            [b"\x00"],
            ["[" * 9000],
            ['{"type": "move", "value": 7}'],
            ['{"type": "pong", "value": []}'],
            [move] * 1000,
        ]
        *endings, _, _, _, _, _, _, _ = together(
            *(bot.run() for bot in good), *(cut_off_by(index, *each) for index, each in enumerate(bad))
        )
        assert [each["outcome"] for each in endings] == ["completed"] * 2
        assert "bob" not in json.dumps(good[0].seen)
        assert "already joined" in together(Watched(server, "ann").run())[0]["text"]
        assert "no valid Prolific id" in together(Watched(server, "=cmd()").run())[0]["text"]
        assert len(read_status(server)["participants"]) == 2 + len(bad)
        with pytest.raises(HTTPError, match="401") as refusal:
            read_status(server | {"live": "#guess"})
        refusal.value.close()
    exporting.export(DATABASE, Path("out"))
    assert set(pd.read_csv("out/private/prolific.csv")["study_id"].dropna()) == {"'=1+1"}


def test_a_reader_who_stops_reading_is_dropped_and_the_partner_waits_again(write_study):
    with own_server(write_study(conditions=["P1"], reconnect_seconds=0.2), DATABASE) as (server, _):
        deaf, other = (
            Watched(server, "deaf"),
            Watched(server, "other", lambda message: message.get("notice") == "partner_left"),
        )

        async def stop_reading(frame):
            deaf.socket.transport.pause_reading()
            while other.screen.get("notice") != "partner_left":
                await asyncio.sleep(0.1)
            deaf.socket.transport.abort()
            raise Stop

        deaf.on_frame = stop_reading
        together(deaf.run(), other.run())
    assert sorted(each["phase"] for each in read_study(DATABASE).participants) == ["done", "waiting"]


def test_breaks_wait_for_both_and_drop_the_idle(write_study):
    with own_server(
        write_study(
            conditions=[12, 11],
            max_trials=0,
            break_every=1,
            break_seconds=0.1,
            longest_break_seconds=1,
            partner="agent",
            agent="optimal",
        ),
        DATABASE,
    ) as (server, _):
        idle = Watched(server, "idle")

        async def never_ready(screen):
            if screen.get("reason") != "break":
                await Watched.on_screen(idle, screen)

        idle.on_screen = never_ready
        assert together(idle.run())[0]["outcome"] == "dropped"
    assert [each["kind"] for each in idle.seen if each["kind"] != "frame"][-2:] == ["feedback", "break"]


@pytest.mark.parametrize("task", ["color-clouds", "gabor", "urn"])
def test_one_person_studies_keep_the_answer_back_and_resume(write_study, task):
    study = write_study(f'task = "{task}"\n[trials]\ncount = 6\nfeedback = false\nfixation_ms = 0\n')
    with own_server(study, DATABASE) as (server, _):
        bot = Watched(server, "one", lambda message: message.get("progress") == [3, 6])
        assert together(bot.persist())[0]["outcome"] == "completed"
    trials = [each for each in bot.seen if each["kind"] == "stimulus"]
    assert trials[2] == trials[3]
    on_screen = {"kind", "id", "picture", "questions", "flashed", "fixation_ms", "stimulus_ms", "progress", "practice"}
    assert all(each.keys() == on_screen and "It was" not in json.dumps(each) for each in trials)
    exporting.export(DATABASE, Path("out"))
    assert not pd.read_csv("out/trials.csv")["flagged"].any()  # the bot never showed it before it hung up
    assert (load("out").task, load("out").trials["rt"].tolist()) == (task, [0.5] * 6)


def test_rehearse_stores_every_trial(write_study):
    (row,) = cogzoo_rows(
        "rehearse", write_study(), "--dyads", 3, "--trials", 1, "--latency", 150, "--database", DATABASE
    )
    assert (row["trials_played"], row["trials_stored"], row["outcomes"]) == (3, 3, "6 completed")
    assert min(map(int, read_study(DATABASE).trials[0]["data"]["round_trips_ms_0"].split())) >= 150
    cogzoo("replay", DATABASE, "--trial", 1, "--gif", "trial.gif")
    assert Path("trial.gif").read_bytes().startswith(b"GIF")


def test_an_interrupted_rehearsal_waits_for_its_server(write_study, monkeypatch):
    monkeypatch.setattr("subprocess.Popen.terminate", lambda process: Timer(1, process.kill).start())  # slow to stop
    with pytest.raises(KeyboardInterrupt), own_server(write_study(), DATABASE) as (_, process):
        raise KeyboardInterrupt
    assert process.poll() is not None


def test_a_failed_export_leaves_nothing(write_study, monkeypatch):
    with own_server(write_study(), DATABASE):
        pass
    real = exporting.write_csv
    monkeypatch.setattr(
        exporting, "write_csv", lambda table, path: real(table, path) if "trials" in path.name else 1 / 0
    )
    with pytest.raises(ZeroDivisionError):
        exporting.export(DATABASE, Path("exports/out"))
    assert not any(Path("exports").iterdir())


@pytest.mark.parametrize(
    ("top", "settings", "message"),
    [
        ("titel = 'x'", {}, "Unknown key 'titel'"),
        ("", {"wait_seconds": "long"}, "zombie_escape.wait_seconds must be a number"),
        ("", {"conditions": [3, 33]}, "zombie_escape.conditions"),
        ("", {"partner": "agent", "agent": "aias"}, "zombie_escape.agent: The agent 'aias' plays"),
        ("[[questions]]\nquestion = 'q'\noptions = ['a']\nanswer = 'b'", {}, r"questions\[1\].answer"),
        ("[[questions]]\nquestion = 'q'", {}, r"questions\[1\].options is missing"),
        ("[codes]\ncompleted = 'A'\ndropped = 'A'", {}, "codes.completed"),
        ("task = 'urn'\n[trials]\nenv = {others = 3}", {}, "trials.env: Unknown argument 'others'"),
        ("check_attempts = ", {}, "line 4"),
    ],
)
def test_a_mistaken_study_file_names_the_key(write_study, top, settings, message):
    with pytest.raises(ValueError, match=message):
        read_design(write_study(top, **settings))


def test_the_shipped_studies_are_valid():
    assert {read_design(path).study.task for path in STUDIES.glob("*.toml")} == {
        "zombie-escape",
        "color-clouds",
        "gabor",
        "urn",
    }


def test_a_connection_that_goes_silent_near_the_end_voids_the_trial(write_study):
    with own_server(write_study(partner="agent", agent="dash", reconnect_seconds=0.1), DATABASE) as (server, _):
        bot = Watched(server, "one")

        async def dash_then_go_silent(frame):
            if frame["tick"] < 35:  # two dashers are caught at tick 55
                await bot.send("move", value=2)
                await bot.send("pong", value=frame["tick"])

        bot.on_frame = dash_then_go_silent
        together(bot.run())
    (trial,) = read_study(DATABASE).trials
    assert (trial["finished"], "margin" in trial["data"]) == (0, True)


def test_a_crash_of_the_agents_process_costs_only_the_trial(write_study, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("fragile.py").write_text(
        "import os, pathlib, numpy\nfrom cogzoo.agents import Agent\n"
        "class Once(Agent):\n    def act(self, seen):\n"
        "        if seen[0, 11] > 0.005 and not os.path.exists('crashed'):\n"
        "            pathlib.Path('crashed').touch(); os._exit(1)\n"
        "        return numpy.array([2])\n"
    )
    with own_server(write_study(partner="agent", agent="fragile:Once"), DATABASE) as (server, _):
        endings = together(*(Watched(server, name).run() for name in ("ann", "bob")))
    assert [each["outcome"] for each in endings] == ["completed"] * 2
    assert not read_study(DATABASE).trials[0]["finished"]


def test_after_a_restart_those_who_never_return_get_an_outcome_and_what_they_earned(write_study):
    study = write_study(max_trials=2, partner="agent", agent="scripted", conditions=[14], reconnect_seconds=60)
    with own_server(study, DATABASE) as (server, _):
        together(Watched(server, "one", lambda message: message["kind"] == "feedback").run())
    write_study(max_trials=2, partner="agent", agent="scripted", conditions=[14], reconnect_seconds=0.1)
    Path(study).write_text(Path(study).read_text().replace("partial = 3", "partial = 0"))
    with own_server(study, DATABASE) as (server, _):
        person = wait_for_outcome(server, 0)
    stored = read_study(DATABASE)
    assert (person["outcome"], person["bonus"]) == ("dropped", 0.08 * stored.trials[0]["data"]["success"])
    assert sum("server started" in each["event"] for each in stored.events) == 2


def test_leaving_the_waiting_room_is_unpaid_and_visits_do_not_fill_the_study(write_study):
    study = write_study("max_participants = 1", wait_seconds=1, reconnect_seconds=0.1)
    with own_server(study, DATABASE) as (server, _):
        together(Watched(server, "visitor", lambda message: True).run())
        together(Watched(server, "leaver", lambda message: message["kind"] == "waiting").run())
        assert together(Watched(server, "late").run())[0]["text"].startswith("This study is full.")
        person = wait_for_outcome(server, 1)
    assert (person["outcome"], person["bonus"]) == ("dropped", 0)
