"""Behavioural cloning: a policy that predicts the recorded actions."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticCnnPolicy, ActorCriticPolicy
from torch import Tensor

from cogzoo import checks
from cogzoo.agents.policy import About
from cogzoo.agents.sb3.reading import policy_of
from cogzoo.data.episodes import Episode
from cogzoo.data.minari_format import read_recording
from cogzoo.envs import Game, make_batch
from cogzoo.registry import declaration
from cogzoo.training.export import without_torch
from cogzoo.training.recipe import network, recipe_for
from cogzoo.training.trainer import reproducible_torch

_HELD_OUT = 0.1  # of the episodes
_LOOKS, _MOST_VALIDATED = 40, 100_000  # at the held-out steps
_BATCH, _LEARNING_RATE = 512, 3e-3
_EPOCHS, _FEWEST_UPDATES, _MOST_UPDATES = 30, 400, 30_000


@dataclass(frozen=True)
class Cloned:
    """What `clone` returns. The two scores are on the held-out episodes, which also chose when to stop.

    Attributes:
        policy: The policy's file.
        steps: How many recorded steps it learned from.
        log_likelihood: The mean log-probability that it gives to an action.
        agreement: The share of actions that are its most probable one.
    """

    policy: Path
    steps: int
    log_likelihood: float
    agreement: float


class _Steps(NamedTuple):
    observations: Tensor
    actions: Tensor


def clone(
    dataset: str | Path, out: str | Path, seed: int = 0, report: Callable[[int, int], None] = lambda done, total: None
) -> Cloned:
    """Learn a policy from a recording. It draws its actions by default, since people vary.

    Args:
        dataset: The folder that `cogzoo record` wrote, or the id of a local Minari data set.
        out: The policy's file.
        seed: Fixes every random draw.
        report: Called with the updates done and the updates in all.
    """
    checks.whole("seed", seed, 0)
    env_id, env_args, episodes = read_recording(dataset)
    env_args = {name: value for name, value in env_args.items() if name not in ("partner", "seat")}
    game, random = make_batch(env_id, 1, **env_args).game, np.random.default_rng(seed)
    learned, held_out = _split(list(episodes), game, random)
    with reproducible_torch(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        policy = _new_policy(env_id, game)
        scaling = _standardise(learned, held_out) if not game.image_size else None
        scores = _learn(policy, learned, held_out, random, report)
    if scaling:
        first: Any = policy.mlp_extractor.policy_net[0]
        first.weight.data /= scaling[1]
        first.bias.data -= first.weight.data @ scaling[0]
    saved = {"observation_space": policy.observation_space, "action_space": policy.action_space}
    about = About(algo="clone", env_id=env_id, env_args=dict(env_args), seed=seed, sample=True)
    saved["num_timesteps"] = steps = len(learned.actions)  # type: ignore[assignment]
    without_torch(policy_of(policy, saved, [], None, None, about), about).save(out)
    return Cloned(Path(out), steps, *scores)


def _split(episodes: list[Episode], game: Game, random: np.random.Generator) -> tuple[_Steps, _Steps]:
    if len(episodes) < 2:
        raise ValueError("Cloning needs at least two episodes: one to learn from, and one to tell when to stop.")
    shape = (*game.image_size, 3) if game.image_size else game.task.observation_space.shape
    for each in episodes:
        if np.shape(each.observations)[1:] != shape or np.ndim(each.actions) != 1:
            raise ValueError(f"This data set does not hold one seat's actions and observations of the shape {shape}.")

    def steps(indices: np.ndarray) -> _Steps:
        observations = torch.from_numpy(np.concatenate([episodes[index].observations[:-1] for index in indices]))
        actions = torch.from_numpy(np.concatenate([episodes[index].actions for index in indices])).long()
        return _Steps(observations.permute(0, 3, 1, 2) if game.image_size else observations, actions)

    held_out, learned = np.split(random.permutation(len(episodes)), [math.ceil(_HELD_OUT * len(episodes))])
    return steps(learned), _Steps(*(part[:_MOST_VALIDATED] for part in steps(held_out)))


def _new_policy(env_id: str, game: Game) -> ActorCriticPolicy:
    actions, layers = game.task.action_space(game.image_size), network(128, 128)
    if not game.image_size:
        return ActorCriticPolicy(game.task.observation_space, actions, lambda _: 0.0, **layers)  # type: ignore[arg-type]
    images = spaces.Box(0, 255, (3, *game.image_size), np.uint8)
    layers = recipe_for(declaration(env_id), "ppo", pixels=True).algo_args.get("policy_kwargs", {})
    return ActorCriticCnnPolicy(images, actions, lambda _: 0.0, **layers)


def _standardise(learned: _Steps, held_out: _Steps) -> tuple[Tensor, Tensor]:
    """In place. Returns each feature's mean and scale."""
    mean, sd = learned.observations.mean(0), learned.observations.std(0, correction=0)
    scale = torch.where(sd > 1e-4, sd, 1.0)
    for steps in (learned, held_out):
        steps.observations.sub_(mean).div_(scale)
    return mean, scale


def _scores(policy: ActorCriticPolicy, observations: Tensor) -> Tensor:
    features = policy.extract_features(observations)
    assert isinstance(features, Tensor)
    return policy.action_net(policy.mlp_extractor.forward_actor(features))


def _learn(
    policy: ActorCriticPolicy,
    learned: _Steps,
    held_out: _Steps,
    random: np.random.Generator,
    report: Callable[[int, int], None],
) -> tuple[float, float]:
    """Leaves the weights that best predict the held-out steps, and returns their log-likelihood and agreement."""
    batch = _BATCH // 4 if learned.observations.ndim > 2 else _BATCH
    updates = min(max(_EPOCHS * len(learned.actions) // _BATCH, _FEWEST_UPDATES), _MOST_UPDATES)
    best, weights = (-math.inf, 0.0), policy.state_dict()
    for update in range(1, updates + 1):
        policy.optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - (update - 1) / updates)
        rows = torch.from_numpy(random.integers(len(learned.actions), size=batch))
        loss = torch.nn.functional.cross_entropy(_scores(policy, learned.observations[rows]), learned.actions[rows])
        policy.optimizer.zero_grad()
        loss.backward()
        policy.optimizer.step()
        if update % (updates // _LOOKS) == 0 or update == updates:
            with torch.no_grad():
                scores = torch.cat([_scores(policy, part) for part in held_out.observations.split(_BATCH)])
            log_likelihood = -torch.nn.functional.cross_entropy(scores, held_out.actions).item()
            if log_likelihood > best[0]:
                best = log_likelihood, (scores.argmax(1) == held_out.actions).float().mean().item()
                weights = deepcopy(policy.state_dict())
            report(update, updates)
    policy.load_state_dict(weights)
    return best
