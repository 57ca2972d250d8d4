"""Predict a marble from your own sample and from others' choices (Campbell-Meiklejohn et al., 2017)."""

from cogzoo.registry import SHIPPED, Track, register

ENV_ID = "cogzoo/Urn-v0"
_MODELS = {
    "urn-observer": "cogzoo.models:UrnObserver",
    "urn-choices": "cogzoo.models:UrnChoices",
    "urn-own": "cogzoo.models:UrnOwn",
}

register(
    ENV_ID,
    "cogzoo.envs.urn.game:UrnGame",
    key="urn",
    task="cogzoo.envs.urn.task:Urn",
    agents={"ppo": SHIPPED / "baselines/urn-ppo-0.npz", "optimal": "cogzoo.agents.urn:optimal"},
    models=_MODELS,
    model_agent="cogzoo.agents.urn:model_agent",
    recipes="cogzoo.training.recipes:URN",
    layout="cogzoo.data.urn:UrnLayout",
    fitting="cogzoo.fitting.urn:UrnObservers",
    tracks=[
        Track(
            "urn",
            ENV_ID,
            episodes=100_000,
            metric="p_correct",
            description="expected accuracy",
            models={name: name for name in reversed(_MODELS)},
        )
    ],
)
