"""Who and where `ppo-partner` trains with, and who and where it is tested with. The two never overlap."""

from functools import cache

from cogzoo.envs.zombie_escape import Condition, generate_conditions

TRAINING_PARTNERS = (
    "ble(skill=0.35)",
    "ble(skill=0.5, stay_bias=0.5)",
    "ble(skill=0.8, beta=1)",
    "wsls(skill=0.6, switch_after_loss=0.6)",
    "wsls(skill=0.45, switch_after_win=0, switch_after_loss=0)",
    "wsls(skill=0.95, switch_after_loss=0.15)",
)
# Simulated people, whose skills and biases no training partner has.
TEST_PEOPLE = {
    "ble": "ble",
    "ble clumsy": "ble(skill=0.4, top_bias=0.3)",
    "ble deft": "ble(skill=0.7, top_bias=-0.3)",
    "wsls": "wsls",
    "wsls deft": "wsls(skill=0.85, top_first=0.8)",
}
TEST_SCRIPTS = ("baiter", "dasher")


@cache
def training_conditions() -> list[Condition]:
    return generate_conditions(120, seed=1)


def unseen_conditions() -> list[Condition]:
    return [condition for condition in generate_conditions(60, seed=2) if condition not in training_conditions()]
