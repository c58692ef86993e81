"""`gbcore train`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from .shared import (
    EnvVersion,
    Json,
    Options,
    PackRom,
    Ray,
    named_values,
    print_json,
    progress_bar,
    resumable,
    say,
    terminal,
)

LEARNED = 0.5  # of the last episodes


def _standing(point: dict[str, Any]) -> str:
    if point["return"] is None:
        return f"{point['steps']:,} steps, and waiting for episodes to end"
    return f"{point['steps']:,} steps: return {point['return']:.4g}, success {point['success']:.0%}"


def _advice(last: dict[str, Any]) -> str:
    if last["success"] is None:
        return "Too few episodes have ended to tell whether it learned. Give it more --steps."
    return (
        f"It has not learned the task: {last['success']:.0%} of its last episodes succeeded. "
        f"Run it again with --steps {3 * last['steps']}. Or, in a new folder, try "
        "--curiosity 0.05, --option obs_type=dict, --option actions=skills, or a reward for "
        "progress with --option extra_reward=..."
    )


def train(
    game: Annotated[str, typer.Argument(help="A pack's id or folder.")] = "demo",
    task: Annotated[str | None, typer.Option(help="Default: the pack's first.")] = None,
    rom: PackRom = None,
    steps: Annotated[int | None, typer.Option(min=1, help="In all. Default: 500,000.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Or train for this long in all.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    envs: Annotated[int | None, typer.Option(min=1, help="Default: 64.")] = None,
    option: Options = None,
    ppo: Annotated[
        list[str] | None, typer.Option(help="A setting of PPO, as gamma=0.9. May be repeated.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Default: training-GAME-TASK.")] = None,
    ray: Ray = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="With --ray. Default: one for each CPU.")
    ] = None,
    as_json: Json = False,
    curiosity: Annotated[
        float | None,
        typer.Option(min=0, help="A bonus for rare sights. Default: 0.02, or 0 in a score task."),
    ] = None,
    env_version: EnvVersion = None,
) -> None:
    """Train an agent with PPO, from pixels by default. Run it again to go on after a stop."""
    from gbcore.envs import load_pack, training
    from gbcore.envs.packs import catalog
    from gbcore.envs.training.checkpoints import LATEST

    options = named_values("--option", option)
    pack = load_pack(game, options.get("version") if env_version is None else env_version)
    out = out or Path(f"training-{pack.id}-{pack.task(task).name}")
    given: dict[str, Any] = {
        "options": options,
        "curiosity": curiosity,
        "ppo": named_values("--ppo", ppo),
    }
    if (out / LATEST).exists():
        terminal(stderr=True).print(f"Continuing the training in {out}.", soft_wrap=True)
    with resumable(), progress_bar() as bar:
        line, tenths = bar.add_task("", total=100), -1

        def progress(share: float, point: dict[str, Any]) -> None:
            nonlocal tenths
            bar.update(line, completed=100 * share, description=_standing(point))
            if bar.disable and tenths < (tenths := int(10 * share)):
                terminal(stderr=True).print(_standing(point), soft_wrap=True)

        budgets = steps, minutes
        *_, last = training.train(
            pack,
            out,
            *budgets,
            rom,
            ray,
            workers,
            progress,
            task=task,
            seed=seed,
            envs=envs,
            **given,
        )
    if as_json:
        print_json({"folder": str(out), **last})
        return
    share, folder = last["env_seconds"] / last["seconds"], shlex.quote(str(out))
    is_known = pack.id in catalog.ids()
    given_rom = shlex.quote(rom) if rom else ""
    watch = f"{given_rom} {'' if is_known else f'--pack {shlex.quote(game)}'}"
    score = (
        f"{given_rom and f'--rom {given_rom}'} {'' if is_known else f'--game {shlex.quote(game)}'}"
    )
    say(f"{_standing(last)}. It took {last['seconds']:.0f} s, {share:.0%} in the environments.")
    if pack.task(task).has_success and (last["success"] or 0) < LEARNED:
        say(_advice(last))
    others = ", ".join(it for it in ("heat_map.png", "grid.gif") if (out / it).exists())
    say(f"See {out / 'curve.png'}, with {others} and play.gif beside it, or:")
    say(f"  gbcore play --agent {folder} {watch.strip()}".rstrip())
    say(f"  gbcore evaluate {folder} {score.strip()}".rstrip())
