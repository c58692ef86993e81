"""The console and the task that a run plays on."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from gbcore.cartridges.cartridge import Cartridge
from gbcore.gameboy import GameBoy
from gbcore.media.movie import ButtonLog, Inputs
from gbcore.parsers.maps import Tile
from gbcore.parsers.scenes import STEERING, STEP, Engine
from gbcore.state.snapshot import Snapshot

from ..skills import Call, Control, Report
from ..skills.adventure import scene_of
from ..stepping.episodes import Episodes
from ..stepping.options import PackOptions
from ..tasks.description import relevant_fields, surroundings
from ..tasks.task import Task
from .atlas import View
from .messages import Level, Sight

WHOLE_MAP = (255, 255)


def check_of(gameboy: GameBoy) -> int:
    return zlib.crc32(gameboy.work_ram.data)


@dataclass
class Trail:
    """Where one action went."""

    tiles: list[tuple[str, int, int]] = field(default_factory=list)
    battles: int = 0
    views: list[View] = field(default_factory=list)  # from each tile at which it could step


class Walker(Control):
    """Marks the trail each time that the game comes to rest, so also in the middle of a skill."""

    trail = Trail()
    is_in_battle = False

    def wait_for_input(self) -> None:
        super().wait_for_input()
        self.mark()

    def mark(self) -> None:
        if not self.game.engine:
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
        if scene.map_name and scene.waiting in (STEP, STEERING):
            self._look_around(self.game.engine, scene.map_name, scene.position)

    def _look_around(self, engine: Engine, place: str, tile: Tile) -> None:
        if self.trail.views and self.trail.views[-1][:2] == (place, tile):
            return
        level = engine.map(self.facts).as_seen()
        radius = level.view or engine.view
        (columns, rows), drawing = level.around(tile, radius), level.drawing(tile, radius)
        view = View(place, tile, columns.start, rows.start, drawing, level.legend(drawing))
        self.trail.views.append(view)


class Playthrough:
    def __init__(
        self,
        task: Task,
        cartridge: Cartridge,
        options: dict[str, Any],
        control: type[Walker] = Walker,
    ) -> None:
        given = PackOptions.of({**options, "task": task, "actions": "skills", "obs_type": "ram"})
        self.task, self.pack, self.gameboy = task, task.pack, GameBoy(cartridge, **given.console)
        self._episodes = episodes = Episodes(given, self.gameboy, control=control)
        self.referee, self.control = episodes.referee, cast(Walker, episodes.controls[0])
        self.slots: dict[str, bytes] = {}  # state files
        parser = task.game.parser
        episodes.reading.follow([*parser.terms.values(), *parser.relevance.values()])

    def begin(self, start: str | Path | Snapshot | None, seed: int) -> str:
        """Returns the name of the start."""
        self.slots.clear()
        self.control.is_in_battle = False
        self._episodes.seed(seed)
        self._episodes.reset(start=start)
        return str(self._episodes.start_names[0])

    def new_trail(self) -> Trail:
        self.control.reading.refresh()
        self.control.trail = Trail()
        self.control.mark()
        return self.control.trail

    def step(self, call: Call) -> tuple[Report, Inputs]:
        log = ButtonLog(self.gameboy)
        self._episodes.step([call])
        inputs = log.stop()
        self.control.mark()
        return self._episodes.reports[0], inputs

    def step_again(self, inputs: Inputs, call: str = "") -> None:
        """From its buttons alone, which is far quicker than the skill that pressed them."""
        self._episodes.notice_jumps()
        left = sum(frames for _, frames in inputs)
        for buttons, frames in inputs:
            left -= frames
            self.gameboy.hold(buttons)
            self.gameboy.run(frames, render=not left)
        self._episodes.judge_as(call)

    @property
    def check(self) -> int:
        return check_of(self.gameboy)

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
            "subgoals": int(progress.subgoals[0]),
            "task_steps": progress.steps.item(),
            "return": progress.returns.item(),
        }

    def sight(self, level: Level) -> Sight:
        if level == "pixels":
            return Sight()
        self.referee.reading.refresh()
        facts, engine = self.referee.reading.of(0), self.task.game.engine
        is_all = level == "everything"
        radius = WHOLE_MAP if is_all else None
        scene, local = surroundings(engine, facts, radius, is_all) if engine else (None, None)
        return Sight(state=dict(relevant_fields(facts, is_all)), scene=scene, map=local)
