"""Choose which category's likelihood to sample next, and when to stop and decide (Li, 2024, chapter 2)."""

from cogzoo.registry import SHIPPED, Track, register

ENV_ID = "cogzoo/AIASSampling-v0"
SAMPLERS = {
    "aias": "cogzoo.models:AIAS",
    "airs": "cogzoo.models:AIRS",
    "aiss": "cogzoo.models:AISS",
    "aiss-once": "cogzoo.models:AISSOnce",
}
_MODELS = {name: name for name in SAMPLERS}
_TWO = {"n_categories": 2}

register(
    ENV_ID,
    "cogzoo.envs.sampling.game:SamplingGame",
    key="sampling",
    task="cogzoo.envs.sampling.task:AIASSampling",
    agents={
        "ppo": SHIPPED / "baselines/sampling-{task.n_categories}-ppo-0.npz",
        "optimal": "cogzoo.agents.sampling:Optimal",
    },
    models=SAMPLERS,
    model_agent="cogzoo.agents.sampling:model_agent",
    recipes="cogzoo.training.recipes:SAMPLING",
    layout="cogzoo.data.layout:OutcomeLayout",
    tracks=[
        Track("sampling-2", ENV_ID, episodes=32_000, env_args=_TWO, training_args=_TWO, models=_MODELS),
        Track("sampling-3", ENV_ID, episodes=32_000, models=_MODELS),
    ],
)
