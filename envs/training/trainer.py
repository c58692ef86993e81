"""`train`: keeps a learner going, and its folder up to date."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import configure

from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import Error, UsageError
from gbcore.support.arguments import positive, real
from gbcore.support.extras import extra
from gbcore.support.files import PathLike, as_path, write_atomically
from gbcore.support.folders import held
from gbcore.support.public import public

from ..packs.pack import Pack, load_pack
from ..pictures import HeatMap
from ..pictures.positions import has_position
from . import pictures
from .checkpoints import LATEST, Checkpoint, Point
from .learner import Learner
from .sb3 import BatchVecEnv
from .settings import TrainSettings

DEFAULT_STEPS = 500_000
DEFAULT_CURIOSITY = 0.02
SECONDS_BETWEEN_CHECKPOINTS = 10
KEPT_CHECKPOINTS = 10


def _settings(
    given: dict[str, Any], pack: Pack, kept: Checkpoint | None, out: Path
) -> TrainSettings:
    given = {name: value for name, value in given.items() if value is not None}
    try:
        given = json.loads(json.dumps(given | {"game": pack.id}))
    except TypeError as cause:
        raise UsageError(f"A training's settings must be plain values: {cause}.") from None
    options = it if isinstance(it := given.get("options"), dict) else {}
    pack = load_pack(pack, options.get("version", kept and kept.settings.options.get("version")))
    given |= {"options": options | {"version": pack.version}} if pack.version else {}
    settings = TrainSettings.of({"task": pack.task(given.get("task")).name} | given)
    if kept and (changed := kept.settings.differences(given)):
        raise UsageError(f"{out}: holds a training with other {changed[0]}. Choose a new folder.")
    if kept:
        return kept.settings
    is_curious = not (settings.sees_ram or pack.task(settings.task).game_over)
    curiosity = given.get("curiosity", DEFAULT_CURIOSITY * is_curious)
    own = {"obs_type": "own"} if pack.task(settings.task).spec.observation else {}
    options = {"failure": "terminate"} | own | settings.options
    return settings.model_copy(update={"curiosity": float(curiosity), "options": options})


def _environments(
    settings: TrainSettings, pack: Pack, rom: RomSource | None, ray: str | None, workers: int | None
) -> BatchVecEnv:
    options = {"pack": pack, "task": settings.task, "rom": rom, **settings.env_options}
    options["version"] = pack.version
    return BatchVecEnv("gbcore/Pack-v1", settings.envs, ray=ray, workers=workers, **options)


def _keep(learner: Learner, heat: HeatMap | None, out: Path, also_apart: bool = False) -> None:
    checkpoint = learner.checkpoint()
    checkpoint.visits = [[*place, steps] for place, steps in heat.counts.items()] if heat else []
    checkpoint.save(out / LATEST)
    if also_apart:
        (out / "checkpoints").mkdir(exist_ok=True)
        checkpoint.save(out / "checkpoints" / f"{checkpoint.steps}.pt")
    lines = "".join(f"{json.dumps(point)}\n" for point in learner.curve)
    write_atomically(out / "curve.jsonl", lines.encode(), Error)


@public
def train(
    game: PathLike | Pack,
    out: PathLike,
    steps: int | None = None,
    minutes: float | None = None,
    rom: RomSource | None = None,
    ray: str | None = None,
    workers: int | None = None,
    progress: Callable[[float, Point], None] = lambda share, point: None,
    **given: Any,
) -> list[Point]:
    """Trains with PPO, going on from what the folder `out` holds. Returns the learning curve.

    Args:
        steps: In all, with those of earlier calls. With neither this nor `minutes`, 500,000.
        minutes: Likewise. It stops at whichever comes first.
        ray: The address of a Ray cluster, on which `workers` share the environments.
        given: `task`, `seed`, `envs`, `curiosity`, the environment's `options`, and `ppo`.
    """
    extra("tensorboard", "train")
    steps = None if steps is None else positive(steps, "steps")
    minutes = None if minutes is None else real(minutes, 0, math.inf, "minutes")
    if minutes == 0:
        raise UsageError("minutes must be more than 0.")
    pack, folder = load_pack(game), as_path(out)
    most_steps = steps or (math.inf if minutes else DEFAULT_STEPS)

    def share_at(point: Point) -> float:
        return float(
            max(point["steps"] / most_steps, point["seconds"] / 60 / (minutes or math.inf))
        )

    def read_folder() -> Checkpoint | None:
        return Checkpoint.load(folder) if (folder / LATEST).exists() else None

    with ExitStack() as stack:
        settings = _settings(given, pack, read_folder(), folder)
        pack = load_pack(pack, settings.options.get("version"))
        envs = stack.enter_context(closing(_environments(settings, pack, rom, ray, workers)))
        stack.enter_context(held(folder, LATEST, "training", UsageError))
        learner = Learner(settings, envs, configure(None, []))
        if kept := read_folder():
            learner.resume(kept)
        if heat := HeatMap(envs) if has_position(pack) else None:
            heat.counts.update({(at, x, y): n for at, x, y, n in (kept.visits if kept else ())})
            envs.after_step.append(heat.add)
        _keep(learner, heat, folder)
        logger = configure(str(folder / "tensorboard"), ["tensorboard"])
        learner.model.set_logger(stack.enter_context(closing(logger)))
        kept_at = time.monotonic()
        while (share := share_at(learner.latest)) < 1:
            point = learner.learn(share)
            is_landmark = int(share_at(point) * KEPT_CHECKPOINTS) > int(share * KEPT_CHECKPOINTS)
            if is_landmark or time.monotonic() - kept_at > SECONDS_BETWEEN_CHECKPOINTS:
                _keep(learner, heat, folder, is_landmark)
                kept_at = time.monotonic()
            progress(min(share_at(point), 1), point)
        title = f"{settings.game}/{settings.task}"
        write_atomically(folder / "curve.png", pictures.chart({title: [learner.curve]}), Error)
        write_atomically(folder / "play.gif", pictures.film(folder, pack, rom), Error)
        pictures.grid_film(folder, pack, rom, settings.envs).save(folder / "grid.gif")
        if heat:
            heat.save(folder / "heat_map.png")
    return learner.curve
