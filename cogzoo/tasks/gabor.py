"""Say which of two categories a faint, tilted pattern came from, and how sure you are (Adler & Ma, 2018)."""

from cogzoo.registry import SHIPPED, Track, register
from cogzoo.tasks.color_clouds import OBSERVERS

ENV_ID = "cogzoo/Gabor-v0"
_FITTED = ["aias", "bayes"]

register(
    ENV_ID,
    "cogzoo.envs.categorization.game:GaborGame",
    key="gabor",
    task="cogzoo.envs.categorization.sources:Gabor",
    agents={"ppo": SHIPPED / "baselines/gabor-ppo-0.npz", "optimal": "cogzoo.agents.categorization:Optimal"},
    models=OBSERVERS,
    compared=_FITTED,
    model_agent="cogzoo.agents.categorization:model_agent",
    recipes="cogzoo.training.recipes:CATEGORIZATION",
    layout="cogzoo.data.categorization:GaborLayout",
    fitting="cogzoo.fitting.categorization.family:GaborObservers",
    human_args={"sensory_noise": False},  # people bring their own, and their tables hold the true orientation
    tracks=[
        Track(
            "gabor",
            ENV_ID,
            episodes=32_000,
            metric="p_correct",
            description="expected accuracy",
            models={f"{name} (fitted)": f"{name}(participant='any')" for name in _FITTED}
            | {name: name for name in OBSERVERS if name not in _FITTED},
            people="cogzoo.benchmarks.likeness:accuracy_of_people",
            data="gabor",
        )
    ],
)
