"""Studies in the browser. Everything in this package but finding a study's file needs the `study` extra."""

from pathlib import Path

STUDIES = Path(__file__).with_name("studies")


def study_path(name: str | Path) -> Path:
    """A file, or the name of a study that ships with cogzoo."""
    if Path(name).is_file():
        return Path(name)
    shipped = sorted(path.stem for path in STUDIES.glob("*.toml"))
    if str(name) not in shipped:
        raise FileNotFoundError(f"{name} is no file, and none of the shipped studies: {', '.join(shipped)}.")
    return STUDIES / f"{name}.toml"
