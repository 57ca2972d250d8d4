"""Commands for simulated dyads."""

import json as json_text
from pathlib import Path
from typing import Annotated

import typer

from cogzoo.cli.options import Json, Seed, TrialsOut, ending_in
from cogzoo.cli.output import note, progress, show
from cogzoo.support.files import replacing, unused, write_csv

app = typer.Typer()
Dyads = Annotated[int, typer.Option(min=1)]


@app.command()
def simulate(
    agent: Annotated[str, typer.Option(help="The top player, and the bottom one unless there is a partner.")] = "ble",
    partner: Annotated[str | None, typer.Option(help="The bottom player.")] = None,
    dyads: Dyads = 32,
    out: TrialsOut = None,
    ticks: Annotated[
        Path | None, typer.Option(help="Also write every tick to this CSV file.", callback=ending_in(".csv"))
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Have simulated dyads play the whole Zombie Escape experiment."""
    from cogzoo.benchmarks import experiment, role_analysis

    out = out or unused(Path("runs/simulated-trials.csv"))
    for path in filter(None, (out, ticks)):
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists. Choose another name, or --overwrite.")
    with progress("Playing", 20 * dyads) as update:
        played = experiment.simulate([agent, partner or agent], dyads, seed, ticks is not None, update)
    write_csv(played.trials, out)
    if ticks:
        write_csv(played.ticks, ticks)
    if json:
        show(played.trials.to_dict("records"), json)
    else:
        show(role_analysis.summary_rows(played.trials), json, f"{dyads} simulated dyads")
    note(f"Wrote {len(played.trials):,} trials to {out}")


@app.command()
def calibrate(
    dyads: Dyads = 256,
    out: Annotated[Path, typer.Option()] = Path("runs/population.json"),
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Calibrate the simulated dyads' skill to the dissertation's published summaries."""
    from cogzoo.benchmarks import calibration

    with progress("Calibrating", calibration.SIMULATIONS) as update:
        found = calibration.calibrate(dyads, seed, update)
    with replacing(out) as temporary:
        temporary.write_text(json_text.dumps(found, indent=2) + "\n")
    show([found["population"] | found["reached"]], json)
    note(f"Wrote {out}")
