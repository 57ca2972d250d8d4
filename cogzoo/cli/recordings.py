"""Commands that record episodes for offline learning, and clone their players."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogzoo.cli.options import EnvArgs, Json, Overwrite, Seed, ending_in, read_pairs
from cogzoo.cli.output import note, progress, show
from cogzoo.registry import declaration, full_id
from cogzoo.support.files import Output

if TYPE_CHECKING:
    from cogzoo.data.episodes import Recording

app = typer.Typer()
_DATASETS, _EPISODES = Path("runs/datasets"), 1000
Task = Annotated[
    str | None, typer.Option(help="The task of people's trials or of a data set, as module:id for your own.")
]


@app.command()
def record(
    source: Annotated[
        str,
        typer.Argument(
            help="With --agent, an environment. Otherwise people's trials: a study's database or export, a window "
            "session's table, or a public data set's name."
        ),
    ],
    agent: Annotated[
        str | None, typer.Option(help="The agent to record, in every seat unless it has a partner.")
    ] = None,
    partner: Annotated[str | None, typer.Option(help="The agent in the other seat, which is not recorded.")] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help=f"How many the agent plays. By default {_EPISODES}.")
    ] = None,
    env_arg: EnvArgs = None,
    task: Task = None,
    out: Annotated[
        Path | None, typer.Option(help=f"The new folder, such as people-v0. By default one under {_DATASETS}/.")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write an agent's or people's episodes as a Minari data set."""
    from cogzoo.benchmarks.evaluation import line_up
    from cogzoo.data.episodes import Recording, played_by
    from cogzoo.data.minari_format import free_folder, write_recording

    env_args = read_pairs(env_arg)
    if agent and task:
        raise ValueError("--task is for people's trials. With --agent, the first argument is the task.")
    if agent:
        players, arguments = line_up(source, agent, partner, env_args)
        recording = Recording(source, arguments, played_by(source, players, episodes or _EPISODES, seed, arguments))
        name, description = full_id(source).rpartition("/")[2].rpartition("-v")[0], f"The agent {agent} in {source}."
    elif partner or episodes:
        raise ValueError("--partner and --episodes need --agent. Without it, all of people's trials are recorded.")
    else:
        recording = _of_people(source, task, env_args)
        name, description = Path(source).resolve().stem, f"The trials of {Path(source).resolve().name}."
    folder = out or free_folder(_DATASETS, name)
    with progress("Recording") as update:
        row = write_recording(recording, folder, description, update)
    show([row], json)
    note(f"With MINARI_DATASETS_PATH={folder.parent}, minari.load_dataset({folder.name!r}) reads it.")


def _of_people(source: str, task: str | None, env_args: dict[str, object]) -> Recording:
    from cogzoo.data import published
    from cogzoo.data.datasets import load
    from cogzoo.data.layout import layout_of
    from cogzoo.study.export import export

    if not Path(source).exists() and published.name_of(source) not in published.NAMES:
        raise ValueError(f"{source} is no file, folder or public data set. To record in an environment, give --agent.")
    if Path(source).suffix == ".sqlite":
        with tempfile.TemporaryDirectory() as folder:
            export(Path(source), Path(folder, "export"))
            data = load(Path(folder, "export"), task)
    else:
        data = load(source, task)
    return layout_of(declaration(task or data.task)).recording(data.trials, env_args)


@app.command()
def clone(
    dataset: Annotated[str, typer.Argument(help="A folder from `cogzoo record`, or a local Minari data set's id.")],
    task: Task = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The policy's file. By default a new one under runs/.", callback=ending_in(".npz")),
    ] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Learn a policy that acts as the players of a recording did."""
    from cogzoo import training

    file = Output(out, Path("runs", f"{Path(dataset).resolve().name}-clone.npz"), overwrite)
    if task:
        full_id(task)  # imports its module, which a data set must not be able to ask for
    with progress("Cloning") as update, file.writing() as path:
        cloned = training.clone(dataset, path, seed, lambda done, total: update(completed=done, total=total))
    show([asdict(cloned) | {"policy": str(cloned.policy)}], json)
