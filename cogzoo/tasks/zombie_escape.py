"""Two players must settle, in real time, who baits a zombie and who runs for the cure (Li, 2024, chapter 4)."""

from cogzoo.registry import SHIPPED, PettingZooForm, Track, register

KEY = "zombie-escape"
TWO_PLAYER_ID, TEAM_ID, SOLO_ID = "cogzoo/ZombieEscape-v0", "cogzoo/ZombieEscapeTeam-v0", "cogzoo/ZombieEscapeSolo-v0"
ROLE_MODELS = {"ble": "cogzoo.models:BLE", "wsls": "cogzoo.models:WSLS"}
DEFAULT_PARTNER = "ppo-partner"
_TASK = "cogzoo.envs.zombie_escape.task:ZombieEscape"

register(
    TEAM_ID,
    "cogzoo.envs.zombie_escape.game:TeamGame",
    key=KEY,
    task=_TASK,
    pettingzoo=PettingZooForm(
        TWO_PLAYER_ID,
        parallel="cogzoo.envs.zombie_escape.multi_agent:ZombieEscapeEnv",
        aec="cogzoo.envs.zombie_escape.multi_agent:aec_env",
    ),
    with_partner=SOLO_ID,
    agents={
        "dash": "cogzoo.agents.zombie_escape.scripted:Dash",
        "baiter": "cogzoo.agents.zombie_escape.scripted:Baiter",
        "dasher": "cogzoo.agents.zombie_escape.scripted:Dasher",
        "scripted": "cogzoo.agents.zombie_escape.scripted:Scripted",
        "ppo": SHIPPED / "baselines/zombie-escape-ppo-0.npz",
        "ppo-partner": SHIPPED / "ppo-partner.npz",
        "optimal": "cogzoo.agents.zombie_escape.scripted:Optimal",
    },
    models=ROLE_MODELS,
    model_agent="cogzoo.agents.zombie_escape.simulated:model_agent",
    policy_agent="cogzoo.agents.zombie_escape.policy:PacedPolicy",
    recipes="cogzoo.training.recipes:ZOMBIE_ESCAPE",
    layout="cogzoo.data.zombie_escape:ZombieEscapeLayout",
    fitting="cogzoo.fitting.zombie_escape:RoleModels",
    window="cogzoo.study.desktop.zombie_escape:play",
    study="cogzoo.study.web.zombie_escape.procedure:DyadProcedure",
    versus="cogzoo.benchmarks.versus.zombie_escape:compare",
    tracks=[
        Track(
            KEY,
            TWO_PLAYER_ID,
            episodes=360,
            env_args={"episode": "condition"},
            metric="success",
            description="share of trials won",
            models={name: name for name in ROLE_MODELS},
            references=["dash"],
            people="cogzoo.benchmarks.role_analysis:published_score",
            note="People's is the published summary, to which the simulated players were calibrated.",
        )
    ],
)
register(SOLO_ID, "cogzoo.agents.zombie_escape.solo:solo_game", task=_TASK)
