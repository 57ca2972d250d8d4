"""Before each trial of Zombie Escape, choose which of two simulated people baits (Li, 2024, chapter 5)."""

from cogzoo.registry import SHIPPED, Track, register
from cogzoo.tasks import zombie_escape

ENV_ID = "cogzoo/RoleChoice-v0"

register(
    ENV_ID,
    "cogzoo.envs.role_choice.game:RoleChoiceGame",
    key="role-choice",
    task="cogzoo.envs.role_choice.task:RoleChoice",
    agents={"ppo": SHIPPED / "baselines/role-choice-ppo-0.npz", "optimal": "cogzoo.agents.role_choice:Optimal"},
    models=zombie_escape.ROLE_MODELS,
    model_agent="cogzoo.agents.role_choice:model_agent",
    recipes="cogzoo.training.recipes:ROLE_CHOICE",
    layout="cogzoo.data.zombie_escape:RoleChoiceLayout",
    data=zombie_escape.KEY,
    human_episodes=3,
    tracks=[
        Track(
            "role-choice",
            ENV_ID,
            episodes=1800,
            metric="success",
            description="share of trials won",
            models={name: name for name in zombie_escape.ROLE_MODELS},
        )
    ],
)
