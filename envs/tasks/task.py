"""A task, with its conditions compiled."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from gbcore.errors import suggestion
from gbcore.parsers.conversions import number, single
from gbcore.parsers.parser import Parser
from gbcore.parsers.specs import Keys, Mistake, noting
from gbcore.parsers.terms import NUMBER, Term, constant, lift, or_else
from gbcore.vm import operations as op

from ..format import is_id
from ..format.specs import POWER_ON as POWER_ON
from ..format.specs import MetricSpec, TaskSpec
from ..skills.game import Game
from ..skills.script import ScriptCompiler, Step, sequence

FREE_PLAY = {"goal": "Play.", "success": False, "game_over": False, "max_steps": 1 << 62}

_SUMMARIES = {
    "last": "{}",
    "sum": "total({})",
    "mean": "total({}) / steps",
    "min": "lowest({})",
    "max": "highest({})",
}


def check_state(game: Game, name: str) -> None:
    known = [POWER_ON, *game.spec.states]
    if name not in known and ("states", name) not in game.set_aside:
        raise Mistake(f"there is no state {name!r}. {suggestion(name, known)}")


def value_term(parser: Parser, text: str) -> Term:
    """An expression as the numbers that are observed."""
    term = parser.compile(text)
    return or_else(lift(NUMBER, op.ADD, number(term.present[-1] if term.is_flags else term), 0), 0)


class Rules:
    """What a task and a match share. What is wrong with them is noted in `mistakes`, not raised."""

    def __init__(self, game: Game, name: str, keys: Keys, mistakes: list[Mistake]) -> None:
        self.game, self.name, self._keys, self.mistakes = game, name, keys, mistakes
        self.pace = game.pace

    @property
    def pack(self) -> Any:
        return self.game.pack or self.game

    def _noting(self, *keys: str | int) -> AbstractContextManager[None]:
        return noting(self.mistakes, *self._keys, *keys)

    def _states(self, key: str, names: list[str]) -> list[str]:
        for name in names:
            with self._noting(key):
                check_state(self.game, name)
        return names

    def _condition(self, text: str, *keys: str | int) -> Term:
        with self._noting(*keys):
            return self.game.parser.condition(text)
        return constant(False)

    def _number(self, form: str, text: str, keys: Keys) -> Term:
        with noting(self.mistakes, *keys):
            self.game.parser.compile(text)  # so that a mistake is shown as it was written
            return single(number(self.game.parser.compile(form.format(f"({text}\n)"))))
        return constant(0)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.game.id}/{self.name}>"


class Task(Rules):
    def __init__(self, game: Game, name: str, spec: TaskSpec) -> None:
        super().__init__(
            game, name, ("tasks", name) if spec is game.spec.tasks.get(name) else (), []
        )
        self.spec, self.solution = spec, None
        self.version = spec.version
        self.goal, self.category = spec.goal, spec.categories
        with self._noting():
            self.pace = game.pace.changed_by(spec)
            if not is_id(name):
                raise Mistake("a task's name has only letters, digits, _ and -.")
            if spec.success is None and not spec.subgoals and spec.game_over is None:
                raise Mistake("a task needs `success`, `subgoals` to complete, or `game_over`.")
        self.starts = self._states("start", spec.starts)
        self.train_starts = spec.starts_for_training
        self._states("train_starts", spec.train_starts or [])
        self.has_success = spec.success is not None or bool(spec.subgoals)  # or only a score
        self.requires_subgoals = spec.require_subgoals or spec.success is None
        self.success = self._condition(spec.success or str(self.has_success).lower(), "success")
        self.game_over = self._condition(spec.game_over, "game_over") if spec.game_over else None
        self.subgoals, self.give_up = (
            [self._condition(it.when, key, at, "when") for at, it in enumerate(getattr(spec, key))]
            for key in ("subgoals", "give_up")
        )
        self.rewards = self._rewards()
        self.metrics: dict[str, Term] = {}
        self.summaries: dict[str, Term] = {}
        terms = {name: MetricSpec(value=text) for name, text in spec.reward.terms.items()}
        for figure, metric in {**game.spec.metrics, **spec.metrics, **terms}.items():
            keys = (*(self._keys if figure in spec.metrics else ()), "metrics", figure)
            keys = (*self._keys, "reward", "terms", figure) if figure in terms else keys
            self.metrics[figure] = self._number("{}", metric.value, keys)
            self.summaries[figure] = self._number(_SUMMARIES[metric.episode], metric.value, keys)
        for part_name, part in spec.observation.items():
            with self._noting("observation", part_name):
                for text in filter(None, (part.value, part.when, *(part.position or ()))):
                    value_term(game.parser, text)
        if spec.solution:
            with self._noting("solution"):
                compiler = ScriptCompiler(game, (*self._keys, "solution"))
                self.solution = compiler.compile(spec.solution)
        elif spec.reaches:
            with self._noting("reaches"):
                self.solution = self._recipes_to(spec.reaches)

    def varies_from(self, start: str) -> bool:
        """Whether that start has variants."""
        return bool((state := self.game.spec.states.get(start)) and state.differs_by)

    def _recipes_to(self, state: str) -> Step:
        game, legs = self.game, list[Step]()
        check_state(game, state)
        if len({*self.starts, *self.train_starts}) > 1:
            raise Mistake("this is for a task with one start.")
        name, first = state, self.starts[0]
        if self.varies_from(first):
            first = game.spec.states[first].parent or POWER_ON
        while name != first:
            if name == POWER_ON:
                raise Mistake(f"{state} does not come from the start, {self.starts[0]}.")
            if name not in game.scripts:
                raise Mistake(f"the state {name} is not made by playing alone.")
            legs.insert(0, game.scripts[name])
            name = game.spec.states[name].parent or POWER_ON
        return partial(sequence, legs)

    def _rewards(self) -> list[tuple[Term, float]]:
        reward, found = self.spec.reward, []
        for key, form in (("score", "delta({})"), ("extra", "{}")):
            if text := getattr(reward, key):
                found.append((self._number(form, text, (*self._keys, "reward", key)), 1.0))
        for name, text in reward.terms.items():
            keys = (*self._keys, "reward", "terms", name)
            found.append((self._number("delta({})", text, keys), 1.0))
        for index, novelty in enumerate(reward.novelty):
            text = f"novel({', '.join(novelty.fields)})"
            found.append((self._condition(text, "reward", "novelty", index), novelty.bonus))
        return found

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Its terms hold closures, so its pack makes it anew."""
        if not (pack := self.game.pack):
            return super().__reduce_ex__(protocol)
        return pack.task, (self.name if pack.tasks.get(self.name) is self else self.spec,)

    @property
    def terms(self) -> list[Term]:
        """All that a step evaluates."""
        endings = [self.success, *([self.game_over] if self.game_over else []), *self.give_up]
        figures = [*self.metrics.values(), *self.summaries.values()]
        return [*endings, *self.subgoals, *(term for term, _ in self.rewards), *figures]
