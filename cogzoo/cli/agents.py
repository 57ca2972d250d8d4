"""Commands that train, compare and show agents."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from cogzoo.cli.options import EnvArgs, EnvId, Json, Seed, ending_in, read_pairs
from cogzoo.cli.output import note, progress, show, table
from cogzoo.registry import TWO_PLAYER_ID, env_ids, full_id
from cogzoo.support.files import unused
from cogzoo.support.rows import Row

app = typer.Typer()
DEMO_STEPS = 2_200_000
DEMO_CONDITIONS = ["all", *[4, 5, 6] * 4]  # so short a run wins the three tight ones only if it meets them often
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps in place of the recipe's.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="A numbered folder beside it is used if it exists.")] = Path("runs/demo"),
    steps: Steps = DEMO_STEPS,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train a PPO pair on Zombie Escape for under a minute, compare it, and film it."""
    out = unused(out)
    trained = _train(TWO_PLAYER_ID, out, "ppo", seed, steps, {"condition": DEMO_CONDITIONS}, overwrite=False)

    from cogzoo.benchmarks.evaluation import evaluate
    from cogzoo.benchmarks.video import record_video

    agents, names = ["random", "dash", trained["policy"], "optimal"], ["random", "dash", "ppo", "optimal"]
    with progress("Comparing and filming"):
        rows = evaluate(TWO_PLAYER_ID, agents, 400, seed, env_args={"condition": "all"})
        record_video(out / "demo.gif", TWO_PLAYER_ID, agents, 2, seed, env_args={"condition": [12, 3]}, labels=names)
    for row, name in zip(rows, names, strict=True):
        row.update(agent=name, conditions_won=sum(each["success_rate"] == 1 for each in row["conditions"]))
    _show_evaluation(rows, json)
    note(f"Watch them in {out / 'demo.gif'}")


@app.command("list")
def list_everything(json: Json = False) -> None:
    """List the environments and the agents that play each."""
    from cogzoo.agents.catalog import agent_names
    from cogzoo.envs import make_batch

    rows: list[Row] = [
        {
            "id": env_id,
            "api": "PettingZoo" if env_id == TWO_PLAYER_ID else "Gymnasium",
            "agents": agent_names(make_batch(env_id, 1).task),
        }
        for env_id in env_ids()
    ]
    show(rows if json else [row | {"agents": ", ".join(row["agents"])} for row in rows], json)


@app.command()
def train(
    env_id: EnvId,
    algo: Annotated[str, typer.Option(help="ppo, a2c or dqn; for Zombie Escape, also ppo-partner.")] = "ppo",
    partner: Annotated[
        list[str] | None, typer.Option(help="Train beside this agent, not in self-play. Repeat it for a pool.")
    ] = None,
    steps: Steps = None,
    env_arg: EnvArgs = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder. By default a new one under runs/.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train a policy with Stable-Baselines3. Ctrl-C keeps the best one so far."""
    env_id, env_args = full_id(env_id), read_pairs(env_arg)
    if partner:
        env_args["partner"] = partner
    out = out or unused(Path("runs", f"{env_id.rpartition('/')[2]}-{algo}-seed{seed}"))
    show([_train(env_id, out, algo.lower(), seed, steps, env_args, overwrite)], json)


def _train(
    env_id: str, out: Path, algo: str, seed: int, steps: int | None, env_args: dict[str, Any], overwrite: bool
) -> Row:
    from cogzoo import training

    start = time.perf_counter()
    with progress(f"Training {algo}") as update:

        def report(done: int, total: int, best: float) -> None:
            update(completed=done, total=total, description=f"Training {algo}: best return {best:.3f}")

        trained = training.train(env_id, out, algo, seed, steps, env_args, overwrite, report=report)
    seconds = time.perf_counter() - start
    if trained.interrupted:
        note(f"Interrupted after {trained.steps:,} steps. The best policy so far is {trained.policy}")
        raise typer.Exit(130)
    note(f"Trained for {seconds:.0f} s. The policy, checkpoints, learning curve and logs are in {out}")
    row = {"policy": str(trained.policy), "validation_return": trained.validation_return}
    return row | {"steps": trained.steps, "seconds": seconds}


@app.command("eval")
def evaluate_agents(
    env_id: EnvId,
    agent: Annotated[
        list[str] | None,
        typer.Option(help="A name, a policy's path or module:callable. Repeat it to compare. By default, all."),
    ] = None,
    partner: Annotated[str | None, typer.Option(help="The agent in Zombie Escape's other seat.")] = None,
    episodes: Annotated[int, typer.Option(min=1)] = 1000,
    env_arg: EnvArgs = None,
    gif: Annotated[Path | None, typer.Option(help="Also film the first episodes.", callback=ending_in(".gif"))] = None,
    gif_episodes: Annotated[int, typer.Option(min=1, help="How many to film.")] = 2,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Compare agents on the same seeds, with 95% intervals."""
    from cogzoo.agents.catalog import agent_names
    from cogzoo.benchmarks.evaluation import evaluate
    from cogzoo.envs import make_batch

    env_args = read_pairs(env_arg)
    agents = agent or agent_names(make_batch(env_id, 1, **env_args).task)
    with progress("Evaluating", episodes * len(agents)) as update:
        rows = evaluate(env_id, agents, episodes, seed, partner, env_args, update)
    _show_evaluation(rows, json)
    if gif:
        from cogzoo.benchmarks.video import record_video

        with progress("Filming"):
            record_video(gif, env_id, agents, min(gif_episodes, episodes), seed, partner, env_args)
        note(f"Wrote {gif}")


def _show_evaluation(rows: list[Row], json: bool) -> None:
    if not json and "conditions" in rows[0]:
        by_condition = [
            {"condition": cells[0]["condition"]}
            | {
                row["agent"]: f"{cell['success_rate']:4.0%} {cell['mean_margin']:+5.0f}"
                for row, cell in zip(rows, cells, strict=True)
            }
            for cells in zip(*(row["conditions"] for row in rows), strict=True)
        ]
        table(by_condition, "Trials won and mean margin (px), by condition")
    show(rows, json)
