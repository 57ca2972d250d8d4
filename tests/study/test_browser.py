"""Real pages in Chromium and Firefox."""

import json
import os
import re
import shutil
import subprocess
import time
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from study_bots import DATABASE
from study_pages import (
    CHROMIUM,
    LAST_BUTTON,
    WINDOW,
    click,
    free_port,
    program,
    reach,
    read_through,
    stalling_network,
    two_real_tabs,
)
from support import ROOT, cogzoo_rows
from websockets.sync.client import connect

from cogzoo.study.export import export
from cogzoo.study.web import STUDIES
from cogzoo.study.web.rehearsal import own_server

FIREFOX, NGINX = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("nginx")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
QUESTION = (
    "[[questions]]\nquestion = 'Who is chased?'\noptions = ['<b>nearer</b>', 'faster']\nanswer = '<b>nearer</b>'\n"
)
SLOWLY = {"announce_seconds": 1, "countdown_seconds": 1, "feedback_seconds": 1}


@pytest.fixture
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture
def new_page(playwright):
    errors, browser = [], playwright.chromium.launch(executable_path=CHROMIUM)

    def make(url, context=None, script="", **options):
        page = (context or browser.new_context(**{"viewport": WINDOW} | options)).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(script)
        page.goto(url)
        return page

    yield make
    browser.close()
    assert errors == []


def exported(name="trials"):
    if not Path("out").exists():
        export(DATABASE, Path("out"))
    return pd.read_csv(f"out/{name}.csv")


def without_instructions(study):
    Path(study).write_text(Path(study).read_text().replace('instructions = ["Run."]', ""))
    return study


def begin(page, name="instructions"):
    reach(page, "consent")
    click(page, "I agree")
    read_through(page, name)


def answer_the_call(page, name="present"):
    reach(page, "present", name)
    page.keyboard.press("Space")


def test_two_people_go_from_consent_to_their_code_through_a_reload_and_a_stalled_network(write_study, new_page):
    study = write_study(QUESTION, conditions=[10], max_trials=2, **SLOWLY)
    with own_server(study, DATABASE) as (server, _), stalling_network(server["url"]) as (relay, flowing):
        ann = new_page(f"{server['url']}?PROLIFIC_PID=ann&STUDY_ID=<img src=x>")
        bob = new_page(f"{relay}?PROLIFIC_PID=bob")
        begin(ann)
        ann.get_by_label("faster").check()
        click(ann, "Submit")
        ann.get_by_text("You have 2 tries left").wait_for()
        read_through(ann, "again")
        begin(bob)
        for page in (ann, bob):
            page.get_by_label("<b>nearer</b>").check()
            click(page, "Submit")
            reach(page, "waiting" if page is ann else "present")
        answer_the_call(ann)
        reach(ann, "paused", "paused-call")
        answer_the_call(bob)
        reach(ann, "announce")
        reach(ann, "trial", "countdown")
        bob.keyboard.down("j")
        ann.wait_for_timeout(1800)
        reach(ann, "trial")
        ann.reload()
        answer_the_call(ann)
        ann.get_by_text("You have used 1 of 10").wait_for()
        reach(bob, "announce", "voided")
        ann.keyboard.down("j")
        reach(ann, "feedback")
        reach(bob, "trial")
        flowing.clear()
        bob.get_by_text("Your connection to the study has dropped").wait_for()
        reach(bob, "trial", "stalled")
        ann.get_by_text("Their connection dropped").wait_for()
        reach(ann, "paused")
        flowing.set()
        bob.get_by_text("Your connection dropped").wait_for()
        answer_the_call(bob, "present-offline")
        for page in (ann, bob):
            reach(page, "done")
            assert page.inner_text("#code") == server["codes"]["completed"]
        live = new_page(server["live"])
        live.get_by_role("cell", name="ann").select_text()
        live.wait_for_timeout(2500)
        assert live.evaluate("getSelection().toString()").strip() == "ann"
        assert live.get_by_role("cell", name=server["codes"]["completed"]).count() == 2
        if folder := os.environ.get("SCREENSHOTS"):
            live.screenshot(path=f"{folder}/live.png")
    trials, people = exported(), exported("participants")
    assert (len(trials), len(exported("interrupted")), people["failed_checks"].sum()) == (2, 2, 1)
    assert set(trials[f"actions_{people['seat'][1]}"].sum()) == {"R"}
    assert cogzoo_rows("fit", "wsls", "out/trials.csv")[0]["trials"] == 2


