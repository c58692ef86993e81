"""`Run`: one game, played an action at a time and kept in a folder."""

from __future__ import annotations

import base64
import threading
import time
import zlib
from contextlib import suppress
from typing import Any, Self, get_args

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import UsageError, check_choice
from gbcore.support import notebooks
from gbcore.support.arguments import limit_of
from gbcore.support.files import PathLike, as_path, write_atomically
from gbcore.support.public import public

from ..packs.pack import Pack
from ..skills import Call
from ..skills.control import DONE, INTERRUPTED
from . import exports, rendering, resuming, states, zooming
from .actions import CHEATS, JUMPS, PRESS, Actions
from .atlas_text import atlas_in_words, marker_lines
from .folder import SETTINGS, START, Folder, RunError, keyframe_path, stored_settings
from .history import Line
from .ledger import CHECKPOINT_EVERY, Ledger
from .ledger import View as View
from .legal_calls import legal_calls
from .messages import INVALID, OVER, PAUSED, STALE, Action, Driver, Observation, Reply
from .motion import KEYFRAME_EVERY
from .notebook import NOTE_SKILLS
from .playthrough import Playthrough, Trail, Walker
from .recalling import recalled
from .screen_text import GlancingWalker, ScreenText, decided
from .settings import RunSettings, find_game, find_task, summary, versions
from .texts import cleaned

SUMMARY = "summary.json"
LONGEST_REASONING = 8000
MOST_RETRIED = 16  # steps after an observation, among which a retry is looked for


