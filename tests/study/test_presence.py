"""Nobody is paired with someone who is not there, and everyone is told what is happening."""

import asyncio
import time
from pathlib import Path

from study_bots import DATABASE, Hasty, Stop, Watched, at, kinds, together, wait_for_outcome

from cogzoo.study.store import read_study
from cogzoo.study.web.rehearsal import own_server


def ignoring(bot, *reasons):
    """It stays connected, and answers no call with these reasons."""
    on_screen = bot.on_screen

    async def unless_called(screen):
        if screen["kind"] == "present" and screen["reason"] in reasons:
            bot.note(screen)
        else:
            await on_screen(screen)

    bot.on_screen = unless_called
    return bot


async def once(seen, bot):
    while not seen():
        await asyncio.sleep(0.05)
    return await bot.run()


def test_someone_who_does_not_answer_is_warned_and_released_and_the_other_gets_the_next_person(write_study):
    with own_server(write_study(call_seconds=1, reconnect_seconds=1), DATABASE) as (server, _):
        absent, first, third = (
            ignoring(Hasty(server, "absent"), "partner", "missed"),
            Hasty(server, "first"),
            Hasty(server, "third"),
        )
        endings = together(absent.run(), first.run(), once(lambda: ("paused", "call") in kinds(first), third))
    assert [(each["outcome"], each["bonus"]) for each in endings[:1]] == [("dropped", None)]
    assert [each["outcome"] for each in endings[1:]] == ["completed"] * 2
    assert kinds(absent)[-2:] == [("present", "partner"), ("present", "missed")]
    assert len(read_study(DATABASE).dyads) == 1


def test_a_partner_left_before_any_finished_trial_waits_again(write_study):
    with own_server(write_study(reconnect_seconds=0.5), DATABASE) as (server, _):
        leaver, stayer = Hasty(server, "leaver", lambda message: message.get("tick") == 5), Hasty(server, "stayer")
        third = once(lambda: any(each.get("notice") == "partner_left" for each in stayer.seen), Hasty(server, "third"))
        assert together(leaver.run(), stayer.run(), third)[1]["outcome"] == "completed"
        assert together(leaver.run())[0]["outcome"] == "dropped"
    assert ("paused", "offline") in kinds(stayer)


def test_an_idle_player_is_warned_and_released_and_the_partner_is_told(write_study):
    conditions = "[[blocks]]\nname = 'b'\nconditions = [{zombie_x = 430}]"
    with own_server(write_study(end=conditions, max_trials=5, reconnect_seconds=1), DATABASE) as (server, _):
        idle, other = ignoring(Watched(server, "idle"), "idle"), Hasty(server, "other")
        idle._choose = lambda frame: 1
        assert [each["outcome"] for each in together(idle.run(), other.run())] == ["dropped", "partner_left"]
    assert (kinds(idle)[-1], kinds(other)[-1], idle.played) == (("present", "idle"), ("paused", "idle"), 2)


def test_a_short_absence_just_as_the_partners_time_ends_is_not_punished(write_study):
    with own_server(write_study(max_trials=3, reconnect_seconds=2), DATABASE) as (server, _):
        leaver, stayer = Hasty(server, "leaver", at("feedback")), Hasty(server, "stayer")

        async def leave_late(screen):
            if screen["kind"] == "paused" and screen["reason"] == "offline":
                await asyncio.sleep(screen["seconds"] - 0.7)
                raise Stop
            await Hasty.on_screen(stayer, screen)

        stayer.on_screen = leave_late
        together(leaver.run(), stayer.run())
        outcomes = {
            each["prolific_pid"]: each["outcome"] for each in (wait_for_outcome(server, index) for index in range(2))
        }
    assert outcomes == {"leaver": "dropped", "stayer": "partner_left"}


def test_leaving_in_a_break_is_reported_and_a_restart_repeats_no_finished_break(write_study):
    conditions = "[[blocks]]\nname = 'b'\nconditions = [{zombie_x = 410, dy = 5}, {zombie_x = 410, dy = 5}]"
    study = write_study(
        end=conditions, max_trials=11, break_every=1, break_seconds=1.5, idle_trials=99, catch_radius=100
    )
    with own_server(study, DATABASE) as (server, process):
        leaver, stayer = Hasty(server, "leaver", at("break")), Hasty(server, "stayer")

        def kill_after_the_break(message):
            if message.get("environment") == [2, 2]:
                process.kill()

        stayer.until = kill_after_the_break

        async def leave_and_return():
            await leaver.run()
            await once(lambda: ("paused", "offline") in kinds(stayer), leaver)

        together(leave_and_return(), stayer.run())
    assert ("present", "offline") in kinds(leaver)
    with own_server(study, DATABASE) as (server, _):
        for bot in (leaver, stayer):
            bot.url, bot.seen, bot.until = server["url"].replace("http", "ws") + "play", [], lambda message: False
        assert [each["outcome"] for each in together(leaver.run(), stayer.run())] == ["completed"] * 2
    assert ("break", None) not in kinds(stayer)


def test_downtime_is_no_waiting_time(write_study):
    study = write_study(wait_seconds=100)
    with own_server(study, DATABASE) as (server, process):
        bot = Watched(server, "one", at("waiting"))
        together(bot.run())
        process.kill()
    time.sleep(4)
    with own_server(study, DATABASE) as (server, _):
        bot.url, bot.until = server["url"].replace("http", "ws") + "play", at("waiting")
        together(bot.run())
    assert bot.seen[-1]["seconds"] > 96


def test_each_agent_has_a_process_of_its_own(write_study, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("where.py").write_text(
        "import os, pathlib, numpy\nfrom cogzoo.agents import Agent\n"
        "class Light(Agent):\n    def act(self, seen):\n"
        "        if seen[0, 11] > 0.005: pathlib.Path(type(self).__name__).write_text(str(os.getpid()))\n"
        "        return numpy.array([2])\n"
        "class Heavy(Light): pass\n"
    )
    arms = "".join(f"[[arms]]\nname = '{name}'\nagent = 'where:{name}'\n" for name in ("Light", "Heavy"))
    with own_server(write_study(end=arms, partner="agent"), DATABASE) as (server, _):
        together(Hasty(server, "one").run(), Hasty(server, "two").run())
    assert Path("Light").read_text() != Path("Heavy").read_text()
