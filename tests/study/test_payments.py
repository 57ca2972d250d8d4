"""Codes, actions and amounts, and paying nobody twice."""

from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from study_bots import DATABASE, Watched, at, together
from support import cogzoo, cogzoo_rows

from cogzoo.study.export import export
from cogzoo.study.payments import mark_paid
from cogzoo.study.web import STUDIES
from cogzoo.study.web.pay import Pay
from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import own_server, read_status

URN = 'task = "urn"\n[trials]\ncount = 20\nfeedback = false\nfixation_ms = 0\n[pay]\nper_success = 0.1\npartial = 2.5\n'


def press(server, person, action, token=None):
    headers = {"Authorization": "Bearer " + (token or server["live"].partition("#")[2])}
    request = Request(f"{server['url']}participants/{person}/{action}", method="POST", headers=headers)
    build_opener(ProxyHandler({})).open(request, timeout=60).close()


def bonuses(folder):
    export(DATABASE, Path(folder))
    return {
        path.name: [line.split(",")[0] for line in path.read_text().split()]
        for path in Path(folder, "private").glob("bonus*")
    }


@pytest.mark.parametrize("name", [path.stem for path in STUDIES.glob("*.toml")])
def test_quitting_a_shipped_study_never_pays_more_than_finishing(name):
    pay = read_design(name).study.pay

    @given(st.integers(0, 60), st.integers(0, 19))
    def check(successes, conditions):
        person = {"trials": 1 + successes, "successes": successes, "conditions": conditions}
        assert pay.bonus("dropped", person) <= pay.bonus("completed", person)
        assert pay.bonus("partner_left", person) < 10 + pay.bonus("completed", person)  # the dissertation's reward

    check()


def test_each_study_id_gets_its_own_file_and_nobody_is_listed_once_paid(write_study):
    with own_server(write_study(URN), DATABASE) as (server, _):

        def take_part(name, study_id, until=lambda message: False):
            bot = Watched(server, name, until)
            bot.hello["STUDY_ID"] = study_id
            return together(bot.run())[0]

        shown = take_part("ann", "abc1")
        take_part("bob", "../Other")
        take_part("test", None)
        take_part("quitter", "abc1", lambda message: message.get("progress") == [3, 20])
        take_part("reader", "abc1", at("instructions"))
        take_part("late", "abc1", lambda message: message.get("progress") == [2, 20])
        first = bonuses("first")
        assert (first.pop("bonuses-abc1.csv"), first.pop("bonuses-no-study-id.csv"), list(first.values())) == (
            ["ann"],
            ["test"],
            [["bob"]],
        )
        with pytest.raises(HTTPError, match="401") as refusal:
            press(server, 4, "close", token="guess")
        refusal.value.close()
        press(server, 4, "close")
        press(server, 2, "paid")
        assert cogzoo_rows("paid", DATABASE, "first/private/bonuses-abc1.csv")[0]["marked"] == 1
        assert [each["paid"] for each in read_status(server)["participants"]] == [True, True] + [False] * 4
        assert "live page" in cogzoo("close", DATABASE, check=False).stderr
    assert cogzoo_rows("close", DATABASE) == [{"closed_out": 2, "amount": 2.5}]
    second = bonuses("second")
    assert (second["bonuses-abc1.csv"], sum(map(len, second.values()))) == (["quitter", "late"], 3)
    people = pd.read_csv("second/private/prolific.csv", dtype={"code": str}).set_index("prolific_pid")
    earned = 0.1 * pd.read_csv("second/trials.csv").query("participant == 1")["correct"].sum()
    assert people.loc["ann", ["code", "action", "amount"]].tolist() == [shown["code"], "approve", pytest.approx(earned)]
    assert people.loc["quitter", ["action", "amount"]].tolist() == ["request return", 2.5]
    assert (people.loc["reader", "amount"], pd.isna(people.loc["quitter", "code"])) == (0, True)

    Path("edited.csv").write_text("late;2,50;\nquitter,25.00\n")
    with pytest.raises(ValueError, match=r"line 2: quitter is owed 2\.50"):
        mark_paid(DATABASE, [Path("edited.csv")])
    assert bonuses("third") == second


def test_the_rate_is_stated_as_it_is_paid():
    assert Pay(per_success=0.125).terms(False)[0] == "Each success earns a bonus of $0.125."