def test_a_hidden_tab_is_called_back_and_holds_up_the_game(write_study, new_page):
    study = write_study(conditions=[10], max_trials=2, **SLOWLY)
    with own_server(study, DATABASE) as (server, _), two_real_tabs() as (ann, elsewhere):
        ann.call("Page.navigate", url=server["url"])
        ann.begin()
        ann.reach("waiting")
        elsewhere.bring_to_front()
        ann.wait_until("document.hidden")
        begin(bob := new_page(server["url"]))
        answer_the_call(bob)
        ann.wait_until("document.title.includes('A partner is here')")
        reach(bob, "paused")
        ann.bring_to_front()
        ann.press(" ")
        ann.reach("trial")
        ann.hold("j")
        bob.keyboard.down("j")
        time.sleep(1.7)
        elsewhere.bring_to_front()
        bob.get_by_text("They have left the study's tab").wait_for()
        ann.bring_to_front()
        ann.wait_until("document.body.textContent.includes('You left this tab')")
        ann.press(" ")
        ann.hold("j")
        reach(bob, "done")
    trials, seat = exported(), exported("participants")["seat"][0]
    assert re.fullmatch("R+S+", trials[f"actions_{seat}"][0])
    assert (trials[f"hidden_ticks_{seat}"] > 0).tolist() == [True, False]
    assert trials["flagged"][0]


def test_a_phone_is_stopped_before_consent_and_its_owner_can_move(write_study, new_page, playwright):
    study = write_study('task = "urn"')
    phone = {name: value for name, value in playwright.devices["Pixel 7"].items() if name != "default_browser_type"}
    no_storage = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('blocked'); } })"
    with own_server(study, DATABASE) as (server, _):
        link = f"{server['url']}?PROLIFIC_PID=ann"
        small = new_page(link, **phone)
        reach(small, "keyboard")
        assert small.get_by_role("button").count() == 0
        large = new_page(link, script=no_storage)
        begin(large)
        large.reload()
        reach(large, "ready")
        reach(small, "refused")
        small.reload()
        small.get_by_text("already joined").wait_for()
    assert len(exported("participants")) == 1


def test_no_time_is_exported_unmarked_and_no_answer_is_lost(write_study):
    trials = "count = 7\nfixation_ms = 1000\nstimulus_ms = 600\nenv = {difficulty = 1}"
    study, port = write_study(f'task = "gabor"\n[trials]\n{trials}'), ("--port", free_port())

    def respond(keys=""):
        page.reach("respond")
        time.sleep(0.1)
        page.press("f", modifiers=1)  # with Alt, which is no answer
        for key in keys:
            page.press(key)

    def look_away():
        elsewhere.bring_to_front()
        page.wait_until("document.hidden")
        time.sleep(1.2)
        page.bring_to_front()

    def reload():
        page.call("Page.reload")
        page.reach("resume")
        page.press(" ")

    with two_real_tabs() as (page, elsewhere):
        with own_server(study, DATABASE, *port) as (server, process):
            page.call("Page.navigate", url=server["url"])
            page.begin()
            page.reach("ready")
            page.press(" ")
            page.reach("stimulus")
            look_away()  # 1: during the fixation cross, which starts again
            time.sleep(0.2)
            assert page.evaluate("document.body.dataset.screen") == "stimulus"
            respond("j1")
            page.reach("marked")
            respond()
            look_away()  # 2: during the flash
            respond("f2")
            page.reach("marked")
            respond("j")
            reload()  # 3: between the choice and the rating
            respond("3")
            page.reach("stimulus")
            reload()  # 4: before anything was shown
            respond("f4")
            page.reach("marked")
            for _ in range(2):
                respond()
                reload()  # 5: two further looks, and then a restart
            respond("j")
            process.kill()
        page.wait_until("!document.getElementById('offline').hidden")
        page.press("1")
        with own_server(study, DATABASE, *port):
            for _ in range(2):
                page.reach("stimulus")
                respond("f1")
            page.reach("done")
    trials = exported()
    assert list(zip(trials["choice"], trials["confidence"], strict=True))[:5] == [
        (1, 1),
        (0, 2),
        (1, 3),
        (0, 4),
        (1, 1),
    ]
    assert trials["interruptions"].tolist() == [0, 0, 1, 0, 3, 0, 0]
    assert (trials["hidden"] > 0.9).tolist() == [False, True] + [False] * 5
    assert trials["flagged"].tolist() == [False, True, True, False, True, False, False]
    assert trials["rt_confidence"].isna().tolist() == [False, False, True] + [False] * 4
    assert exported("interrupted")["trial"].tolist() == [3, 5]


