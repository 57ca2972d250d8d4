"""What the tables of a study file are made of. Every mistake is reported by its key before anyone can join."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cogzoo.support.rows import Row

LARGEST = 10**6  # no count, time or amount in a study comes near
Count = Annotated[int, Field(ge=0, le=LARGEST)]
Positive = Annotated[int, Field(ge=1, le=LARGEST)]
Amount = Annotated[float, Field(ge=0, le=LARGEST)]
Name = Annotated[str, Field(min_length=1, max_length=60)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @classmethod
    def read(cls, written: Row) -> Self:
        try:
            return cls.model_validate(written)
        except ValidationError as error:
            raise ValueError(_in_words(error)) from None


def check_names(key: str, names: list[str]) -> None:
    for name in names:
        if not (name[0].isalnum() and name.isprintable() and name == name.strip()):
            raise ValueError(f"{key}: the name {name!r} must start with a letter or digit, and not end in a space.")
        if [each.lower() for each in names].count(name.lower()) > 1:
            raise ValueError(f"{key}: the name {name!r} is used twice.")


@contextmanager
def blaming(key: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{key}: {error}") from None


def _in_words(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key is also missing
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "extra_forbidden":
        return f"Unknown key {key!r}. See docs/studies.md, and the shipped studies by `cogzoo serve NAME --print`."
    if first["type"] == "missing":
        return f"The key {key} is missing."
    if not first["msg"].startswith("Input should be"):
        return f"{key}: {first['msg']}."
    requirement = (
        first["msg"]
        .replace("Input should be", "must be")
        .replace("a valid ", "a ")
        .replace("a integer", "a whole number")
    )
    return f"{key} {requirement}, not {first['input']!r}."
