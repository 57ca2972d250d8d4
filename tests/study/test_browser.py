"""Real pages in headless Chromium. With SCREENSHOTS=folder, every screen is saved there."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import cogzoo, cogzoo_rows

from cogzoo.study.web.rehearsal import own_server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
QUESTION = (
    "[[questions]]\nquestion = 'Who is chased?'\noptions = ['<b>nearer</b>', 'faster']\nanswer = '<b>nearer</b>'\n"
)


@pytest.fixture
def new_page():
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def make(url, context=None):
            page = (context or browser.new_context(viewport={"width": 1100, "height": 780})).new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(url)
            return page

        yield make
        browser.close()
    assert errors == []


def reach(page, screen, name=""):
    page.wait_for_selector(f"body[data-screen={screen}]", state="attached")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name or screen}.png")


def test_two_people_go_from_consent_to_their_code_with_a_reload(write_study, new_page):
    study = write_study(
        QUESTION, conditions=[10], max_trials=2, announce_seconds=1, countdown_seconds=1, feedback_seconds=1
    )
    with own_server(study, Path("study.sqlite")) as (server, _):
        pages = [
            new_page(f"{server['url']}?PROLIFIC_PID={name}&STUDY_ID=<img src=x>&SESSION_ID=s")
            for name in ("ann", "bob")
        ]
        for page in pages:
            reach(page, "consent")
            page.get_by_role("button", name="I agree", exact=True).click()
            for answer in ["faster"] * (page is pages[0]) + ["<b>nearer</b>"]:
                page.get_by_role("button", name="Next").wait_for()
                reach(page, "instructions")
                page.get_by_role("button", name="Next").click()
                page.get_by_label(answer).check()
                reach(page, "instructions", "check")
                page.get_by_role("button", name="Submit").click()
            reach(page, "waiting" if page is pages[0] else "announce")
        ann, bob = pages
        reach(ann, "trial", "countdown")
        bob.keyboard.down("j")
        ann.wait_for_timeout(2200)
        reach(ann, "trial")
        ann.reload()
        reach(ann, "announce")
        ann.keyboard.down("j")
        reach(ann, "feedback")
        reach(bob, "trial")
        bob.wait_for_timeout(1700)
        bob.evaluate(
            "Object.defineProperty(document, 'hidden', {value: true});"
            "document.dispatchEvent(new Event('visibilitychange'))"
        )
        for page in pages:
            reach(page, "done")
            assert page.inner_text("#code") == server["codes"]["completed"]
        live = new_page(server["live"])
        live.get_by_text("2 joined").wait_for()
        if folder := os.environ.get("SCREENSHOTS"):
            live.screenshot(path=f"{folder}/live.png")
    cogzoo("export", "study.sqlite", "--out", "out")
    trials = pd.read_csv("out/trials.csv")
    people = pd.read_csv("out/participants.csv").set_index("participant")
    seat = people.loc[
        pd.read_csv("out/private/prolific.csv").set_index("prolific_pid").loc["bob", "participant"], "seat"
    ]
    assert (len(trials), len(pd.read_csv("out/interrupted.csv")), people["failed_checks"].sum()) == (2, 1, 1)
    assert set(trials[f"actions_{seat}"][0]) == {"R"}
    assert trials[f"actions_{seat}"][1].startswith("R")
    assert trials[f"actions_{seat}"][1].endswith("S")
    assert trials[f"hidden_ticks_{seat}"][1] > 0
    assert cogzoo_rows("fit", "wsls", "out/trials.csv")[0]["trials"] == 2


@pytest.mark.parametrize(
    ("task", "key", "model"), [("gabor", "j", "bayes"), ("color-clouds", "g", "max"), ("urn", "g", "urn-own")]
)
def test_one_person_answers_with_keys_and_held_keys_are_ignored(write_study, new_page, task, key, model):
    env = "env = {difficulty = 1}" if task == "gabor" else ""
    study = write_study(f'task = "{task}"\n[trials]\ncount = 2\nfixation_ms = 200\nstimulus_ms = 500\n{env}')
    with own_server(study, Path("study.sqlite")) as (server, _):
        first = new_page(server["url"])
        reach(first, "consent")
        page = new_page(server["url"], first.context)
        first.get_by_text("open in another tab").wait_for()
        page.get_by_role("button", name="I agree", exact=True).click()
        page.get_by_role("button", name="Start").click()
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
            reach(page, "marked")
        reach(page, "done", "done-alone")
    cogzoo("export", "study.sqlite", "--out", "out")
    trials = pd.read_csv("out/trials.csv")
    assert (trials["choice"].tolist(), trials["participant"].tolist()) == (
        ["green" if task == "urn" else 1] * 2,
        [1, 1],
    )
    assert (trials["rt"] > 0.55).all()
    assert task != "gabor" or (trials["shown"] > 0.4).all()
    assert cogzoo_rows("fit", model, "out", "--effort", 0.1, "--starts", 1)[0]["trials"] == 2


def test_a_task_from_outside_the_package_is_played_with_no_script_of_its_own(new_page, examples):
    study = Path("own_task.toml")
    study.write_text(study.read_text().replace("count = 5", "count = 1").replace("pulls = 20", "pulls = 3"))
    with own_server(study, Path("study.sqlite")) as (server, _):
        page = new_page(server["url"])
        page.get_by_role("button", name="I agree", exact=True).click()
        page.get_by_text("You have 3 pulls").wait_for()
        reach(page, "instructions", "bandit-instructions")
        page.get_by_role("button", name="Start").click()
        reach(page, "ready")
        page.keyboard.press("Space")
        for key in "fjj":
            reach(page, "respond", "bandit")
            page.keyboard.press(key)
            page.wait_for_timeout(300)
        reach(page, "done")
    cogzoo("export", "study.sqlite", "--out", "out")
    assert pd.read_csv("out/trials.csv")["action"].tolist() == [0, 1, 1]
