"""Commands that are about Zombie Escape alone."""

import json as json_text
from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli.agents import show_evaluation
from cogzoo.cli.options import EnvArgs, Json, Overwrite, Seed, TrialsOut, ending_in, read_pairs
from cogzoo.cli.output import note, progress, show
from cogzoo.cli.training import Steps, new_folder, run_training
from cogzoo.support.files import Output, replacing, write_csv
from cogzoo.tasks.zombie_escape import TWO_PLAYER_ID

app = typer.Typer()
Dyads = Annotated[int, typer.Option(min=1, help="How many to simulate.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="A numbered folder beside it is used if it exists.")] = Path("runs/demo"),
    steps: Steps = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train a PPO pair on Zombie Escape until it wins, compare it, and record a GIF."""
    with new_folder(out, is_numbered=True) as folder:
        policy = Path(run_training(TWO_PLAYER_ID, folder, seed=seed, steps=steps)["policy"])

    from cogzoo.benchmarks.evaluation import evaluate
    from cogzoo.benchmarks.video import record_video

    agents, names, gif = (
        ["random", "dash", str(policy), "optimal"],
        ["random", "dash", "ppo", "optimal"],
        policy.with_name("demo.gif"),
    )
    with progress("Comparing and recording"):
        rows = evaluate(TWO_PLAYER_ID, agents, 400, seed, env_args={"condition": "all"})
        record_video(gif, TWO_PLAYER_ID, agents, 2, seed, env_args={"condition": [12, 3]}, labels=names)
    for row, name in zip(rows, names, strict=True):
        row.update(agent=name, conditions_won=sum(each["success_rate"] == 1 for each in row["conditions"]))
    show_evaluation(rows, json)
    note(f"Watch them in {gif}")


@app.command()
def simulate(
    agent: Annotated[str, typer.Option(help="The top player, and the bottom one unless there is a partner.")] = "ble",
    partner: Annotated[str | None, typer.Option(help="The bottom player.")] = None,
    dyads: Dyads = 32,
    out: TrialsOut = None,
    ticks: Annotated[
        Path | None, typer.Option(help="Also write every tick to this CSV file.", callback=ending_in(".csv"))
    ] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Have simulated dyads play the whole Zombie Escape experiment."""
    from cogzoo.benchmarks import experiment, role_analysis

    trials_file, ticks_file = (
        Output(out, Path("runs/simulated-trials.csv"), overwrite),
        Output(ticks, overwrite=overwrite),
    )
    if ticks and ticks.resolve() == trials_file.path.resolve():
        raise ValueError(f"The trials and the ticks cannot both go to {ticks}. Give --ticks another name.")
    with progress("Playing", 20 * dyads) as update:
        played = experiment.simulate([agent, partner or agent], dyads, seed, ticks is not None, update)
    for table, file, unit in [(played.trials, trials_file, "trials"), (played.ticks, ticks_file, "ticks")]:
        if table is not None:
            with file.writing() as path:
                write_csv(table, path)
            note(f"Wrote {len(table):,} {unit} to {path}")
    if json:
        show(played.trials.to_dict("records"), json)
    else:
        show(role_analysis.summary_rows(played.trials), json, f"{dyads} simulated dyads")


@app.command()
def calibrate(
    dyads: Dyads = 256,
    out: Annotated[Path | None, typer.Option(help="The JSON file. By default a new one under runs/.")] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Calibrate the simulated dyads' skill to the dissertation's published summaries."""
    from cogzoo.benchmarks import calibration

    file = Output(out, Path("runs/population.json"), overwrite)
    with progress("Calibrating", calibration.SIMULATIONS) as update:
        found = calibration.calibrate(dyads, seed, update)
    with file.writing() as path, replacing(path) as temporary:
        temporary.write_text(json_text.dumps(found, indent=2) + "\n")
    show([found["population"] | found["reached"]], json)
    note(f"Wrote {path}")


@app.command()
def solve(
    condition: Annotated[list[str] | None, typer.Option(help="Only this condition. May be repeated.")] = None,
    env_arg: EnvArgs = None,
    figure: Annotated[
        Path | None, typer.Option(help="Drawn when all twenty are solved. By default under runs/.")
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Find Zombie Escape's best margin for each condition and baiter, and the moves that reach it."""
    from cogzoo.benchmarks.solutions import draw_solutions, solve_all
    from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape

    file, env_args = Output(figure, Path("runs/solutions.png"), overwrite), read_pairs(env_arg)
    if condition and "condition" in env_args:
        raise ValueError("Give the conditions once: as --condition or as --env-arg condition.")
    task = ZombieEscape.from_arguments({"condition": condition or "all"} | env_args)
    with progress("Solving", 2 * len(task.conditions)) as update:
        rows = solve_all(task, update)
    show(rows, json)
    if {each.name for each in task.conditions} == CONDITIONS.keys():
        with file.writing() as path:
            draw_solutions(rows, path)
        note(f"Wrote {path}")
    elif figure:
        note(f"{figure} is not drawn, since it needs all twenty conditions.")


@app.command()
def replay(
    source: Annotated[Path, typer.Argument(help="A study's database, or a table from `play` or `export`.")],
    dyad: Annotated[str | None, typer.Option(help="Only this dyad.")] = None,
    condition: Annotated[str | None, typer.Option(help="Only this condition.")] = None,
    trial: Annotated[int | None, typer.Option(help="Only this trial of a condition.")] = None,
    gif: Annotated[
        Path | None, typer.Option(help="Record the first trial that matches.", callback=ending_in(".gif"))
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Run recorded Zombie Escape trials again, and check their margins."""
    from cogzoo.envs.zombie_escape.replay import replay as run_again
    from cogzoo.study.replay import recorded_trials, select

    video = Output(gif, overwrite=overwrite)
    chosen = select(recorded_trials(source), dyad=dyad, condition=condition, trial=trial)
    rows = []
    for each in chosen:
        *_, last = run_again(each)
        where = {name: each[name] for name in ("dyad", "condition", "trial")}
        rows.append(where | {"recorded_margin": each["margin"], "margin": last.info.get("margin")})
    show(rows, json)
    if gif:
        from PIL import Image

        from cogzoo.benchmarks.video import save_gif
        from cogzoo.envs.screen import frame

        with video.writing() as path:
            save_gif(path, (Image.fromarray(frame(tick.game, 0)) for tick in run_again(chosen[0])), 15)
        note(f"Wrote {path}")
    if wrong := sum(row["margin"] is None or abs(row["margin"] - row["recorded_margin"]) > 0.01 for row in rows):
        raise ValueError(f"{wrong} trial(s) do not replay to their recorded margin.")
