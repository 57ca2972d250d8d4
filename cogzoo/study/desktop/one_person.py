"""The default `window`: one person answers each step with keys."""

import time
from contextlib import suppress

from cogzoo.agents import make_agent
from cogzoo.data.session import Session
from cogzoo.envs import Question
from cogzoo.envs.picture import Picture, Text
from cogzoo.registry import declaration
from cogzoo.study.desktop.request import Request, trial_table
from cogzoo.study.desktop.window import Closed, Window
from cogzoo.support.rows import Row

FIXATION, FLASH, FEEDBACK = 0.5, 0.05, 0.9  # seconds
_EPISODES = 20
_MOST_LISTED = 8  # options in the line of help


def play(request: Request) -> list[Row]:
    """The person's score, and that of each agent on the same episodes."""
    declared = declaration(request.env_id)
    if request.partner or request.seat is not None:
        raise ValueError(f"{request.env_id} has no partner or seats. To set your score beside an agent's, use --agent.")
    episodes = request.trials or declared.human_episodes or _EPISODES
    session = Session.of_a_person(request.env_id, request.env_args, episodes, request.seed, request.name)
    names = request.agents or [name for name in ("random", "optimal") if name in ("random", *declared.agents)]
    theirs = {name: Session(request.env_id, request.env_args, episodes, request.seed) for name in names}
    agents = {name: make_agent(name, theirs[name].task) for name in names}
    session.begin_step()
    window = Window(session.picture().width, session.picture().height)
    with trial_table(request.out) as save, suppress(Closed):
        for page in session.task.instructions():
            window.show(window.page(page), "Space: go on.  Escape: stop.")
            window.wait_for(["space"])
        while not session.finished:
            session.begin_step()
            step, row = session.step(*_ask(window, session))
            if row:
                save(row)
            if step.trial_ended:
                feedback = session.feedback(step)
                window.show(feedback.picture, feedback.text)
                window.wait_for(seconds=FEEDBACK)
    played = len(session.returns)
    rows = [{"player": request.name, "episodes": played, "score": float(sum(session.returns))}]
    for name in names if played else []:
        theirs[name].episodes = played
        for _ in theirs[name].played_by(agents[name]):
            pass
        rows.append({"player": name, "episodes": played, "score": float(sum(theirs[name].returns))})
    with suppress(Closed):
        if session.finished:
            scores = "\n".join(f"{row['player']}: {row['score']:.2f}" for row in rows)
            window.show(window.page(scores), "Scores on the same rounds.  Space: finish.")
            window.wait_for(["space"])
    window.close()
    return rows


def _ask(window: Window, session: Session) -> tuple[int, dict[str, float]]:
    """The person's action, and its times."""
    picture, (first, *later) = session.picture(), session.questions()
    if session.task.flashed:
        window.show(_with_a_cross(picture.text_only()), _help_line(first))
        window.wait_for(seconds=FIXATION)
    window.presses()
    window.show(picture, _help_line(first))
    start, times, key = time.perf_counter(), {}, None
    if session.task.flashed:
        key = window.wait_for(first.options, FLASH)
        window.show(picture := picture.text_only(), _help_line(first))
        times["shown"] = round(time.perf_counter() - start, 4)
    answers = [list(first.options).index(key or window.wait_for_key(first.options))]
    times["rt"] = round(time.perf_counter() - start, 4)
    for question in later:
        start = time.perf_counter()
        window.show(picture, _help_line(question))
        answers.append(list(question.options).index(window.wait_for_key(question.options)))
        times[f"rt_{question.name}"] = round(time.perf_counter() - start, 4)
    return session.action_of(answers), times


def _with_a_cross(picture: Picture) -> Picture:
    return picture._replace(shapes=[*picture.shapes, Text("+", picture.width / 2, picture.height / 2, 48)])


def _help_line(question: Question) -> str:
    options = [f"{key.upper()}: {label}" for key, label in question.options.items()]
    if len(options) > _MOST_LISTED:
        options = [options[0], "...", *options[-2:]]
    return "    ".join([question.prompt, *options]).strip()
