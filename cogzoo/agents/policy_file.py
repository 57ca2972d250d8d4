"""Opening a policy's file, and finding the policies in a folder of runs."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np

from cogzoo.agents.onnx_policy import OnnxPolicy
from cogzoo.agents.policy import FORMAT, Network, Policy
from cogzoo.support.files import check_format
from cogzoo.support.notices import notify

VERSIONS = (1, 2)  # layers as arrays, and an ONNX graph
POLICY, RECORD = "policy.npz", "run.json"  # in a run's folder


def load_policy(path: Path) -> Policy:
    if not path.exists():
        raise ValueError(f"There is no policy at {path}. For a fit, name its .json file.")
    if path.suffix.lower() == ".onnx":
        try:
            return OnnxPolicy(path.resolve(), None, {"algo": path.name})
        except ValueError as error:
            raise ValueError(f"{path} is no policy that can play. {error}") from None
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
            metadata = json.loads(arrays["metadata"].item())
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} is not a cogzoo policy. Give the policy.npz that `cogzoo train` writes, or its folder."
        ) from error
    check_format(path, metadata, FORMAT, *VERSIONS)
    try:
        if metadata["version"] == 2:
            return OnnxPolicy(arrays["onnx"].tobytes(), metadata["task"], metadata["about"], metadata["can_sample"])
        count = sum(name.startswith("weights_") for name in arrays)
        layers = [(arrays[f"weights_{i}"].astype(float), arrays[f"biases_{i}"].astype(float)) for i in range(count)]
        return Network(layers, metadata["activation"], metadata["task"], metadata["about"])
    except KeyError as error:
        raise ValueError(f"{path} is damaged: it has no {error}.") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def runs_in(folder: Path) -> list[Path]:
    """The runs of a folder of several seeds. A single run's folder has none."""
    if (folder / POLICY).exists():
        return []
    runs = [each for each in folder.glob("seed-*") if re.fullmatch(r"seed-\d+", each.name) and each.is_dir()]
    if unfinished := [each.name for each in runs if not is_finished(each)]:
        notify(f"In {folder}, training has not finished for {', '.join(sorted(unfinished))}. --resume carries on.")
    return sorted((each for each in runs if (each / POLICY).exists()), key=lambda each: (len(each.name), each.name))


def is_finished(run: Path) -> bool:
    if not (run / RECORD).exists():
        return (run / POLICY).exists()
    return "result" in json.loads((run / RECORD).read_text() or "{}")
