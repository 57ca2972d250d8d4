"""Episodes over the rules: which condition comes next, tallies, rewards and frame skip."""

import math

from cogzoo.compiled import Array, Record, inline, jit, record_type
from cogzoo.envs.game import ROW, results_of
from cogzoo.envs.zombie_escape import rules
from cogzoo.envs.zombie_escape.observation import observe
from cogzoo.randomness import below, next_episode

GAME = record_type(
    [
        *rules.TRIAL_FIELDS,
        *ROW,
        ("frame_skip", "i1"),
        ("whole_condition", "?"),
        ("shaped", "?"),
        ("wins", "i1"),
        ("losses", "i1"),
        ("success", "?"),  # success, baiter and margin are the last finished trial's
        ("baiter", "i1"),
        ("condition_index", "i4"),
        ("wanted", "i4"),  # the next episode's index into the pool, or -1 for a random one
        ("margin", "f8"),
    ]
)
RESULT_FIELDS = (("success", "?"), ("margin", "f8"), ("baiter", "i8"), ("ticks", "i8"), ("condition_index", "i8"))
RESULTS = results_of(*RESULT_FIELDS)
MARGIN_SCALE = 300.0


@inline
def _begin_trial(game: Record, pool: Array) -> None:
    at = game.condition_index
    rules.place(game, pool[at, 0], pool[at, 1], pool[at, 2], pool[at, 3], below(game, 2))


@jit
def begin_episode(game: Record, pool: Array) -> None:
    next_episode(game)
    drawn = below(game, len(pool))
    game.condition_index, game.wanted = drawn if game.wanted < 0 else game.wanted, -1
    game.wins = game.losses = 0
    game.over = False
    _begin_trial(game, pool)


@jit
def end_trial(game: Record, pool: Array, result: Record) -> float:
    game.success, game.margin, game.baiter = rules.score(game)
    result.trial_ended, result.ticks, result.condition_index = True, game.ticks, game.condition_index
    result.success, result.margin, result.baiter = game.success, game.margin, game.baiter
    game.wins += game.success
    game.losses += not game.success
    game.over = not game.whole_condition or game.wins == rules.WINS_NEEDED or game.losses == rules.LOSSES_ALLOWED
    if not game.over:
        _begin_trial(game, pool)
    if game.shaped:
        return (game.success - math.tanh(game.margin / MARGIN_SCALE)) / 2
    return 1.0 * game.success


@inline
def _play(game: Record, top_action: int, bottom_action: int) -> bool:
    for _ in range(game.frame_skip):  # noqa: SIM110
        if rules.tick(game, top_action, bottom_action):
            return True
    return False


@jit
def reset(games: Array, pool: Array, chosen: Array, observations: Array) -> None:
    for i in range(len(games)):
        if chosen[i]:
            begin_episode(games[i], pool)
        observe(games[i], observations, i)


@jit
def step(
    games: Array, pool: Array, actions: Array, observations: Array, rewards: Array, ended: Array, results: Array
) -> int:
    # Short loops let the processor work on several games at once, which one long loop does not.
    for _ in range(games[0].frame_skip):
        for i in range(len(games)):
            if not games[i].ended:
                rules.players_turn(games[i], actions[i, 0], actions[i, 1])
        for i in range(len(games)):
            rules.zombies_turn(games[i])
    trials_ended = 0
    for i in range(len(games)):
        game = games[i]
        rewards[i] = 0.0
        if game.over:
            begin_episode(game, pool)
        elif game.ended:
            rewards[i] = end_trial(game, pool, results[i])
            trials_ended += 1
        ended[i] = game.over
        observe(game, observations, i)
    return trials_ended


@jit
def step_within_trial(games: Array, top_action: int, bottom_action: int, observations: Array) -> bool:
    """The first half of `step` for one game, with the fewest arrays: passing them is most of its cost."""
    ended = _play(games[0], top_action, bottom_action)
    observe(games[0], observations, 0)
    return ended


@jit
def finish_trial(games: Array, pool: Array, observations: Array, results: Array) -> float:
    """The second half, once `step_within_trial` has said that the trial ended."""
    reward = end_trial(games[0], pool, results[0])
    observe(games[0], observations, 0)
    return reward
