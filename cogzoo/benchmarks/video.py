"""GIFs of agents at play."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from cogzoo.agents.catalog import AgentSpec
from cogzoo.agents.loop import constantly, play, seat
from cogzoo.benchmarks.evaluation import line_up
from cogzoo.compiled import Array
from cogzoo.envs import make_batch
from cogzoo.envs.screen import frame
from cogzoo.randomness import derive_seeds
from cogzoo.support.files import replacing

PANEL_WIDTH = 480
MAX_FRAMES = 1500


def record_video(
    path: Path,
    env_id: str,
    agents: Sequence[AgentSpec],
    episodes: int = 1,
    seed: int = 0,
    partner: AgentSpec | None = None,
    env_args: Mapping[str, object] | None = None,
    labels: Sequence[str] | None = None,
) -> None:
    """The agents side by side on the first episodes of `evaluate` under the same seed."""
    seeds, columns = derive_seeds(seed, "evaluation", episodes), min(len(agents), 2)

    def frames(index: int, agent: AgentSpec, label: str) -> Iterator[Image.Image]:
        players, arguments = line_up(env_id, agent, partner, env_args or {})
        env = make_batch(env_id, 1, **arguments)
        options = {name: values[[index]] for name, values in env.game.balanced_options(episodes, seed).items()}
        for _ in play(env, seat(env, players), seeds[[index]], options=constantly(options)):
            yield _panel(frame(env.game, 0), label)

    def scenes() -> Iterator[Image.Image]:
        for index in range(episodes):
            videos = [frames(index, *each) for each in zip(agents, labels or map(str, agents), strict=True)]
            panels = [next(video) for video in videos]
            while True:
                yield (scene := _tile(panels, columns))
                following = [next(video, None) for video in videos]
                if not any(following):
                    break
                panels = [new or old for new, old in zip(following, panels, strict=True)]
            yield from [scene] * round(frames_per_second)

    frames_per_second = make_batch(env_id, 1, **(env_args or {})).game.frames_per_second
    save_gif(path, islice(scenes(), MAX_FRAMES), frames_per_second)


def save_gif(path: Path, images: Iterable[Image.Image], frames_per_second: float) -> None:
    quantised = (image.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for image in images)
    with replacing(path) as temporary:
        duration = round(100 / frames_per_second) * 10
        next(quantised).save(temporary, "GIF", save_all=True, append_images=quantised, duration=duration, loop=0)


def _panel(pixels: Array, label: str) -> Image.Image:
    picture = Image.fromarray(pixels)
    picture = picture.reduce(max(picture.width // PANEL_WIDTH, 1))
    panel = Image.new("RGB", (picture.width, picture.height + 26), "#303030")
    panel.paste(picture, (0, 26))
    ImageDraw.Draw(panel).text((8, 13), label, "white", ImageFont.load_default(16), anchor="lm")
    return panel


def _tile(panels: Sequence[Image.Image], columns: int) -> Image.Image:
    width, height = panels[0].width + 2, panels[0].height + 2
    scene = Image.new("RGB", (width * columns + 2, height * math.ceil(len(panels) / columns)), "#303030")
    for index, panel in enumerate(panels):
        scene.paste(panel, (index % columns * width + 2, index // columns * height))
    return scene