@pytest.mark.parametrize(
    ("task", "key", "model"), [("gabor", "j", "bayes"), ("color-clouds", "g", "max"), ("urn", "g", "urn-own")]
)
def test_one_person_answers_with_keys_and_held_keys_are_ignored(write_study, new_page, task, key, model):
    env = "env = {difficulty = 1}" if task == "gabor" else ""
    study = write_study(f'task = "{task}"\n[trials]\ncount = 2\nfixation_ms = 200\nstimulus_ms = 500\n{env}')
    with own_server(without_instructions(study), DATABASE) as (server, _):
        first = new_page(server["url"])
        reach(first, "consent")
        page = new_page(server["url"], first.context)
        first.get_by_text("open in another tab").wait_for()
        begin(page, f"{task}-instructions")
        reach(page, "ready")
        page.keyboard.down(key)
        page.keyboard.press("Space")
        for _ in range(2):
            reach(page, "respond", task)
            page.keyboard.down(key)  # a repeat of the held key
            page.wait_for_timeout(600)
            page.keyboard.up(key)
            page.keyboard.down(key)
            page.keyboard.press("3")
            reach(page, "marked", f"{task}-marked")
        reach(page, "done", "done-alone")
    trials = exported()
    assert trials["choice"].tolist() == ["green" if task == "urn" else 1] * 2
    assert (trials["rt"] > 0.55).all()
    assert task != "gabor" or (trials["shown"] > 0.4).all()
    assert cogzoo_rows("fit", model, "out", "--effort", 0.1, "--starts", 1)[0]["trials"] == 2


def test_a_task_from_outside_the_package_is_played_with_no_script_of_its_own(new_page, examples):
    study = Path("own_task.toml")
    study.write_text(study.read_text().replace("count = 5", "count = 1").replace("pulls = 20", "pulls = 3"))
    with own_server(study, DATABASE) as (server, _):
        page = new_page(server["url"])
        click(page, "I agree")
        page.get_by_text("You have 3 pulls").wait_for()
        read_through(page, "bandit-instructions")
        reach(page, "ready")
        page.keyboard.press("Space")
        for key in "fjj":
            reach(page, "respond", "bandit")
            page.keyboard.press(key)
            page.wait_for_timeout(300)
        reach(page, "done")
    assert exported()["action"].tolist() == [0, 1, 1]
    rows = cogzoo_rows("versus", "out", "--task", "own_task:Bandit-v0", "--agent", "own_task:QLearner")
    assert rows[0]["mean"] == exported()["reward"].sum()


