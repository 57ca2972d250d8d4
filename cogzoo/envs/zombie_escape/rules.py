"""The rules of one trial. Distances are in pixels and speeds in pixels a tick."""

import math

from cogzoo.compiled import Field, Record, inline, jit, record_type

LEFT, STAY, RIGHT = 0, 1, 2
NEAREST, LEADER, FIRST_ARRIVAL = 0, 1, 2
ZOMBIES = {"nearest": NEAREST, "nearest-to-cure": LEADER, "first-arrival": FIRST_ARRIVAL}

TICKS_PER_SECOND = 15
MAX_TICKS = 900
WIDTH, HEIGHT = 960, 640
START_X, MIDDLE_Y, CURE_X = 400.0, 320.0, 920.0
MEAN_SPEED = 46.67 / TICKS_PER_SECOND
ZOMBIE_SPEED = 77.0 / TICKS_PER_SECOND
CATCH_RADIUS = 2.0
WINS_NEEDED = 3  # in a condition; it also ends after LOSSES_ALLOWED, which BLE's horizon shares

TRIAL_FIELDS: list[Field] = [
    ("x", "f8", 2),  # seat 0 is the top player
    ("y", "f8", 2),
    ("speed", "f8", 2),
    ("zombie_x", "f8"),
    ("zombie_y", "f8"),
    ("catch_radius", "f8"),
    ("ticks", "i4"),
    ("chase_lead", "i4"),  # ticks spent chasing seat 0, less seat 1, before the first catch
    ("move", "i1", 2),  # each seat's last direction: -1, 0 or 1
    ("alive", "i1", 2),
    ("target", "i1"),
    ("first_caught", "i1"),  # -1 until somebody is
    ("strategy", "i1"),
    ("ended", "?"),
]
TRIAL = record_type(TRIAL_FIELDS)


@inline
def place(trial: Record, dx: float, dy: float, dv: float, zombie_x: float, first_target: int) -> None:
    for seat in range(2):
        side = 1 - 2 * seat
        trial.x[seat] = START_X + side * dx
        trial.y[seat] = MIDDLE_Y - side * dy
        trial.speed[seat] = MEAN_SPEED * (1 + side * dv)
        trial.alive[seat] = True
        trial.move[seat] = 0
    trial.zombie_x, trial.zombie_y = zombie_x, MIDDLE_Y
    trial.target, trial.first_caught = first_target, -1
    trial.ticks = trial.chase_lead = 0
    trial.ended = False


@inline
def tick(trial: Record, top_action: int, bottom_action: int) -> bool:
    """Play a fifteenth of a second. True if the trial has ended."""
    players_turn(trial, top_action, bottom_action)
    zombies_turn(trial)
    return trial.ended


@inline
def players_turn(trial: Record, top_action: int, bottom_action: int) -> None:
    trial.ticks += 1
    _move_players(trial, top_action - 1, bottom_action - 1)
    trial.ended = succeeded(trial)
    if not trial.ended:
        trial.target = _choose_target(trial)


@inline
def zombies_turn(trial: Record) -> None:
    if not trial.ended:
        _chase(trial)
        trial.ended = not (trial.alive[0] | trial.alive[1]) or trial.ticks >= MAX_TICKS


@inline
def succeeded(trial: Record) -> bool:
    return max(trial.x[0], trial.x[1]) >= CURE_X  # the caught never move, so whoever is there is alive


@inline
def _move_players(trial: Record, top: int, bottom: int) -> None:
    trial.move[0], trial.move[1] = top * trial.alive[0], bottom * trial.alive[1]
    for seat in range(2):
        trial.x[seat] = max(trial.x[seat] + trial.move[seat] * trial.speed[seat], 0.0)


@inline
def squared_distance(trial: Record, seat: int) -> float:
    return (trial.x[seat] - trial.zombie_x) ** 2 + (trial.y[seat] - trial.zombie_y) ** 2


@inline
def _ticks_to_cure(trial: Record, seat: int) -> float:
    return (CURE_X - trial.x[seat]) / trial.speed[seat] if trial.move[seat] > 0 else math.inf


@inline
def _choose_target(trial: Record) -> int:
    if trial.strategy == LEADER:
        top, bottom = -trial.x[0], -trial.x[1]
    elif trial.strategy == FIRST_ARRIVAL and max(trial.move[0], trial.move[1]) > 0:
        top, bottom = _ticks_to_cure(trial, 0), _ticks_to_cure(trial, 1)
    else:
        top, bottom = squared_distance(trial, 0), squared_distance(trial, 1)
    preferred = int(trial.target) if top == bottom else int(bottom < top)
    return (preferred | (1 - trial.alive[0])) & trial.alive[1]  # without a branch, which would be mispredicted


@inline
def _chase(trial: Record) -> None:
    target = trial.target
    trial.chase_lead += (1 - 2 * target) * (trial.first_caught < 0)
    dx = (trial.x[1] if target else trial.x[0]) - trial.zombie_x
    dy = (trial.y[1] if target else trial.y[0]) - trial.zombie_y
    share = min(ZOMBIE_SPEED / math.sqrt(dx * dx + dy * dy), 1.0)
    trial.zombie_x += share * dx
    trial.zombie_y += share * dy
    if min(squared_distance(trial, 0), squared_distance(trial, 1)) <= trial.catch_radius**2:
        for seat in range(2):
            if trial.alive[seat] and squared_distance(trial, seat) <= trial.catch_radius**2:
                trial.alive[seat] = False
                if trial.first_caught < 0:
                    trial.first_caught = seat


@jit
def score(trial: Record) -> tuple[bool, float, int]:
    """Success, margin and baiter of a trial that has ended (section 4.3)."""
    leader = int(trial.x[1] > trial.x[0]) if trial.x[0] != trial.x[1] else 1 - trial.target
    if succeeded(trial):
        return True, CURE_X - _where_caught(trial, leader), 1 - leader
    survivor = leader if trial.first_caught < 0 else 1 - trial.first_caught
    baiter = int(trial.chase_lead < 0) if trial.chase_lead else 1 - survivor
    return False, CURE_X - trial.x[survivor], baiter


@inline
def _where_caught(trial: Record, dasher: int) -> float:
    """Play on past the cure until the dasher is caught, then put the trial back as it ended."""
    positions = trial.x[0], trial.x[1], trial.zombie_x, trial.zombie_y
    players = trial.move[0], trial.move[1], trial.alive[0], trial.alive[1]
    chase = trial.target, trial.first_caught, trial.chase_lead
    top, bottom = (1, int(trial.move[1])) if dasher == 0 else (int(trial.move[0]), 1)
    while True:
        trial.target = _choose_target(trial)
        _chase(trial)
        if not trial.alive[dasher]:
            break
        _move_players(trial, top, bottom)
    caught_at = trial.x[dasher]
    trial.x[0], trial.x[1], trial.zombie_x, trial.zombie_y = positions
    trial.move[0], trial.move[1], trial.alive[0], trial.alive[1] = players
    trial.target, trial.first_caught, trial.chase_lead = chase
    return caught_at
