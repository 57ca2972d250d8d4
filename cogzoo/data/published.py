"""The public data sets by name. They stay their authors', so cogzoo downloads them and holds no copy."""

import os
from pathlib import Path

from cogzoo.support.extras import require

_HOST = "https://raw.githubusercontent.com"
_REPOSITORIES = {
    "li-ma-2020": "hsinhungli/confidence-multiple-alternatives/ee5533ec51f79127c081c811962828760d54d571/data",
    "adler-ma-2018": "wtadler/confidence/7ac4da2d15605c6a083f53726caa62e4493693f1/human_data/for_rahnev_database",
}
# How each set's file names begin.
NAMES = {
    **{f"li-ma-2020-exp{number}": f"li-ma-2020/EXP{number}/" for number in (1, 2, 3)},
    **{f"adler-ma-2018-exp{number}": f"adler-ma-2018/data_Adler_2018_Expt{number}." for number in (1, 2, 3)},
}
ALIASES = {"color-clouds": "li-ma-2020-exp3", "gabor": "adler-ma-2018-exp2"}  # the two that the dissertation fits
# By part of a file's name: why the Gabor task cannot stand for what these people saw.
_OTHER_STIMULI = {
    "adler_2018_expt1": "five of the participants in Adler and Ma's experiment 1 saw ellipses, which have no contrast",
    "adler_2018_expt3": "Adler and Ma's experiment 3 used other contrasts, from exp(-1.5) to exp(-4)",
    "denison_2018": "in Denison et al.'s experiment, Difficulty is a cue's validity and no contrast",
}


def refuse_other_stimuli(file_name: str) -> None:
    for part, reason in _OTHER_STIMULI.items():
        if part in file_name.lower():
            raise ValueError(
                f"These data cannot be used: {reason}. cogzoo's Gabors have experiment 2's contrasts only."
            )


def checksums() -> dict[str, str]:
    return dict(line.split() for line in Path(__file__).with_name("checksums.txt").read_text().splitlines())


def fetch(name: str) -> list[Path]:
    """A set's files from COGZOO_DATA if they are all there, or else downloaded once into the user's cache."""
    refuse_other_stimuli(NAMES[name])
    wanted = {file: digest for file, digest in checksums().items() if file.startswith(NAMES[name])}
    if (folder := os.environ.get("COGZOO_DATA")) and all(Path(folder, file).exists() for file in wanted):
        return [Path(folder, file) for file in wanted]
    require("fit", "pooch")
    import pooch

    paper, host = NAMES[name].split("/")[0], os.environ.get("COGZOO_DATA_HOST", _HOST)
    urls = {file: f"{host}/{_REPOSITORIES[paper]}{file.removeprefix(paper)}" for file in wanted}
    store = pooch.create(pooch.os_cache("cogzoo"), "", registry=wanted, urls=urls, env="COGZOO_CACHE")
    try:
        return [Path(store.fetch(file)) for file in wanted]
    except OSError as error:
        first = next(iter(wanted))
        raise OSError(
            f"Cannot download {name} ({type(error).__name__}). Get its {len(wanted)} file(s), starting with "
            f"{urls[first]}, save them as FOLDER/{first} and so on, and set COGZOO_DATA=FOLDER."
        ) from None
