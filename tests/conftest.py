import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["COGZOO_DATA_HOST"] = "http://127.0.0.1:1"  # no test downloads from the internet
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # the tests already run in parallel
    os.environ.setdefault(name, "1")

settings.register_profile(
    "quick", max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COGZOO_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def human_data():
    folder = os.environ.get("COGZOO_DATA")
    if not folder or not Path(folder, "li-ma-2020/EXP3").is_dir():
        pytest.skip("set COGZOO_DATA to run the tests on people's data")
    return Path(folder)


@pytest.fixture
def examples(scratch_folder):
    """A copy of the examples in the working folder, as a user's own files would be."""
    shutil.copytree(Path(__file__).parents[1] / "examples", ".", dirs_exist_ok=True)
