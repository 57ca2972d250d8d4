"""Commands that regenerate the published numbers and figures."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from cogzoo import checks
from cogzoo.cli.options import EnvArgs, Json, Seed, read_pairs
from cogzoo.cli.output import note, progress, show, table

app = typer.Typer()
bench = typer.Typer(help="Benchmark the environments and the agents.", no_args_is_help=True)
app.add_typer(bench, name="bench")


@app.command()
def solve(
    condition: Annotated[list[str] | None, typer.Option(help="Only this condition. May be repeated.")] = None,
    env_arg: EnvArgs = None,
    figure: Annotated[Path, typer.Option(help="Drawn when all twenty are solved.")] = Path("runs/solutions.png"),
    json: Json = False,
) -> None:
    """Find Zombie Escape's best margin for each condition and baiter, and the moves that reach it."""
    from cogzoo.benchmarks.solutions import draw_solutions, solve_all
    from cogzoo.envs.zombie_escape import CONDITIONS, ZombieEscape

    task = ZombieEscape.from_arguments({"condition": condition or "all"} | read_pairs(env_arg))
    with progress("Solving", 2 * len(task.conditions)) as update:
        rows = solve_all(task, update)
    show(rows, json)
    if {each.name for each in task.conditions} == CONDITIONS.keys():
        draw_solutions(rows, figure)
        note(f"Wrote {figure}")


@bench.command()
def speed(
    part: Annotated[list[str] | None, typer.Option(help="Only environments, memory, sb3, rendering, agents, models, commands or fitting.")] = None,
    seconds: Annotated[float, typer.Option(min=0.001, help="Timing for each entry.")] = 0.5,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Time cogzoo beside its peers in one run."""
    from cogzoo.benchmarks.speed import ON_REQUEST, PARTS

    checks.known("part", part or [], PARTS | ON_REQUEST)
    rows = []
    with progress("Timing", len(part or PARTS)) as update:
        for name in part or PARTS:
            update(description=f"Timing {name}")
            rows += (PARTS | ON_REQUEST)[name](seed, seconds)
            update(1)
    if json:
        show(rows, json)
    else:
        for group, members in groupby(rows, lambda row: row.pop("group")):
            table(list(members), group)
