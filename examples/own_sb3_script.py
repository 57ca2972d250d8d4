"""Self-play in your own Stable-Baselines3 script, saved as a policy that every cogzoo command takes."""

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

from cogzoo.agents import run
from cogzoo.training import SeatVecEnv, export_policy

# 128 games are 256 environments: each seat is one, and all share the policy.
env = VecMonitor(SeatVecEnv("cogzoo/ZombieEscape-v0", 128, condition="practice", frame_skip=6, reward="margin"))
model = PPO("MlpPolicy", env, n_steps=32, batch_size=2048, learning_rate=2e-3, gamma=1.0, seed=0, device="cpu")
model.learn(200_000)
export_policy(model).save("runs/own-policy.npz")

outcome = run("cogzoo/ZombieEscape-v0", ["runs/own-policy.npz"], 100, env_args={"condition": "practice"})
print(f"Won {outcome.returns.mean():.0%} of the practice trials")
