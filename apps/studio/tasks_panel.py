"""Tasks: writing one, playing it with its figures in view, and keeping the solution."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from gbcore.envs.authoring.attempts import Attempt
from gbcore.envs.authoring.verify import verify
from gbcore.envs.skills.skill import split_call
from gbcore.envs.tasks.description import field_lines, in_words
from gbcore.errors import Error, UsageError
from gbcore.media.display import pygame

from .drawing import ACCENT, BAD, FAINT, GOOD, INFO, TEXT
from .panel import Button, Entry, Panel
from .rows import Cell, Row, plain

NAME, TRY = "task's name", "a skill such as go_to(shop), or an expression to watch"
# Each entry, and the keys in the task that it holds.
ENTRIES = {
    "goal, in words": ("goal",),
    "start state": ("start",),
    "success when": ("success",),
    "give up when": ("give_up",),
    "game over when": ("game_over",),
    "score": ("reward", "score"),
}
GOAL, START, SUCCESS, GIVE_UP, GAME_OVER, SCORE = ENTRIES
MOST_WATCHED = 4


class TasksPanel(Panel):
    title = "Tasks"

    def build(self) -> None:
        save = self._save
        self.row(Entry(NAME, save, 1), Entry(GOAL, save, 2))
        self.row(Entry(START, save, 1), Entry(SUCCESS, save, 2))
        self.row(Entry(GIVE_UP, save, 1), Entry(GAME_OVER, save, 1), Entry(SCORE, save, 1))
        self.row(
            Button(
                "Save task",
                save,
                "Subgoals and the other keys go in game.toml, which is reloaded as you save it.",
                0.9,
            ),
            Button(
                "Play",
                self._play,
                "Plays the task from its start, a step at a time, as an agent would.",
                0.6,
            ),
            Button("Pause on success", self._toggle_pausing, None, 1.35),
            Button("Keep as solution", self._keep_solution, None, 1.3),
            Button(
                "Verify",
                self._verify,
                "Checks that the solution succeeds, and that doing nothing does not.",
                0.65,
            ),
        )
        self.row(Entry(TRY, self._try), at_bottom=True)
        self._tasks = self.view(
            108, "There are no tasks yet. Fill in a name, a goal and a success."
        )
        self._live = self.view(empty="Fields are shown here as the game runs.")
        self._watched: list[str] = []
        self._verdicts: dict[str, tuple[str, bool]] = {}  # with the pack's digest at the time
        self._filled: dict[str, str] = {}

    def _written(self, name: str, keys: tuple[str, ...]) -> str:
        """A key's value, if an entry can hold it."""
        value: Any = self.session.pack.document.data.get("tasks", {}).get(name, {})
        for key in keys:
            value = value.get(key, {}) if isinstance(value, dict) else {}
        if isinstance(value, list) and keys == ENTRIES[START]:
            return ", ".join(value)
        return " ".join(value.split()) if isinstance(value, str) else ""

    def _select(self, name: str) -> None:
        self.set_text(NAME, name)
        self._filled = {label: self._written(name, keys) for label, keys in ENTRIES.items()}
        for label, text in self._filled.items():
            self.set_text(label, text)

    def _save(self) -> str:
        """Only what was typed is written, so the keys that the entries cannot hold are kept."""
        name, session = self.text(NAME), self.session
        is_new = name not in session.pack.tasks
        if not name or (is_new and not (self.text(GOAL) and self.text(SUCCESS))):
            raise UsageError("Click a task, or give a new one a name, a goal and a success.")
        if is_new and not self.text(START):
            self.set_text(START, list(session.pack.recipes)[-1])
        changes: dict[tuple[str, ...], Any] = {}
        for label, keys in ENTRIES.items():
            text = self.text(label)
            if text != self._written(name, keys) and (
                is_new or text != self._filled.get(label, "")
            ):
                starts = (
                    [it.strip() for it in text.split(",")]
                    if label == START and "," in text
                    else None
                )
                changes["tasks", name, *keys] = starts or text or None
        if changes:
            session.bench.edit(changes)
            session.follow_pack()
            self.say(f"Saved the task {name}.")
        self._select(name)
        return name

    def _play(self) -> None:
        self.session.begin_task(name := self._save())
        pace = self.session.pack.tasks[name].pace
        self.say(
            f"Playing {name}. Buttons are taken every {pace.frame_skip} frames, as an agent's are."
        )

    def _toggle_pausing(self) -> None:
        self.session.pauses_on_success = not self.session.pauses_on_success

    def _keep_solution(self) -> None:
        attempt = self.session.attempt or self.session.last_attempt
        if not attempt or not attempt.solved_in:
            raise UsageError("Play the task to success first.")
        self.session.bench.set_task(attempt.task.name, solution=attempt.solution())
        self._select(attempt.task.name)
        self._verify()

    def _verify(self) -> None:
        name = self._save()
        pack = self.session.pack
        result = verify(pack.tasks[name], self.session.gb.cartridge)
        self._verdicts[name] = repr(pack.tasks[name].spec), not result.problems
        if result.problems:
            raise UsageError(f"{name}, {' '.join(result.problems)}")
        self.say(f"{name} is verified: {result.steps} steps succeed, and doing nothing does not.")

    def _try(self) -> None:
        text = self.text(TRY)
        try:
            is_skill = split_call(text)[0].lower() in self.session.pack.skills
        except UsageError:
            is_skill = False
        if is_skill:
            self.session.use(text)
        else:
            self._follow(text)
            self._watched = [*self._watched, text][-MOST_WATCHED:]
        self.set_text(TRY, "")

    def _follow(self, expression: str) -> Any:
        facts = self.session.attempt.reading.of(0) if self.session.attempt else self.session.facts
        facts.reading.follow([term := self.session.pack.parser.compile(expression)])
        facts.reading.refresh()
        return facts.value(term)

    def _task_rows(self) -> Iterator[Row]:
        for name, task in self.session.pack.tasks.items():
            tried, passed = self._verdicts.get(name, ("", False))
            status = Cell(56, "" if task.solution else "no solution", FAINT)
            if tried and tried == repr(task.spec):
                status = Cell(56, "verified", GOOD) if passed else Cell(56, "fails", BAD)
            cells = [Cell(0, name[:19]), Cell(20, task.goal[:34], FAINT), status]
            yield Row(cells, partial(self._select, name), name == self.text(NAME))

    @staticmethod
    def _attempt_rows(attempt: Attempt) -> Iterator[Row]:
        progress, spec = attempt.referee.progress, attempt.task.spec
        steps = f"step {progress.steps[0]} of {spec.max_steps}"
        rewards = f"reward {attempt.reward:g}   return {progress.returns[0]:g}"
        yield plain(f"{steps}   {rewards}   {attempt.ending or ''}", ACCENT)
        reached = [*progress.reached[:, 0], progress.succeeded[0]]
        for name, is_done in zip(
            [*(it.name for it in spec.subgoals), "success"], reached, strict=True
        ):
            yield plain(f"[{'x' if is_done else ' '}] {name}", GOOD if is_done else TEXT)

    def _live_rows(self) -> Iterator[Row]:
        session = self.session
        if session.attempt:
            yield from self._attempt_rows(session.attempt)
        typed = [self.text(SUCCESS)] if self.text(SUCCESS) and not session.attempt else []
        for text in [*typed, *self._watched]:
            try:
                value = self._follow(text)
                shown = Cell(0, f"{text}  is  {in_words(value)}", GOOD if value is True else INFO)
            except Error as error:
                shown = Cell(0, str(error), BAD)
            yield Row(
                [shown], partial(self._watched.remove, text) if text in self._watched else None
            )
        for name, words in field_lines(session.facts, with_hidden=False):
            yield Row([Cell(0, name, FAINT), Cell(max(16, len(name) + 1), words)])

    def draw(self, surface: pygame.Surface) -> None:
        self.light("Pause on success", self.session.pauses_on_success)
        self._tasks.draw(surface, list(self._task_rows()))
        self._live.draw(surface, list(self._live_rows()))
