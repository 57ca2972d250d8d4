"""Say which of several Gaussian categories a stimulus came from, and how sure you are."""

from cogzoo.registry import register
from cogzoo.tasks.color_clouds import OBSERVERS

KEY, ENV_ID = "categorization", "cogzoo/Categorization-v0"

register(
    ENV_ID,
    "cogzoo.envs.categorization.game:GaussianGame",
    key=KEY,
    task="cogzoo.envs.categorization.general:Categorization",
    agents={"optimal": "cogzoo.agents.categorization:Optimal"},
    models=OBSERVERS,
    compared=["aias", "bayes"],
    model_agent="cogzoo.agents.categorization:model_agent",
    recipes="cogzoo.training.recipes:CATEGORIZATION",
    layout="cogzoo.data.confidence.layout:ConfidenceLayout",
    fitting="cogzoo.fitting.categorization.general:GeneralObservers",
)
