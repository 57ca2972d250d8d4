"""A small language model plays the urn task in words. It needs `pip install transformers`, and downloads the model.

python language_model.py                             # or name another model, or a folder, after it
cogzoo eval Urn --agent language_model:agent --episodes 100
"""

import sys
from functools import cache

import numpy as np
from transformers import pipeline

from cogzoo.agents import from_text, run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def chat(model):
    return pipeline("text-generation", model)


def reply(prompt, model=MODEL):
    messages = chat(model)([{"role": "user", "content": prompt}], max_new_tokens=16, do_sample=False)
    return messages[0]["generated_text"][-1]["content"]


agent = from_text(reply)

if __name__ == "__main__":
    model = sys.argv[1] if len(sys.argv) > 1 else MODEL
    for name, player in {model: from_text(lambda prompt: reply(prompt, model)), "optimal": "optimal"}.items():
        outcome = run("cogzoo/Urn-v0", [player], episodes=40)
        answered = np.isfinite(outcome.returns)
        score = f"expected accuracy {outcome.trials['p_correct'].mean():.3f}" if answered.any() else "no score"
        print(f"{name}: answered {answered.sum()} of {len(answered)} trials, {score}")
