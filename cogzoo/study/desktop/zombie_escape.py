"""Zombie Escape's `window`: one person beside an agent, or two at one keyboard, in real time."""

import time
from contextlib import suppress

from cogzoo.envs.picture import Picture
from cogzoo.envs.zombie_escape import STAY, rules
from cogzoo.study.desktop.request import Request, trial_table
from cogzoo.study.desktop.window import Closed, Window
from cogzoo.study.match import Match, protocol
from cogzoo.support.rows import Row
from cogzoo.tasks.zombie_escape import DEFAULT_PARTNER

_ONE_PLAYER = (("f", "left"), ("j", "right"))
_TWO_PLAYERS = ((("f",), ("j",)), (("left",), ("right",)))


def play(request: Request) -> list[Row]:
    match, partner = _set_up(request)
    window, two_people = Window(rules.WIDTH, rules.HEIGHT), not match.agents
    if two_people:
        labels, keys = ("F / J", "arrows"), "Red: F and J.  Blue: the arrows."
    else:
        labels = ("partner", "self") if 0 in match.agents else ("self", "partner")
        keys = "F or left arrow: left.  J or right arrow: right."
    players = {
        f"player_{seat}": f"agent:{partner}" if seat in match.agents else f"human:{request.name}" for seat in range(2)
    }

    def picture() -> Picture:
        return match.team.picture(0, labels, f"Environment: {match.order + 1} out of {len(match.conditions)}")

    def action(seat: int) -> int:
        if seat in match.agents:
            return match.agent_action(seat)
        left, right = _TWO_PLAYERS[seat] if two_people else _ONE_PLAYER
        return STAY + window.held(right) - window.held(left)

    with trial_table(request.out) as save, suppress(Closed):
        while not match.finished and match.played != request.trials:
            if match.trial == 1:
                window.show(window.page(_announcement(match, labels)), "Space: start.  Escape: stop.")
                window.wait_for(["space"])
            for count in "321":
                window.show(picture(), keys, count)
                window.wait_for(seconds=1)
            record, due = None, time.perf_counter()
            while not record:
                window.show(last := picture(), keys)
                due = max(due + 1 / rules.TICKS_PER_SECOND, time.perf_counter() + 0.002)
                window.wait_for(seconds=due - time.perf_counter())
                record = match.step((action(0), action(1)))
            save({"dyad": request.name, **players, **record})
            window.show(last, keys, "Success!" if record["success"] else "Caught")
            window.wait_for(seconds=1.5)
    window.close()
    return [{"player": request.name, "partner": partner, "trials": match.played, "successes": match.successes}]


def _set_up(request: Request) -> tuple[Match, str]:
    if others := [name for name in request.env_args if name != "condition"]:
        raise ValueError(
            f"People play by the dissertation's rules, so only `condition` can be set, not {', '.join(others)}."
        )
    partner, *too_many = [*filter(None, [request.partner]), *request.agents] or [DEFAULT_PARTNER]
    if too_many:
        raise ValueError("Zombie Escape has one partner. Give it once, with --partner.")
    agents = [None if partner == "human" or seat == (request.seat or 0) else partner for seat in range(2)]
    conditions = protocol(request.env_args.get("condition", "experiment"), request.seed)
    return Match(conditions, request.seed, agents), partner


def _announcement(match: Match, labels: tuple[str, str]) -> str:
    speeds = [
        f"{label}: {speed * rules.TICKS_PER_SECOND:.0f} px/s"
        for label, speed in zip(labels, match.game["speed"], strict=True)
    ]
    rules_of_play = match.team.task.instructions()[0].rpartition("\n\n")[0]  # its last paragraph is one player's keys
    return "\n".join(["A new environment", *speeds, "", rules_of_play])
