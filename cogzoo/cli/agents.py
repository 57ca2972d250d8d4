"""Commands that list, compare and show agents."""

from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli.options import EnvArgs, EnvId, Json, Overwrite, Seed, ending_in, read_pairs
from cogzoo.cli.output import note, progress, show, table
from cogzoo.registry import env_ids, pettingzoo_ids
from cogzoo.support.files import Output
from cogzoo.support.rows import Row

app = typer.Typer()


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


@app.command("eval")
def evaluate_agents(
    env_id: EnvId,
    agent: Annotated[
        list[str] | None,
        typer.Option(help="A name, a policy's path or module:callable. Repeat it to compare. By default, all."),
    ] = None,
    partner: Annotated[str | None, typer.Option(help="The agent in the other seat of a two-player task.")] = None,
    episodes: Annotated[int, typer.Option(min=1, help="For each agent. Give few for a costly one.")] = 1000,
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
    if not json and all("conditions" in row for row in rows) and len({len(row["conditions"]) for row in rows}) == 1:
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
