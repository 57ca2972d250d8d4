"""Commands that train, compare and show agents."""

import time
from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli.options import EnvArgs, EnvId, Json, Overwrite, Seed, ending_in, read_pairs
from cogzoo.cli.output import note, progress, show, table
from cogzoo.registry import env_ids, full_id, pettingzoo_ids
from cogzoo.support.files import Output, claim_folder
from cogzoo.support.rows import Row

app = typer.Typer()
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps in place of the recipe's.")]


@app.command("list")
def list_everything(json: Json = False) -> None:
    """List the environments and the agents that play each."""
    from cogzoo.agents.catalog import agent_names
    from cogzoo.envs import make_batch

    rows: list[Row] = [
        {
            "id": env_id,
            "api": "PettingZoo" if env_id in pettingzoo_ids() else "Gymnasium",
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
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run in --out, once this one is complete.")
    ] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Train a policy with Stable-Baselines3. Ctrl-C keeps the best one so far."""
    env_id, env_args = full_id(env_id), read_pairs(env_arg)
    if partner and "partner" in env_args:
        raise ValueError("Give the partner once: as --partner or as --env-arg partner.")
    if partner:
        env_args["partner"] = partner
    default = Path("runs", f"{env_id.rpartition('/')[2]}-{algo}-seed{seed}")
    show([run_training(env_id, out or default, algo.lower(), seed, steps, env_args, overwrite, numbered=not out)], json)


def run_training(
    env_id: str,
    out: Path,
    algo: str,
    seed: int,
    steps: int | None,
    env_args: dict[str, object],
    overwrite: bool,
    numbered: bool,
) -> Row:
    """With `numbered`, the run gets a folder beside `out` if that exists."""
    from cogzoo import training

    out, start = claim_folder(out) if numbered else out, time.perf_counter()
    with progress(f"Training {algo}") as update:

        def report(done: int, total: int, best: float) -> None:
            update(completed=done, total=total, description=f"Training {algo}: best score {best:.3f}")

        try:
            trained = training.train(env_id, out, algo, seed, steps, env_args, overwrite, report=report)
        finally:
            if numbered and out.exists() and not any(out.iterdir()):
                out.rmdir()
    seconds = time.perf_counter() - start
    if trained.interrupted:
        note(f"Interrupted after {trained.steps:,} steps. The best policy so far is {trained.policy}")
        raise typer.Exit(130)
    note(f"Trained for {seconds:.0f} s. The policy, checkpoints, learning curve and logs are in {out}")
    row = {"policy": str(trained.policy), "metric": trained.metric, "validation_score": trained.validation_score}
    return row | {"steps": trained.steps, "seconds": seconds}


@app.command("eval")
def evaluate_agents(
    env_id: EnvId,
    agent: Annotated[
        list[str] | None,
        typer.Option(help="A name, a policy's path or module:callable. Repeat it to compare. By default, all."),
    ] = None,
    partner: Annotated[str | None, typer.Option(help="The agent in the other seat of a two-player task.")] = None,
    episodes: Annotated[int, typer.Option(min=1, help="For each agent.")] = 1000,
    env_arg: EnvArgs = None,
    gif: Annotated[
        Path | None, typer.Option(help="Also record the first episodes as a GIF.", callback=ending_in(".gif"))
    ] = None,
    gif_episodes: Annotated[int, typer.Option(min=1, help="How many to record.")] = 2,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Compare agents on the same seeds, with 95% intervals."""
    from cogzoo.agents.catalog import agent_names
    from cogzoo.benchmarks.evaluation import evaluate
    from cogzoo.envs import make_batch

    env_args, video = read_pairs(env_arg), Output(gif, overwrite=overwrite)
    agents = agent or agent_names(make_batch(env_id, 1, **env_args).task)
    with progress("Evaluating", episodes * len(agents)) as update:
        rows = evaluate(env_id, agents, episodes, seed, partner, env_args, update)
    show_evaluation(rows, json)
    if gif:
        from cogzoo.benchmarks.video import record_video

        with progress("Recording"), video.writing() as path:
            record_video(path, env_id, agents, min(gif_episodes, episodes), seed, partner, env_args)
        note(f"Wrote {video.path}")


def show_evaluation(rows: list[Row], json: bool) -> None:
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
