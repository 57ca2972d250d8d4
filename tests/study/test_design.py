"""Arms, blocks, lists of trials and questionnaires."""

import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from study_bots import DATABASE, Hasty, Watched, at, together
from support import cogzoo_rows

from cogzoo.fitting import load
from cogzoo.study.export import export
from cogzoo.study.web.design import williams_design
from cogzoo.study.web.markup import Markup
from cogzoo.study.web.procedure import read_design
from cogzoo.study.web.rehearsal import own_server

URN = 'task = "urn"\n[trials]\ncount = 2\nfeedback = false\nfixation_ms = 0\n'
RATING = """
[[questionnaires]]
name = "liking"
when = "after-each-block"
items = [{ name = "fun", kind = "scale", question = "Fun?" }]
"""


def entries(kind, **tables):
    return "".join(f'[[{kind}]]\nname = "{name}"\n{table}\n' for name, table in tables.items())


def exported(name="trials"):
    if not Path("out").exists():
        export(DATABASE, Path("out"))
    return pd.read_csv(f"out/{name}.csv")


@given(st.integers(2, 12))
def test_each_block_comes_equally_often_in_each_place_and_after_each_other(size):
    rows = williams_design(size)
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(set(places.values()))) == (size**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (size * (size - 1), 1)


def test_arms_and_orders_are_balanced_among_those_who_finish(write_study):
    arms = entries("arms", few="env = {n_others = 1}", many="env = {n_others = 12}")
    blocks = entries("blocks", warm="practice = true\ncount = 1", a="seed = 5", b="env = {sample_size = 3}")
    study = write_study(URN + arms + blocks + RATING + "[[questions]]\nquestion = 'q'\noptions = ['y']\nanswer = 'y'\n")

    async def fail_the_check(bot, screen):
        await bot.send("answer", screen=screen["id"], agree=True, answers=["no"])

    with own_server(study, DATABASE) as (server, _):
        for index in range(15):
            bot = Watched(server, f"p{index}")
            if index % 2:
                bot.on_screen = lambda screen, bot=bot: fail_the_check(bot, screen)
            together(bot.run())
    people, trials, answers = exported("participants"), exported(), exported("questionnaires")
    finished = people[people["outcome"] == "completed"]
    assert finished.groupby(["arm", "block_order"]).size().tolist() == [2, 2, 2, 2]
    assert set(finished["block_order"]) == {"warm, a, b", "warm, b, a"}
    assert set(people["failed_checks"]) == {0, 3}
    assert trials.groupby("participant")["trial"].agg(list).tolist() == [[1, 2, 3, 4, 5]] * 8
    assert (trials["practice"] == (trials["block"] == "warm")).all()
    assert (trials["chose_red_12"].notna() == (trials["arm"] == "many")).all()
    assert ((trials["sample_size"] == 3) == (trials["block"] == "b")).all()
    shared = trials[(trials["block"] == "a") & (trials["arm"] == "many")].filter(regex="own_red|chose_red")
    assert len(shared.drop_duplicates()) == 2
    assert answers.groupby("participant")["block"].agg(set).tolist() == [{"a", "b"}] * 8
    assert len(load("out", where="arm == 'few' and block != 'b'").trials) == 4 * 2

    rows = cogzoo_rows("versus", "out", "--agent", "optimal", "random")
    theirs = trials[~trials["practice"]].groupby(["arm", "block"])["correct"].mean()
    accuracy = {
        (row["arm"], row["block"]): row["mean"]
        for row in rows
        if (row["table"], row.get("player")) == ("Accuracy", "participants")
    }
    assert accuracy == pytest.approx(theirs.to_dict())
    ratings = {(row["arm"], row["block"]): row["mean"] for row in rows if row["table"] == "Ratings"}
    assert ratings == pytest.approx(answers.groupby(["arm", "block"])["value"].mean().to_dict())


def test_people_stay_together_and_play_custom_and_repeated_conditions_under_another_rule(write_study):
    Path("list.csv").write_text("My conditions\n\nCondition;DX;zombie_x\nnear;20,5;430\nnear;20,5;430\n")
    arms = entries("arms", people='partner = "human"', script='partner = "agent"\nagent = "dash"')
    blocks = entries(
        "blocks",
        warm="practice = true",
        main='conditions = "list.csv"\nzombie = "first-arrival"\nmax_trials = 11\ncatch_radius = 60',
    )
    with own_server(write_study(end=arms + blocks + RATING, idle_trials=99), DATABASE) as (server, _):
        bots = [Hasty(server, f"p{index}") for index in range(4)]
        assert [each["outcome"] for each in together(*(bot.run() for bot in bots))] == ["completed"] * 4
    trials = exported()
    pairs = trials[trials["arm"] == "people"]
    assert pairs["dyad"].nunique() == 2
    assert len({frozenset(each) for each in zip(pairs["player_0"], pairs["player_1"], strict=True)}) == 1
    main = load("out").trials.query("block == 'main'")
    assert set(zip(main["condition"], main["dx"], main["zombie"], strict=True)) == {("near", 20.5, "first-arrival")}
    assert main.groupby("dyad")["order"].max().tolist() == [2, 2, 2]
    assert all(row["margin"] == pytest.approx(row["recorded_margin"]) for row in cogzoo_rows("replay", "out"))
    rows = cogzoo_rows("versus", "out", "--agent", "dash")
    margins = {(row["partner"], row["player"]): row for row in rows if row["table"] == "Margin"}
    assert (margins["human", "participants"]["n"], margins["dash", "participants"]["n"]) == (1, 2)
    assert margins["dash", "dash"]["mean"] == pytest.approx(margins["dash", "participants"]["mean"], abs=10)


@pytest.mark.parametrize(
    ("task", "listed", "shown"),
    [
        ("urn", "own_red,chose_red_1,confident_1,marble\n1,yes,no,Red\n7,0,1,green\n4,1,1,red\n", "own_red"),
        ("color-clouds", "configuration,x,y,category\n1,1,0,0\n2,7,5,1\n1,4,9,2\n", "x"),
    ],
)
def test_a_list_of_trials_is_played_in_its_order_and_may_not_change(write_study, task, listed, shown):
    Path("list.csv").write_text(listed)
    study = write_study(f'task = "{task}"\n[trials]\nfile = "list.csv"\nfeedback = false\nfixation_ms = 0\n')
    facts = read_design(study).facts()
    with own_server(study, DATABASE) as (server, _):
        together(Watched(server, "one", lambda message: message.get("progress") == [2, 3]).persist())
    assert exported()[shown].tolist() == pytest.approx([1, 7, 4], abs=1e-4)
    (row, *_) = cogzoo_rows("versus", "out")
    assert row["mean"] == pytest.approx(exported()["correct"].mean())
    Path("list.csv").write_text(listed.replace("7", "6"))
    assert read_design(study).facts() != facts


@pytest.mark.parametrize("row", ["far,n/a,400", "far,,400", ",-,-"])
def test_a_gap_in_a_listed_geometry_is_refused(write_study, row):
    study = write_study('task = "zombie-escape"\n[zombie_escape]\nconditions = "list.csv"\n')
    Path("list.csv").write_text("condition,dx,zombie_x\nP1,,\nnear,20,430\n")
    read_design(study)
    Path("list.csv").write_text(f"condition,dx,zombie_x\nP1,,\n{row}\n")
    with pytest.raises(ValueError, match=r"row 3, column dx: .* is no number"):
        read_design(study)


def test_a_block_plays_its_whole_list_with_its_labels_and_its_own_picture(write_study):
    Path("list.csv").write_text("item,own_red,chose_red_1,confident_1\n" + "".join(f"i{n},{n},1,0\n" for n in range(5)))
    blocks = '[[blocks]]\nname = "a"\nfile = "list.csv"\nshuffle = true\n'
    study = write_study(f'task = "urn"\n[trials]\ncount = 2\nfeedback = false\nfixation_ms = 0\n{blocks}')
    with own_server(study, DATABASE) as (server, _):
        together(Watched(server, "one", lambda message: False).run())
    trials = exported()
    assert sorted(trials["own_red"]) == [0, 1, 2, 3, 4]
    assert trials["list_item"].tolist() == [f"i{red}" for red in trials["own_red"]]
    assert (trials["list_row"] == trials["own_red"] + 1).all()
    pages = read_design(study).blocks[""]["a"].task_pages
    one_other = read_design(write_study('task = "urn"\n[trials]\nenv = { n_others = 1 }\n'))
    assert pages == one_other.blocks[""][""].task_pages


def test_answers_survive_kill_9_and_free_text_stays_text(write_study):
    items = ", ".join(f'{{ name = "t{index}", kind = "text", question = "?" }}' for index in range(3))
    study = write_study(URN + f'[[questionnaires]]\nname = "q"\nwhen = "before"\nitems = [{items}]\n')
    texts = iter(['=HYPERLINK("x")', "\x01" * 998 + "\ud83d\n", "x" * 1001, 'a, "b"\nc'])
    with own_server(study, DATABASE) as (server, process):
        bot = Watched(server, "one", lambda message: message.get("page") == [2, 2])
        bot._fill_in = lambda item: next(texts)
        together(bot.run())
        process.kill()
    with own_server(study, DATABASE) as (server, _):
        bot.url = server["url"].replace("http", "ws") + "play"
        assert together(bot.persist())[0]["outcome"] == "completed"  # the text over the limit is asked for again
    assert exported("questionnaires")["value"].tolist() == ['\'=HYPERLINK("x")', "\x01" * 998 + "?\n", 'a, "b"\nc']


def test_a_restart_keeps_each_step_of_an_unfinished_trial(write_study):
    study = write_study('task = "AIASSampling"\n[trials]\ncount = 1\nfixation_ms = 0\n')

    async def sample(bot, times):
        async def on_screen(screen):
            bot.note(screen)
            if screen["kind"] != "stimulus":
                return await Hasty.on_screen(bot, screen)
            action = len(screen["questions"][0]["options"]) - 1 if times == 0 else 0
            return await bot.send("answer", screen=screen["id"], answers=[action], times=[1], interruptions=0, hidden=0)

        bot.on_screen = on_screen
        return await bot.run()

    with own_server(study, DATABASE) as (server, process):
        bot = Watched(server, "one", lambda message: message.get("id", "").endswith("/3"))
        together(sample(bot, 3))
        process.kill()
    with own_server(study, DATABASE) as (server, _):
        bot.url = server["url"].replace("http", "ws") + "play"
        together(sample(bot, 0))
    assert json.loads(exported()["replay"][0])["actions"][:3] == [0, 0, 0]
    assert exported()["rt"].tolist() == [4]


def test_the_cap_holds_for_people_who_arrive_together(write_study):
    with own_server(write_study("max_participants = 1\n" + URN), DATABASE) as (server, _):
        bots = [Watched(server, f"p{index}", at("consent")) for index in range(5)]
        together(*(bot.run() for bot in bots))
        endings = together(*(bot.run() for bot in bots))
    assert Counter(each["outcome"] for each in endings) == {"completed": 1, "full": 4}


def test_rehearse_covers_every_arm_and_page(write_study):
    arms = entries("arms", a="instructions = ['For a']", b="instructions = ['For b']", c="")
    study = write_study("debrief = 'Why'\n" + URN + arms + entries("blocks", x="instructions = ['For x']") + RATING)
    (row,) = cogzoo_rows("rehearse", study, "--dyads", 1, "--database", DATABASE)
    assert (row["outcomes"], row["pages"], row["answers_stored"]) == ("3 completed", 6, 3)
    assert sorted(exported("participants")["arm"]) == ["a", "b", "c"]


def test_a_block_with_another_task_gets_its_instructions(write_study):
    study = Path(
        write_study(
            'task = "gabor"\nblock_order = "fixed"\n'
            + entries("blocks", a="env = {task = 'A'}", b="env = {task = 'B'}")
        )
    )
    study.write_text(study.read_text().replace('instructions = ["Run."]', ""))
    design, person = read_design(study), {"arm": "", "block_order": None}
    (first,), (_, briefing, _) = design.instructions(person), design.steps(person)
    assert ("clockwise" in first["html"], "narrow" in briefing.pages[0]["html"]) == (True, True)
    assert first["picture"]["shapes"]


def test_markdown_keeps_html_as_text_and_serves_only_its_own_images():
    Path("my plot.png").write_bytes(b"picture")
    markup = Markup(Path())
    html = markup.html("**Hi** <script>x</script> [a](javascript:alert(1))\n\n    ![plot](<my plot.png>)")
    assert ("<strong>Hi" in html, "<script" in html, "href" in html) == (True, False, False)
    assert [(f'src="images/{name}"' in html, content) for name, content in markup.images.items()] == [
        (True, b"picture")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (entries("arms", a="cuont = 3"), "arm a: Unknown key 'cuont'"),
        (entries("arms", a="") + entries("blocks", b="env = {n_others = -1}"), "arm a: block b: env: n_others"),
        (entries("blocks", a="", A=""), "used twice"),
        (entries("blocks", a="file = 'none.csv'"), "block a: file: There is no file"),
        (entries("blocks", a="instructions = ['![x](study.toml)']"), "There is no image"),
        (entries("blocks", a="instructions = ['![x](https://example.org/x.png)']"), "Save it beside"),
        (RATING.replace('"scale"', '"choice"'), r"questionnaires\[1\]: items\[1\]: options must"),
        (RATING.replace("question =", "low = 0, question ="), "scale has no low"),
        (RATING.replace("after-each-block", "between"), "needs two blocks"),
        (RATING + "blocks = ['x']", "Unknown block 'x'"),
    ],
)
def test_a_mistake_in_the_design_is_named(write_study, text, message):
    with pytest.raises(ValueError, match=message):
        read_design(write_study(URN + text))


def test_an_arm_whose_agent_would_never_play_is_refused(write_study):
    with pytest.raises(ValueError, match="arm a: agent would never play"):
        read_design(write_study(end=entries("arms", a="agent = 'ble'")))
