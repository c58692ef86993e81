"""The console and the task that a run plays on."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.media.movie import ButtonLog, Inputs
from gbcore.parsers.scenes import STEP
from gbcore.state.snapshot import Snapshot

from ..pack_env import PackEnv
from ..packs.pack import Pack
from ..skills import Call, Control, Report
from ..skills.adventure import scene_of
from ..tasks.description import relevant_fields, surroundings
from .messages import Level, Sight

WHOLE_MAP = (255, 255)
FREE_PLAY = {"goal": "Play.", "success": False, "game_over": False, "max_steps": 1 << 62}

_PACE_OF_A_BARE_ROM = "[controls]\nframe_skip = 24\nhold = 8\n"


def bare_pack(cartridge: Cartridge) -> Pack:
    """For a ROM that has none: buttons and pictures."""
    text = f'[rom]\nsha256 = "{cartridge.sha256}"\n{_PACE_OF_A_BARE_ROM}'
    pack = Pack.draft(Path("no-pack"), text)
    pack.title = cartridge.title or "a game with no title"
    return pack


@dataclass
class Trail:
    """Where one action went."""

    tiles: list[tuple[str, int, int]] = field(default_factory=list)
    battles: int = 0


class Walker(Control):
    """Marks the trail each time that the game comes to rest, so also in the middle of a skill."""

    trail = Trail()
    is_in_battle = False

    def settle(self) -> None:
        super().settle()
        self.mark()

    def mark(self) -> None:
        if not self.pack.engine:
            return
        scene, trail = scene_of(self), self.trail
        if scene.mode.startswith("battle"):
            trail.battles += not self.is_in_battle
            self.is_in_battle = True
        elif scene.waiting == STEP:
            self.is_in_battle = False
        # While the game is busy, its map may have changed and its position not yet.
        is_sure = scene.waiting or (trail.tiles and trail.tiles[-1][0] == scene.map_name)
        if scene.map_name and is_sure and trail.tiles[-1:] != [(scene.map_name, *scene.position)]:
            trail.tiles.append((scene.map_name, *scene.position))


class Game:
    def __init__(
        self, pack: Pack, cartridge: Cartridge, task: str | None, options: dict[str, Any]
    ) -> None:
        needed = {"actions": "skills", "obs_type": "ram"}
        self._env = PackEnv(pack=pack, task=task or FREE_PLAY, rom=cartridge, **options | needed)
        self.pack, self.task, self.gameboy = pack, self._env.task, self._env.gameboy
        self.referee = self._env.episodes.referee
        self.control = Walker(pack, self.gameboy, self._env.episodes.controls[0].pace)
        self.slots: dict[str, bytes] = {}  # state files
        parser = pack.parser
        self.referee.reading.follow([*parser.terms.values(), *parser.relevance.values()])

    def begin(self, start: str | Path | Snapshot | None, seed: int) -> str:
        """Returns the name of the start."""
        self.slots.clear()
        self.control.is_in_battle = False
        return str(self._env.reset(seed=seed, options={"start_state": start})[1]["start"])

    def new_trail(self) -> Trail:
        self.control.reading.refresh()
        self.control.trail = Trail()
        self.control.mark()
        return self.control.trail

    def step(self, call: Call) -> tuple[Report, Inputs]:
        log = ButtonLog(self.gameboy)
        report = self.control.use(call)
        inputs = log.stop()
        self.control.mark()
        self.referee.judge()
        return report, inputs

    def step_again(self, inputs: Inputs) -> None:
        """From its buttons alone, which is far quicker than the skill that pressed them."""
        left = sum(frames for _, frames in inputs)
        for buttons, frames in inputs:
            left -= frames
            self.gameboy.hold(buttons)
            self.gameboy.run(frames, render=not left)
        self.referee.judge()

    @property
    def check(self) -> int:
        return zlib.crc32(self.gameboy.work_ram.data)

    @property
    def ending(self) -> str | None:
        progress = self.referee.progress
        return str(progress.reasons[0]) if progress.ended[0] else None

    def standing(self) -> dict[str, Any]:
        progress = self.referee.progress
        return {
            "success": progress.succeeded.item(),
            "ending": self.ending,
            "gave_up": progress.given_up_on[0] if self.ending else None,
            "subgoals": int(progress.reached.sum()),
            "task_steps": progress.steps.item(),
            "return": progress.returns.item(),
        }

    def sight(self, level: Level) -> Sight:
        if level == "pixels":
            return Sight()
        self.referee.reading.refresh()
        facts, is_all, engine = self._env.facts, level == "everything", self.pack.engine
        radius = WHOLE_MAP if is_all else None
        scene, local = surroundings(engine, facts, radius) if engine else (None, None)
        return Sight(state=dict(relevant_fields(facts, is_all)), scene=scene, map=local)