@public
class Run:
    """A folder that holds a run already goes on from its last completed action.

    Args:
        rom: By default the pack's, and with neither, the demo game.
        game: A pack's id or folder, or "none". By default, the one that is for the ROM.
        agent: Who plays, for the record.
        settings: The fields of `RunSettings`.
    """

    _is_written = True  # until it has opened, there is nothing to close
    view: View
    ledger: Ledger
    heading: dict[str, Any]  # what a watcher is told of it
    _ending: str | None
    _screen_text: ScreenText | None
    _divergence: tuple[Line, bytes] | None  # its line, and the state that the replay led to

    def __init__(
        self,
        folder: PathLike,
        rom: RomSource | Cartridge | None = None,
        game: PathLike | Pack | None = None,
        agent: dict[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        path, self._changed = as_path(folder).absolute(), threading.Condition()
        notebooks.take_over(path, self)
        stored = stored_settings(path)
        given = RunSettings.of(settings, stored, path)
        pack, cartridge = find_game(rom, game, stored, path, given.options.get("version"))
        if pack and pack.version:  # so that the folder alone can go on
            given = given.model_copy(update={"options": given.options | {"version": pack.version}})
        task = find_task(pack, cartridge, given.task)
        is_unknown = pack is None and task.game.engine is None
        self.settings = given = decided(given, is_unknown, is_new=not stored)
        control = GlancingWalker if given.screen_text else Walker
        self.game = Playthrough(task, cartridge, given.options, control)
        self.actions = Actions(self.game, given.level, given.scored)
        self.goal = given.goal or self.game.task.goal
        about = pack.spec.about if pack and pack.version else ""
        self.prompt = given.prompt or rendering.default_prompt(
            self.game.pack.title, given.level, is_unknown, bool(given.screen_text), about
        )
        self.heading = {"title": self.game.pack.title, "task": given.task, "goal": self.goal}
        self.heading |= {"level": given.level, "subgoals": len(task.subgoals)}
        start = None if stored else self.game.begin(given.start, given.seed)
        self.folder = Folder(path)
        self._driver: Driver = "agent"
        self._version, self._is_closed = 0, False
        self._session: Line | None = {"kind": "session", "agent": agent, "versions": versions()}
        self._session["pack"] = pack.digest if pack else None
        try:
            if not stored:
                self.game.gameboy.save_state(path / START)
                more = {"start": start, "heading": self.heading, "model": self.game.gameboy.model}
                self.folder.write_json(SETTINGS, summary(given, pack, cartridge) | more)
            self._catch_up()
        except BaseException:
            self.folder.close()
            raise
        self._is_written = False

    @property
    def observation(self) -> Observation:
        """The latest one."""
        return self.view.observation

    @property
    def metrics(self) -> dict[str, Any]:
        """The figures so far, as `summary.json` has them."""
        return self.view.metrics

    def act(
        self,
        action: str | Action,
        observation: int | None = None,
        id: str | None = None,
        reasoning: str = "",
        by: Driver = "agent",
    ) -> Reply:
        """Applies an action whole, or changes nothing.

        Args:
            observation: The id of the one that it was chosen from. A move is refused if the game
                has moved on since. A note is not.
            id: Any text that is the same when a request is sent again.
        """
        with self._changed:
            self._be_ready()
            text = cleaned(action if isinstance(action, str) else action.name, 200)
            reasoning, id = cleaned(reasoning, LONGEST_REASONING), id and cleaned(id, 200)
            try:
                call = self.actions.read(action)
                text = str(call)
                against = None if call.skill.name in NOTE_SKILLS else observation
                if answer := self._retried(text, observation, id) or self._barred(against, by):
                    return Reply(**{"action": text, **answer}, observation=self.observation)
                refusal = self.actions.refusal(call, self.ledger.notes, self.ledger.atlas)
            except UsageError as cause:
                if answer := self._barred(observation, by):
                    return Reply(action=text, **answer, observation=self.observation)
                refusal = str(cause)
            if refusal is not None:
                return self.refuse(text, refusal, reasoning, by)
            line = {"kind": "action", "by": by, "id": id, "reasoning": reasoning}
            return Reply(**_answer(self._apply(call, line)), observation=self.observation)

    def zoom(self, x: int = 0, y: int = 0, width: int = 0, height: int = 0, grid: int = 0) -> bytes:
        """A PNG of a part of the observation's picture, enlarged. It is not an action.

        Args:
            width: With `height`, by default as far as the edge.
            grid: How many pixels apart to draw labelled lines, or 0 for none.
        """
        return zooming.zoom(self.observation.screen, x, y, width, height, grid)

    def recall(self, words: str = "", before: int = 0) -> str:
        """The newest actions that have all these words, however old. It is not an action.

        Args:
            before: A step, to go further back. By default, now.
        """
        return recalled(self.folder, words, limit_of(before, "before"))

    def show_map(self, place: str = "") -> str:
        """What the run has seen of a place, by default this one. It is not an action."""
        if not self.actions.has_map:
            raise UsageError("This run has no maps.")
        with self._changed:
            self._be_ready()
            return atlas_in_words(self.ledger.atlas, place)

    def legal_calls(self) -> dict[str, Any]:
        """The JSON Schema of a string that is an action that is legal now."""
        with self._changed:
            self._be_ready()
            return legal_calls(self.actions, self.observation.map)

    def refuse(self, action: str, why: str, reasoning: str = "", by: Driver = "agent") -> Reply:
        """Notes an invalid action. A person's is not counted."""
        with self._changed:
            self._be_ready()
            why = cleaned(why, 2000).strip()
            line = {"kind": "refusal", "action": action, "status": INVALID, "detail": why}
            self._write(line | {"by": by, "reasoning": cleaned(reasoning, LONGEST_REASONING)})
            self._publish(self.observation)
            stop = "" if why.endswith((".", "?")) else "."
            detail = f"{why}{stop} {rendering.legal_line(self.observation.actions)}"
            return Reply(action=action, status=INVALID, detail=detail, observation=self.observation)

    def count_turn(self, tokens_in: int, tokens_out: int, retries: int, **more: Any) -> None:
        """Notes what one call to a model cost."""
        with self._changed:
            self._be_ready()
            costs = {"tokens_in": tokens_in, "tokens_out": tokens_out, "retries": retries}
            costs = {name: limit_of(it, name) for name, it in costs.items()}
            self._write({"kind": "turn", **costs, **more})
            self._publish(self.observation)

    def note_stop(self, why: str, detail: str = "") -> None:
        """Notes that the agent has stopped short of the task's end, for those who watch."""
        with self._changed:
            self._be_ready()
            self._write({"kind": "stop", "why": cleaned(why, 200), "detail": cleaned(detail, 2000)})
            self._publish(self.observation)

    def hand_to(self, driver: Driver) -> None:
        """Pauses the run with "nobody"."""
        check_choice("driver", driver, get_args(Driver))
        with self._changed:
            if not self._is_closed and driver != self.ledger.driver:
                self._be_ready()
                self._write({"kind": "driver", "driver": driver})
            self._driver = driver
            self._publish(self.observation)
            self._changed.notify_all()

    def wait_for_turn(self) -> None:
        """Returns once the run is neither paused nor taken over, or has ended."""
        with self._changed:
            while self._driver != "agent" and not self.observation.ending:
                self._changed.wait(0.2)

    def _retried(self, action: str, observation: int | None, id: str | None) -> Line | None:
        if id:
            if not (earlier := self.folder.step(self.ledger.ids.get(id, -1))):
                return None
            if earlier["action"] != action:
                raise UsageError(f"the id {id!r} was used already, for {earlier['action']}.")
            return _answer(earlier) | {"repeated": True}
        if observation is None or observation < 0:
            return None
        moves = 0  # of those since, only the first can have been chosen from that observation
        for earlier in self.folder.steps_from(observation + 1, observation + MOST_RETRIED):
            is_writing = self.actions.is_writing(earlier["name"])
            if (earlier["action"], earlier["by"]) == (action, "agent") and (
                is_writing or not moves
            ):
                return _answer(earlier) | {"repeated": True}
            moves += not is_writing
        return None

    def _barred(self, observation: int | None, by: Driver) -> Line | None:
        now = self.observation
        if now.ending:
            return {"status": OVER, "detail": f"the run has ended: {now.ending}"}
        if by != self._driver:
            return {"status": PAUSED, "detail": f"the controls are with: {self._driver}"}
        if observation is not None and not self.ledger.moved_at <= observation <= now.id:
            detail = f"it was made against observation {observation}, but this is {now.id}"
            return {"status": STALE, "detail": detail}
        return None

    def _apply(self, call: Call, line: Line) -> Line:
        self._is_behind = True  # until it is in the log, so that a failure undoes it
        game, name = self.game, call.skill.name
        line |= {"action": str(call), "name": name, "arguments": call.arguments}
        line |= {"status": DONE, "detail": "", "said": [], "frames": 0, "inputs": []}
        scene, trail = self.observation.scene, game.new_trail()
        line["where"] = f"{scene.map_name} {scene.position}" if scene and scene.map_name else ""
        if call.skill is PRESS:
            self._play(PRESS.run(game, *call.arguments), line)  # type: ignore[arg-type]
        elif self.actions.is_writing(name):
            line["is_writing"] = True  # which the ledger does
        elif call.skill is CHEATS.get(name):
            call.skill.run(game, *call.arguments)
        else:
            self._play([call], line)
        self._write_step(line, self.observation.id + 1, trail)
        self._is_behind = False
        return line

    def _play(self, calls: list[Call], line: Line) -> None:
        if self._screen_text:
            self._screen_text.begin_action()
        for count, call in enumerate(calls):
            if self.game.ending:
                line |= {"status": INTERRUPTED, "detail": f"the run ended after press {count}"}
                break
            self.game.control.keeps_transcript = count > 0
            report, inputs = self.game.step(call)
            line |= {"status": report.status, "detail": report.detail}
            line["frames"] += report.frames
            line["inputs"].append(inputs)
            line["said"] = list(report.said) if self.settings.level != "pixels" else []
        # What an engine has heard is exact.
        if self._screen_text and (passed := self._screen_text.end_action()) and not line["said"]:
            line |= {"said": passed, "recognised": True}

    def _write_step(self, line: Line, step: int, trail: Trail) -> None:
        game, level = self.game, self.settings.level
        sight, screen = game.sight(level), rendering.png(game.gameboy)
        seen = sight if level == "player" else game.sight("player")
        situation = seen.model_dump_json(exclude={"map"}).encode() if seen.state else screen
        line |= {"step": step, "trail": trail.tiles, "battles": trail.battles}
        line |= {"in_battle": game.control.is_in_battle, "situation": zlib.crc32(situation)}
        line |= {"check": game.check, "standing": game.standing()}
        line |= self.ledger.atlas.news_of(trail.views)
        if self._screen_text:
            sight.recognised_text = self._screen_text.on_screen()
            line |= self._screen_text.for_the_log()
        line_in_full = line | {"sight": sight.model_dump(mode="json")}
        self._write(line_in_full, screen, states.encode(game, line))
        with suppress(RunError):  # these only save time, and on Windows a viewer can block them
            if step and (step % KEYFRAME_EVERY == 0 or line["name"] in JUMPS):
                path = keyframe_path(self.folder.path, step)
                write_atomically(path, game.gameboy.state_bytes(), RunError)
            if step and step % CHECKPOINT_EVERY == 0:
                self.ledger.store(self.folder)
        self._ending = game.ending
        self._publish(self._observe(step, sight, screen))

    def _write(self, line: Line, screen: bytes | None = None, state: bytes | None = None) -> None:
        if self._divergence:
            noted, last_state = self._divergence
            self.folder.keep_state(self.folder.steps - 1, last_state)
            self.folder.add(noted)
            self._divergence = None
        is_the_agents = line["kind"] in ("action", "refusal", "turn") and line.get("by") != "human"
        if is_the_agents and (session := self._session):
            self._session = None  # only an agent that does something has played
            self._write(session)
        line["seconds"] = round(time.monotonic() - self._began, 3)
        self.folder.add(line, screen, state)
        self.ledger.add(line)

    def _observe(self, step: int, sight: Any, screen: bytes) -> Observation:
        self.game.control.reading.refresh()
        ending, history, notes = self._ending, str(self.ledger.history), self.ledger.notes
        offers = [] if ending else list(self.actions.legal())
        # With pixels alone, being stuck is known from memory that the agent may not see.
        stuck_for = self.ledger.metrics.stuck_for if self.settings.level != "pixels" else 0
        markers = marker_lines(self.ledger.atlas, self.ledger.atlas.here) if sight.map else []
        return Observation(
            **dict(sight),
            **notes.model_dump(),
            id=step,
            frame=self.game.gameboy.frame,
            level=self.settings.level,
            prompt=self.prompt,
            goal=self.goal,
            history=history,
            actions=offers,
            ending=ending,
            text=rendering.in_text(
                step, self.goal, notes, history, sight, offers, stuck_for, ending, markers
            ),
            screen=base64.b64encode(screen).decode(),
        )

    def _publish(self, observation: Observation) -> None:
        self._version += 1
        self.view = self.ledger.view(self._version, observation, self._driver)

    def _be_ready(self) -> None:
        if self._is_closed:
            raise UsageError(f"{self.folder.path}: this run has been closed.")
        if self._is_behind:
            self._catch_up()

    def _catch_up(self) -> None:
        """Reads the log, and brings the game to where it ends."""
        folder, game = self.folder, self.game
        self.ledger = Ledger.of(folder, self.settings.history)
        self.ledger.stop = self._divergence = self._screen_text = None  # whoever stopped may go on
        seconds, last = self.ledger.seconds, folder.step(folder.steps - 1) or {}
        with folder.blaming_damage():
            if isinstance(game.control, GlancingWalker):
                self._screen_text = ScreenText(game.gameboy, game.control)
                for glyphs in self.ledger.glyphs:
                    self._screen_text.recall(glyphs)
            diverged_at = resuming.resume(folder, game, self.settings.seed)
        self._began = time.monotonic() - seconds
        if not folder.steps:
            self._write_step({"kind": "start"}, 0, game.new_trail())
        else:
            self._go_on_from(last, diverged_at, seconds)
        self._is_behind = False

    def _go_on_from(self, last: Line, diverged_at: int | None, seconds: float) -> None:
        game, step = self.game, last["step"]
        self._ending = game.ending
        if diverged_at is None:
            self.folder.keep_state(step, states.encode(game, last))
        else:
            # Noted only once it plays on. Until then, the release that made it can still open it.
            noted = {"kind": "divergence", "at": diverged_at, "seconds": seconds}
            self._divergence = noted, states.encode(game, last)
            self.ledger.add(noted)
            self._ending = last["standing"]["ending"]
        sight = game.sight(self.settings.level)
        if self._screen_text:
            logged = last.get("sight", {}).get("recognised_text") if diverged_at is None else None
            is_logged = isinstance(logged, str)
            sight.recognised_text = logged if is_logged else self._screen_text.on_screen()
        self._publish(self._observe(step, sight, rendering.png(game.gameboy)))

    def close(self) -> None:
        """Writes the summary, the table and the movie. If that fails, it can be called again."""
        with self._changed:
            if self._is_written:
                return
            try:
                if self._is_closed:
                    self.folder.hold()
                    self._catch_up()  # another process may have played on meanwhile
                self._is_closed = True
                self.folder.write_json(SUMMARY, self.metrics)
                exports.write(self.folder, self.game)
                self._is_written = True
            finally:
                self.folder.close()

    def _repr_png_(self) -> bytes:
        return rendering.enlarged(self.observation.screen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _answer(line: Line) -> Line:
    answer = {key: line[key] for key in ("action", "status", "detail", "said", "frames")}
    return answer | {"recognised": "recognised" in line}
