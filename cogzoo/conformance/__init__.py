"""The checks that every cogzoo task passes, for users to run on their own."""

from collections.abc import Callable

from cogzoo.conformance import agents, batch, single
from cogzoo.conformance.case import Case
from cogzoo.registry import gymnasium_id

__all__ = ["check_task"]

CHECKS: list[Callable[[Case], None]] = [*single.CHECKS, *batch.CHECKS, *agents.CHECKS]


def check_task(env_id: str, **env_args: object) -> list[str]:
    """Check a task against Gymnasium's contract and cogzoo's: seeding, copies, batches, pictures and agents.

    Args:
        env_id: A registered id, or "module:id".
        **env_args: Arguments of the environment.

    Returns:
        The names of the checks, which all passed.

    Raises:
        Exception: The first failure, with a note that names its check.
    """
    case = Case(gymnasium_id(env_id), env_args)
    names = [check.__name__.replace("_", " ") for check in CHECKS]
    for name, check in zip(names, CHECKS, strict=True):
        try:
            check(case)
        except Exception as error:
            error.add_note(f"{case.env_id} failed the check that {name}.")
            raise
    return names