@pytest.mark.skipif(not NGINX, reason="needs nginx on the PATH")
def test_the_partners_study_behind_the_documented_nginx(new_page):
    text = (STUDIES / "partners.toml").read_text().replace("You are invited", "![A game](game.gif)\n\nYou are invited")
    quickly = (
        "max_trials = 1\nannounce_seconds = 0.2\ncountdown_seconds = 0.2\nfeedback_seconds = 0.2\ncatch_radius = 100"
    )
    Path("study.toml").write_text(text.replace("shuffle = true", quickly))
    Path("game.gif").write_bytes(b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\1D\0;")
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certificate.split(), check=True, capture_output=True)
    documented, port = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/studies.md").read_text(), re.S)[1], free_port()
    with own_server("study.toml", DATABASE) as (server, _):
        site = documented.replace("443", f"127.0.0.1:{port}").replace(
            "http://127.0.0.1:8000", server["url"].rstrip("/")
        )
        folders = "".join(f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path("nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}} "
            f"http {{ access_log access.log; {folders} {site} }}"
        )
        with program(NGINX, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "error.log", port=port):
            page = new_page(f"https://127.0.0.1:{port}/?PROLIFIC_PID=secretid", ignore_https_errors=True)
            page.wait_for_function("() => document.querySelector('.prose img')?.naturalWidth === 1")
            reach(page, "consent", "partners-consent")
            click(page, "I agree")
            page.get_by_role("button", name="Next").dblclick()
            page.get_by_text("Page 2 of 2").wait_for()
            click(page, "Back")
            read_through(page, "partners")
            for answer in ("The nearer player", "We both win"):
                page.get_by_label(answer).check()
            click(page, "Submit")
            reach(page, "questionnaire", "background")
            page.get_by_label("How old are you?").fill("34")
            page.get_by_label("Most days").check()
            page.reload()
            click(page, "Submit")
            for block in range(4):
                read_through(page, "briefing")
                answer_the_call(page, "present-start")
                page.keyboard.down("j")
                reach(page, "questionnaire" if block else "instructions", "ratings")
                page.keyboard.up("j")
                if block:
                    for item in page.get_by_label(str(block), exact=True).all():
                        item.check()
                    click(page, "Submit")
            page.get_by_role("textbox").fill("<i>I</i> ran")
            reach(page, "questionnaire", "comments")
            click(page, "Submit")
            reach(page, "debrief")
            click(page, "Show my completion code")
            reach(page, "done", "partners-done")
    assert exported("questionnaires")["value"].tolist() == ["34", "Most days", *"111222333", "<i>I</i> ran"]
    assert sorted(exported()["partner"]) == ["ble", "ppo", "ppo-partner", "scripted"]
    assert not any("secretid" in path.read_text() for path in Path().glob("*.log"))


@pytest.mark.skipif(not FIREFOX, reason="needs firefox on the PATH")
def test_firefox_goes_through_a_whole_study(write_study):
    form = "[[questionnaires]]\nname = 'q'\nwhen = 'after'\nitems = [{name = 'i', kind = 'scale', question = '?'}]"
    study, port, ids = write_study(end=form, partner="agent", agent="dash"), free_port(), count()
    Path("profile").mkdir()

    def call(method, **params):
        """Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi."""
        bidi.send(json.dumps({"id": next(ids), "method": method, "params": params}))
        return json.loads(bidi.recv(60))["result"]

    def evaluate(expression):
        return call("script.evaluate", expression=expression, target=tab, awaitPromise=False)["result"].get("value")

    def on(screen):
        deadline = time.monotonic() + 60
        while evaluate("document.body.dataset.screen") != screen:
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)

    def keys(*actions):
        pressed = [{"type": kind, "value": key} for kind, key in actions]
        call("input.performActions", **tab, actions=[{"type": "key", "id": "keys", "actions": pressed}])

    with (
        own_server(without_instructions(study), DATABASE) as (server, _),
        program(FIREFOX, "--headless", "--profile", "profile", "--remote-debugging-port", port, port=port),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None) as bidi,
    ):
        call("session.new", capabilities={})
        tab = {"context": call("browsingContext.create", type="tab")["context"]}
        call("browsingContext.navigate", **tab, url=server["url"], wait="complete")
        on("consent")
        evaluate(LAST_BUTTON)
        on("instructions")
        evaluate(f"{LAST_BUTTON}; {LAST_BUTTON}")
        on("present")
        keys(("keyDown", " "), ("keyUp", " "), ("keyDown", "j"))
        on("questionnaire")
        evaluate(f"document.querySelectorAll('input')[4].click(); {LAST_BUTTON}")
        on("done")
        assert evaluate("document.getElementById('code').textContent") == server["codes"]["completed"]
    assert {exported()[f"actions_{seat}"][0][-1] for seat in range(2)} == {"R"}
    assert exported("questionnaires")["value"].tolist() == [5]
