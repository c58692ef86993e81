"""Vector environments: ours, and PyBoy in each of Gymnasium's set-ups."""

import io
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv

from gbcore.buttons import BUTTONS
from gbcore.cartridges.cartridge import Cartridge
from gbcore.envs import load_pack
from gbcore.envs.adapters.single import PackEnv
from gbcore.envs.adapters.vector import GameBoyVectorEnv, PackVectorEnv
from gbcore.envs.packs.matching import packs_for
from gbcore.envs.tasks.task import Task
from gbcore.machines import Machines

from .emulators import HELD, STEP_FRAMES, pyboy_agent_step, start_pyboy
from .timing import Plan, seconds_each, warmed_snapshot

ENVIRONMENTS, CORES = 64, 2
TURN_STEPS = 3
WITHOUT_A_PACK = {"fields": "ram", "features": "ram", "dict": "rgb"}


class PyBoyEnv(gymnasium.Env[Any, Any]):
    """The least that a PyBoy environment can do: the benchmark's step, and an RGB picture."""

    def __init__(self, cartridge: Cartridge, state: bytes) -> None:
        self._pyboy, self._state = start_pyboy(cartridge), state
        self.action_space = gymnasium.spaces.Discrete(len(BUTTONS))
        self.observation_space = gymnasium.spaces.Box(0, 255, (144, 160, 3), np.uint8)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._pyboy.load_state(io.BytesIO(self._state))
        return self._pyboy.screen.ndarray[..., :3], {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        pyboy_agent_step(self._pyboy, BUTTONS[action])
        return self._pyboy.screen.ndarray[..., :3], 0.0, False, False, {}


def _pyboy_setups(cartridge: Cartridge, plan: Plan) -> list[VectorEnv[Any, Any, Any]]:
    pyboy, state = start_pyboy(cartridge), io.BytesIO()
    for button in plan.buttons()[: plan.warm_up]:
        pyboy_agent_step(pyboy, button)
    pyboy.save_state(state)
    makers = [partial(PyBoyEnv, cartridge, state.getvalue())] * ENVIRONMENTS
    return [AsyncVectorEnv(makers, shared_memory=True), SyncVectorEnv(makers)]


def _tasks(cartridge: Cartridge) -> list[Task]:
    return [task for name in packs_for(cartridge.sha256) for task in load_pack(name).tasks.values()]


def with_and_without(
    task: Task, cartridge: Cartridge, plan: Plan, obs_type: str
) -> tuple[float, float]:
    """The plain environment ends whenever the task does, so both emulate the same frames.

    It draws only if the other does, for its observations or for a task that reads pixels.
    """
    start, pace = task.pack.gameboy(cartridge, task.starts[0]).snapshot(), task.pace
    common: dict[str, Any] = {"num_envs": ENVIRONMENTS, "threads": CORES, "start_state": start}
    tasked = PackVectorEnv(task=task, rom=cartridge, obs_type=obs_type, **common)
    endings = deque[Any]()
    plain = GameBoyVectorEnv(
        cartridge,
        model=tasked.batch.model,
        obs_type=WITHOUT_A_PACK.get(obs_type, obs_type),
        actions=pace.buttons,
        frame_skip=pace.frame_skip,
        hold=pace.frames_held,
        render_mode="rgb_array" if tasked.episodes.draws else None,
        terminated=lambda batch: endings.popleft(),
        **common,
    )

    def step_tasked(actions: Any) -> None:
        _, _, terminated, truncated, _ = tasked.step(actions)
        endings.append(terminated | truncated)

    shape = max(plan.steps // 2, 1), ENVIRONMENTS
    actions = np.random.default_rng(plan.seed).integers(len(pace.buttons), size=shape)
    for _ in range(2):  # the first time is to translate the code that the task's watches are in
        for env in (tasked, plain):
            Machines(env.batch).wiring.catch_up()
            env.reset(seed=plan.seed)
        ours, without = seconds_each([step_tasked, plain.step], list(actions), TURN_STEPS)
    return actions.size / ours, actions.size / without


def costliest_task(obs_type: str, cartridge: Cartridge, plan: Plan) -> tuple[float, float] | None:
    """Steps a second with and without the task that slows the game's environment the most."""
    tasks = _tasks(cartridge)
    costs = {it: np.divide(*with_and_without(it, cartridge, plan, obs_type)) for it in tasks}
    if not costs:
        return None
    # It is measured afresh, since the lowest of several figures is lowered by their noise.
    costliest, longer = min(costs, key=costs.__getitem__), replace(plan, steps=4 * plan.steps)
    return with_and_without(costliest, cartridge, longer, obs_type)


def skills(cartridge: Cartridge, plan: Plan) -> tuple[float, float] | None:
    """Steps a second at random legal skills: in a batch, and one environment at a time."""
    task = next((it for it in _tasks(cartridge) if it.game.engine), None)
    if not task:
        return None
    options: dict[str, Any] = {"task": task, "rom": cartridge, "actions": "skills"}
    batched = PackVectorEnv(ENVIRONMENTS, threads=CORES, **options)
    apart = SyncVectorEnv([partial(PackEnv, **options)] * ENVIRONMENTS)
    masks: dict[Any, Any] = {
        env: env.reset(seed=plan.seed)[1]["action_mask"] for env in (batched, apart)
    }

    def step(env: VectorEnv[Any, Any, Any], draws: Any) -> None:
        masks[env] = env.step((draws * masks[env]).argmax(1))[-1]["action_mask"]

    rivals, count = [partial(step, env) for env in masks], max(plan.steps // 2, 1)
    draws = np.random.default_rng(plan.seed).random((2, count, *masks[batched].shape))
    for each in draws:  # the first half fills the caches
        together, in_turn = seconds_each(rivals, list(each), TURN_STEPS)
    return count * ENVIRONMENTS / together, count * ENVIRONMENTS / in_turn


def steps_per_second(
    cartridge: Cartridge, plan: Plan, with_peer: bool
) -> tuple[float, float | None]:
    """Ours, and the better of PyBoy's. All start from where the warm-up ends."""
    peers = _pyboy_setups(cartridge, plan) if with_peer else []
    settings: dict[str, Any] = {"actions": BUTTONS, "frame_skip": STEP_FRAMES, "hold": HELD}
    start = warmed_snapshot(cartridge, plan)
    ours = GameBoyVectorEnv(cartridge, ENVIRONMENTS, threads=CORES, start_state=start, **settings)
    setups = [ours, *peers]
    shape = max(plan.steps // 20, 1), ENVIRONMENTS
    actions = np.random.default_rng(plan.seed).integers(len(BUTTONS), size=shape)
    try:
        for setup in setups:
            setup.reset()
            setup.step(actions[0])
        seconds = seconds_each([setup.step for setup in setups], list(actions), TURN_STEPS)
    finally:
        for setup in setups:
            setup.close()
    rates = [actions.size / spent for spent in seconds]
    return rates[0], max(rates[1:], default=None)
