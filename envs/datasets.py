"""Movies as a Minari data set: each is replayed as the steps of an environment."""

from __future__ import annotations

import os
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gbcore.cartridges import library
from gbcore.errors import UsageError
from gbcore.media.movie import SUFFIX, Movie, by_frame
from gbcore.support.extras import extra
from gbcore.support.files import PathLike, as_path
from gbcore.support.public import public

from .format.buttons import action_name
from .packs import catalog
from .stepping.options import Options

_SET_BY_THE_MOVIES = ("actions", "frame_skip", "hold", "sticky_actions", "start_state", "model")


def find_movies(sources: Sequence[PathLike]) -> list[Movie]:
    """A folder gives all that are anywhere in it."""
    paths: list[Path] = []
    for source in map(as_path, sources):
        paths += sorted(source.rglob(f"*{SUFFIX}")) if os.path.isdir(source) else [source]  # noqa: PTH112
    if not (movies := [movie for movie in map(Movie.load, paths) if movie.frames]):
        raise UsageError(f"There is no movie with a frame in: {', '.join(map(str, sources))}")
    return movies


def _actions(movie: Movie, settings: Options) -> list[int] | None:
    """None unless the movie's buttons are exactly some steps of these actions."""
    frames, numbers = by_frame(movie.inputs), {it: at for at, it in enumerate(settings.masks)}
    if len(frames) % settings.pace.frame_skip:
        return None
    steps = np.reshape(frames, (-1, settings.pace.frame_skip))
    held, released = np.hsplit(steps, [settings.frames_held])
    masks = held[:, 0].tolist()
    if released.any() or (held != held[:, :1]).any() or not numbers.keys() >= set(masks):
        return None
    return [numbers[mask] for mask in masks]


def _noted(movies: Sequence[Movie], key: str) -> Any:
    found = {str(movie.notes[key]) for movie in movies if key in movie.notes}
    if len(found) > 1:
        raise UsageError(
            f"A data set has one {key}, but these movies have: {', '.join(sorted(found))}."
        )
    return next(iter(found), None)


def _environment(
    movies: Sequence[Movie], game: str | None, task: str | None, options: dict[str, Any]
) -> Any:
    """With the task's own actions if the movies fit them, or else with a step for each frame."""
    for option in options.keys() & _SET_BY_THE_MOVIES:
        raise UsageError(f"The option {option!r} is the movies' to set.")
    identity, noted = movies[0].identity, _noted(movies, "game")
    options = {"model": identity.model} | options
    if task := task or (_noted(movies, "task") if game or noted in catalog.ids() else None):
        options |= {"pack": game or (noted if noted in catalog.ids() else "demo")}
        options |= {"task": task if task != "custom" else {"goal": "Play.", "success": False}}
    elif game:
        raise UsageError("These movies name no task. Give one.")
    elif "rom" not in options:
        known = {sha256: name for name, sha256 in library.hashes().items()}
        options["rom"] = known.get(identity.sha256, library.DEMO)
    version = _noted(movies, "env_version")
    # By its entry, since Gymnasium calls an id out of date once there is a later one.
    env_id = gymnasium.registry[
        f"gbcore/Pack-v{int(version == '1')}" if task else "gbcore/GameBoy-v0"
    ]
    env: Any = gymnasium.make(env_id, **options)
    if any(_actions(movie, env.unwrapped.settings) is None for movie in movies):
        masks = sorted({0, *(mask & 0xFF for movie in movies for mask, _ in movie.inputs)})
        options |= {"actions": [*map(action_name, masks)], "frame_skip": 1, "hold": 1}
        options |= {"max_steps": max(movie.frames for movie in movies)} if task else {}
        env = gymnasium.make(env_id, **options)
    return env


def _column(observations: Sequence[Any], space: spaces.Space[Any]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _column([it[key] for it in observations], space[key]) for key in space}
    return list(observations) if isinstance(space, spaces.Text) else np.stack(observations)


def _episode(movie: Movie, env: Any) -> dict[str, Any]:
    gb, settings = env.gameboy, env.settings
    gb.load_state_bytes(movie.start, movie.name)
    observations, steps = [env.reset(seed=0, options={"start_state": gb.snapshot()})[0]], []
    for number, action in enumerate(_actions(movie, settings) or (), 1):
        observation, reward, terminated, truncated, _ = env.step(action)
        movie.check(gb, frame := number * settings.pace.frame_skip)
        observations.append(observation)
        truncated |= frame == movie.frames and not terminated
        steps.append((action, reward, terminated, truncated))
        if terminated or truncated:
            break
    names = "actions", "rewards", "terminations", "truncations"
    columns = dict(zip(names, map(np.array, zip(*steps, strict=True)), strict=True))
    return columns | {"observations": _column(observations, env.observation_space)}


def _episodes(
    movies: Sequence[Movie], env: Any, progress: Callable[[int, int], None]
) -> Iterator[Any]:
    from minari.data_collector import EpisodeBuffer

    for number, movie in enumerate(movies):
        yield EpisodeBuffer(number, **_episode(movie, env.unwrapped))
        progress(number + 1, len(movies))


@public
def export(
    dataset_id: str,
    sources: Sequence[PathLike],
    game: str | None = None,
    task: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Any:
    """Makes a `MinariDataset`, with an episode for each movie, where Minari keeps its own.

    Args:
        sources: Movies, or folders such as an evaluation's or a run's.
        game: With `task`, what gives the rewards. By default, what the movies say, if anything.
        options: The environment's, such as `obs_type` and `rom`.
    """
    minari = extra("minari", "datasets")
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise UsageError(
            f"A data set's id is like starfall/human-v0, not {dataset_id!r}."
        ) from None
    if (folder := get_dataset_path(dataset_id)).exists():
        raise UsageError(f"{folder}: there is a data set here already. Choose another id.")
    movies = find_movies(sources)
    env = _environment(movies, game, task, options)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # for want of an author and an email
            return minari.create_dataset_from_buffers(
                dataset_id, _episodes(movies, env, progress), env, jpeg_encoding=False
            )
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
