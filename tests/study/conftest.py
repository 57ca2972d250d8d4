import json
from pathlib import Path

import pytest

QUICK = {
    "conditions": [10, 11],
    "announce_seconds": 0.05,
    "countdown_seconds": 0.05,
    "feedback_seconds": 0.05,
    "max_trials": 1,
}


@pytest.fixture
def write_study():
    def write(top="", end="", **zombie_escape):
        table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (QUICK | zombie_escape).items())
        text = 'title = "Test"\nconsent = "May we?"\ninstructions = ["Run."]\n' + top
        if "task =" not in top:
            text += f"\n[zombie_escape]\n{table}[pay]\nper_success = 0.08\npartial = 3\n"
        Path("study.toml").write_text(text + end)
        return "study.toml"

    return write
