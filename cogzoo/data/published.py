"""The public data sets by name. They stay their authors', so cogzoo downloads them and holds no copy."""

import os
from pathlib import Path

from cogzoo.support.extras import require

_HOST = "https://raw.githubusercontent.com"
_REPOSITORIES = {
    "li-ma-2020": "hsinhungli/confidence-multiple-alternatives/ee5533ec51f79127c081c811962828760d54d571/data",
    "adler-ma-2018": "wtadler/confidence/7ac4da2d15605c6a083f53726caa62e4493693f1/human_data/for_rahnev_database",
    "confidence-database": "nmningmei/decoding_confidence_dataset/ab330d4f6ba093aa65efa10ad26143eecf454a61/data",
}
CONFIDENCE_DATABASE = (
    "Chetverikov_2014_exp4",
    "Denison_2018",
    "Desender_2016",
    "Hainguerlot_2018",
    "Maniscalco_2017_expt2",
    "OHora_2017",
    "Rausch_2018_Expt1",
    "Reyes_2015",
    "Rouault_2018_Expt2",
    "Shekhar_2018",
    "Shekhar_unpub",
    "Yeon_2019",
)
# How each set's file names begin.
NAMES = {
    **{f"li-ma-2020-exp{number}": f"li-ma-2020/EXP{number}/" for number in (1, 2, 3)},
    **{f"adler-ma-2018-exp{number}": f"adler-ma-2018/data_Adler_2018_Expt{number}." for number in (1, 2, 3)},
    **{name: f"confidence-database/data_{name}." for name in CONFIDENCE_DATABASE},
}
ALIASES = {"color-clouds": "li-ma-2020-exp3", "gabor": "adler-ma-2018-exp2"}  # the two that the dissertation fits


def name_of(source: str) -> str:
    """A data set's own name, in any letter case or by its alias. Anything else stays as it is."""
    return ALIASES.get(source) or next((name for name in NAMES if name.lower() == source.lower()), source)


def checksums() -> dict[str, str]:
    return dict(line.split() for line in Path(__file__).with_name("checksums.txt").read_text().splitlines())


def fetch(name: str) -> list[Path]:
    """A set's files from COGZOO_DATA if they are all there, or else downloaded once into the user's cache."""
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
