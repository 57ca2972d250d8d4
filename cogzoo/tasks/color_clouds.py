"""Say which of three clouds of dots a target came from, and how sure you are (Li & Ma, 2020)."""

from cogzoo.registry import SHIPPED, Track, register
from cogzoo.tasks.sampling import SAMPLERS

ENV_ID = "cogzoo/ColorClouds-v0"
OBSERVERS = SAMPLERS | {
    "max": "cogzoo.models:Max",
    "difference": "cogzoo.models:Difference",
    "race": "cogzoo.models:Race",
    "bayes": "cogzoo.models:Bayes",
}

register(
    ENV_ID,
    "cogzoo.envs.categorization.game:ColorCloudsGame",
    key="color-clouds",
    task="cogzoo.envs.categorization.sources:ColorClouds",
    agents={"ppo": SHIPPED / "baselines/color-clouds-ppo-0.npz", "optimal": "cogzoo.agents.categorization:Optimal"},
    models=OBSERVERS,
    compared=[name for name in OBSERVERS if name != "bayes"],
    model_agent="cogzoo.agents.categorization:model_agent",
    recipes="cogzoo.training.recipes:COLOR_CLOUDS",
    layout="cogzoo.data.categorization:ColorCloudsLayout",
    fitting="cogzoo.fitting.categorization.family:ColorCloudsObservers",
    tracks=[
        Track(
            "color-clouds",
            ENV_ID,
            episodes=32_000,
            env_args={"configuration": [1, 2, 3, 4]},
            metric="p_correct",
            description="expected accuracy",
            models={f"{name} (fitted)": f"{name}(participant='any')" for name in OBSERVERS},
            people="cogzoo.benchmarks.likeness:accuracy_of_people",
            data="color-clouds",
        )
    ],
)
