"""A learner in one file, in CleanRL's style: an actor-critic on `make_vec`, which leaves as an ONNX policy."""

from pathlib import Path

import gymnasium
import torch
from gymnasium.vector import AutoresetMode
from torch import nn

from cogzoo.agents import run

TASK, GAMES, STEPS, UPDATES = "cogzoo/Urn-v0", 256, 4, 300

torch.manual_seed(0)
# By default, the step after an episode's end only resets it: its action is ignored and its reward is 0. In a one-step
# task that is every other step. With SAME_STEP, the step that ends an episode returns the next one's observation.
envs = gymnasium.make_vec(TASK, GAMES, autoreset_mode=AutoresetMode.SAME_STEP)
inputs = envs.single_observation_space.shape[0]
actor = nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, envs.single_action_space.n))
critic = nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 1), nn.Flatten(0))
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], lr=0.01)

observations = torch.tensor(envs.reset(seed=0)[0])
for _ in range(UPDATES):
    rollout = []
    for _ in range(STEPS):
        policy, values = torch.distributions.Categorical(logits=actor(observations)), critic(observations)
        actions = policy.sample()
        observations, rewards, ended = map(torch.tensor, envs.step(actions.numpy())[:3])
        rollout.append((policy.log_prob(actions), policy.entropy(), values, rewards, ended))

    returns, loss = critic(observations).detach(), 0.0
    for log_probabilities, entropy, values, rewards, ended in reversed(rollout):
        returns = rewards + returns * ~ended  # no cogzoo task truncates, so an end needs no final value
        advantages = returns - values
        loss += (-log_probabilities * advantages.detach() + 0.5 * advantages**2 - 0.01 * entropy).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

Path("runs").mkdir(exist_ok=True)
torch.onnx.export(
    actor.eval(), (observations,), "runs/actor.onnx", dynamic_shapes=[{0: "games"}], external_data=False, verbose=False
)
for agent in ("runs/actor.onnx", "optimal"):
    print(f"{agent}: expected accuracy {run(TASK, [agent], 5000).trials['p_correct'].mean():.3f}")
