"""Li and Ma's (2020) MATLAB files, one per participant."""

import zlib
from pathlib import Path

import numpy as np

from cogzoo.support.table import Table

_FIELDS = {"config": "configuration", "target_x": "x", "target_y": "y", "estD": "response", "estC": "confidence"}
_TRIALS_IN_EXPERIMENT_1 = 336


def read_matlab(path: Path) -> Table:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        struct = loadmat(path, simplify_cells=True)["trl"]
        columns = {ours: np.ravel(struct[theirs]).astype(float) for theirs, ours in _FIELDS.items()}
        count = len(columns["x"])
        columns["participant"] = np.full(count, path.stem.removesuffix("_log"))
        # In experiments 1 and 2 the targets were not drawn from the clouds.
        in_experiment_2 = columns["configuration"].max() > 4
        if (
            in_experiment_2
            or count == _TRIALS_IN_EXPERIMENT_1
            or path.resolve().parent.name.upper() in ("EXP1", "EXP2")
        ):
            columns["has_category"] = np.zeros(count, bool)
        table = Table.of(columns, str(path))
    except (MatReadError, ValueError, LookupError, TypeError, OSError, NotImplementedError, zlib.error) as error:
        raise ValueError(
            f"{path} is not a MATLAB file with a struct `trl` whose fields {', '.join(_FIELDS)} "
            f"have one length ({type(error).__name__}: {error})."
        ) from None
    table.rows += 1
    return table
