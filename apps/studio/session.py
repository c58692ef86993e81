"""All that the studio does that is not drawing: the game, the pack, and what has been played."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from gbcore.cartridges.outputs import RECORDING
from gbcore.cartridges.symbols import Location
from gbcore.debug.debugger import Break, Debugger
from gbcore.envs.authoring.attempts import Attempt
from gbcore.envs.authoring.takes import Change, Take
from gbcore.envs.authoring.workbench import Workbench
from gbcore.envs.packs.pack import Pack
from gbcore.envs.skills import Call, Control, Report
from gbcore.envs.tasks.task import POWER_ON
from gbcore.errors import UsageError
from gbcore.media.movie import SUFFIX, Recorder
from gbcore.media.recording import LONGEST_RECORDING, Recording, start_recording
from gbcore.state.snapshot import Snapshot
from gbcore.support.files import unused_path

from ..window.rewind import Rewind


class Session:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self.gb = bench, bench.gameboy(audio=True)
        self.debugger = Debugger(self.gb)
        self.news: list[str] = []  # for the window to show
        self.paused = self.is_mid_frame = False
        self.pauses_on_success = True
        self.attempt: Attempt | None = None
        self.last_attempt: Attempt | None = None  # still there once the game has gone on from it
        self._unwritten: list[tuple[Path, Callable[[Path], None]]] = []
        self.recording: tuple[Path, Recording | Recorder] | None = None
        self._recorded_frames = 0
        self._adopt_pack()
        self.load(POWER_ON)

    @property
    def pack(self) -> Pack:
        return self.bench.pack

    @property
    def is_behind(self) -> bool:
        """Whether the pack has been edited since `follow_pack`."""
        return self.pack is not self._adopted

    def _adopt_pack(self) -> None:
        self._adopted = self.pack
        self.facts = self.pack.read(self.gb)
        self.facts.reading.follow(self.pack.parser.terms.values())
        self.debugger.use_symbols({**self.gb.symbols, **self.pack.parser.symbols})

    def follow_pack(self) -> None:
        """Takes up any edit, whether made here or in the file. The game goes on as it was."""
        before = self.bench.mistakes
        if self.bench.reload_if_changed() and not self.bench.mistakes:
            self.news.append("The pack is mended." if before else "The pack was reloaded.")
        if not self.is_behind:
            return
        self._adopt_pack()
        if attempt := self.attempt:
            self.attempt, task = None, self.pack.tasks.get(attempt.task.name)
            now, outcome = self.gb.snapshot(), (attempt.solved_in, attempt.ending)
            try:
                if task and task.pace == attempt.task.pace:
                    self.attempt = attempt.again(task)
                    if (self.attempt.solved_in, self.attempt.ending) != outcome:
                        self._notice_ending(self.attempt, attempt.solved_in)
            finally:
                if not self.attempt:
                    self.jump(now, None)

    def jump(self, snapshot: Snapshot, origin: dict[str, str] | None) -> None:
        """Goes to another moment, from which a new take begins."""
        self._end_movie()
        self.gb.restore(snapshot)
        self.gb.release()
        self.last_attempt = self.attempt or self.last_attempt
        self.attempt, self.is_mid_frame = None, False
        self.take, self._rewind = Take.begin(self.gb, origin), Rewind(self.gb)
        self.facts.reading.begin()

    def load(self, state: str) -> None:
        self.jump(self.bench.snapshot(state), self.bench.origin_of(state))

    def write(self, place: Location, value: int) -> None:
        self._end_movie()
        self.gb.memory[place.bank, place.address] = value
        self.jump(self.gb.snapshot(), None)

    def begin_task(self, name: str) -> None:
        task = self.pack.tasks[name]
        self.load(task.starts[0])
        self.attempt, self.paused = Attempt(task, self.gb, self.gb.snapshot()), False

    def leave_task(self) -> None:
        if self.attempt:
            self.jump(self.gb.snapshot(), None)

    def run_frame(self, buttons: int) -> None:
        attempt = self.attempt
        if attempt and attempt.ending:
            self.leave_task()
            attempt = None
        if not self.is_mid_frame:
            if attempt:
                attempt.before_frame(buttons)
            else:
                self._rewind.record()
                self.take.hold(self.gb, buttons)
        try:
            self.gb.run(1)
        except Break as stop:
            self.paused = self.is_mid_frame = True
            self.news.append(f"Stopped at the breakpoint at {stop}.")
            return
        self.is_mid_frame = False
        self.facts.reading.advance()
        self._record_frame()
        if attempt:
            solved = attempt.solved_in
            attempt.after_frame()
            self._notice_ending(attempt, solved)

    def _notice_ending(self, attempt: Attempt, solved_before: int | None) -> None:
        if attempt.solved_in and not solved_before:
            self.news.append(f"Success, in {attempt.solved_in} steps. Keep it as the solution?")
            self.paused = self.paused or self.pauses_on_success
        elif attempt.ending:
            self.news.append(f"The episode has ended: {attempt.ending}. Rewind, or play on freely.")
            self.paused = True

    def step_instruction(self, over_calls: bool) -> None:
        self.leave_task()
        self.debugger.step(over_calls)
        self.paused = self.is_mid_frame = True

    def step_back(self) -> None:
        self._end_movie()
        self.is_mid_frame = False
        if self.attempt:
            self.attempt.step_back()
        elif self._rewind.step_back():
            self.take.cut_to(self.gb.frame)

    def use(self, text: str) -> Report:
        """A skill, which becomes part of the take or of the attempt."""
        call = Call.parse(text, self.pack.skills)
        if self.debugger.breakpoints:
            raise UsageError("Clear the breakpoints first: a skill cannot stop half way.")
        if self.is_mid_frame:
            self.run_frame(0)
        if (attempt := self.attempt) and not attempt.ending:
            solved, report = attempt.solved_in, attempt.use(call)
            self.news.append(str(report))
            self._notice_ending(attempt, solved)
            return report
        self.leave_task()
        self._rewind.record()
        began, report = self.gb.frame, Control(self.pack, self.gb, self.pack.pace).use(call)
        if report.frames:
            self.take.changes += [Change(began, str(call)), Change(self.gb.frame, 0)]
        self.gb.release()
        self.news.append(str(report))
        return report

    def keep_recipe(self, name: str, until: str) -> None:
        """The game goes on from the state that the recipe really makes."""
        if self.attempt:
            raise UsageError(
                "This play is an attempt at a task. Load a state, and play from there."
            )
        self.bench.add_recipe(name, self.take, self.gb.frame, until)
        self.load(name)

    def output_path(self, suffix: str) -> Path:
        return unused_path(Path(f"{self.pack.id}-frame{self.gb.frame}{suffix}"))

    def start_recording(self, suffix: str) -> None:
        self.stop_recording()
        path, self._recorded_frames = self.output_path(suffix), 0
        self.recording = path, Recorder(self.gb) if suffix == SUFFIX else start_recording(path)

    def _record_frame(self) -> None:
        if self.recording:
            self._recorded_frames += 1
            if not isinstance(recording := self.recording[1], Recorder):
                recording.add(self.gb)
                if self._recorded_frames == LONGEST_RECORDING:
                    self.stop_recording()

    def _end_movie(self) -> None:
        """A movie cannot hold a jump in time, so it is saved as it is before one."""
        if self.recording and isinstance(self.recording[1], Recorder):
            self.stop_recording()

    def stop_recording(self) -> None:
        if self.recording:
            self._finish_recording()
        while self._unwritten:  # one that a full disk refused is tried again
            path, write = self._unwritten[0]
            write(path)
            del self._unwritten[0]
            self.news.append(f"Wrote {path}.")

    def _finish_recording(self) -> None:
        assert self.recording
        (path, recording), self.recording = self.recording, None
        if isinstance(recording, Recorder):
            while self.is_mid_frame:
                self.run_frame(0)
            self._unwritten.append((path, recording.finish(game=self.pack.id).save))
        elif not self._recorded_frames:
            raise UsageError("Nothing was recorded, since the game did not run.")
        else:
            self._unwritten.append((path, partial(RECORDING.write, data=recording.encode())))
