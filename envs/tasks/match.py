"""A match, with its rules compiled. What is wrong with it joins its pack's mistakes."""

from typing import Any

from gbcore.cartridges.cartridge import Cartridge
from gbcore.cartridges.rom_file import RomSource
from gbcore.errors import suggestion
from gbcore.link import Link
from gbcore.parsers.fields import Place
from gbcore.parsers.specs import Mistake
from gbcore.parsers.terms import Term, constant

from ..format.specs import MatchSpec
from ..skills import Control
from ..skills.game import Game
from ..skills.script import ScriptCompiler, Step, filled, play
from .observations import feature_term
from .task import POWER_ON, Rules


class Match(Rules):
    def __init__(self, game: Game, name: str, spec: MatchSpec) -> None:
        super().__init__(game, name, ("matches", name), game.parser.mistakes)
        self.spec, self.goal, self.players = spec, spec.goal, spec.players
        with self._noting():
            self.pace = game.pace.changed_by(spec)
            if spec.players[0] == spec.players[1]:
                raise Mistake("the two need different names.", "players")
            if bool(spec.moves) != bool(spec.steer) or (spec.moves and not spec.turn):
                raise Mistake("`moves` and `steer` need each other, and `turn`.")
        self.actions = [str(each) for each in spec.moves or self.pace.buttons]
        self.starts = self._states("start", ((spec.start or [POWER_ON]) * 2)[:2])
        self.turn = self._condition(spec.turn or "true", "turn")
        self.win, self.loss, self.draw = (
            self._condition(getattr(spec, key) or "false", key) for key in ("win", "loss", "draw")
        )
        self.legal = [self._condition(it, "legal") for it in self._for_each(spec.legal or "true")]
        self.steer = [self._buttons(it) for it in self._for_each(spec.steer)] if spec.steer else []
        self.reward = self._number("{}", spec.reward or "0", (*self._keys, "reward"))
        self.bots = {
            bot: [self._number("{}", it, (*self._keys, "bots", bot)) for it in self._for_each(text)]
            for bot, text in spec.bots.items()
        }
        for index, feature in enumerate(spec.features or ()):
            with self._noting("features", index):
                feature_term(game.parser, feature)
        self.seed: Place | None = None
        with self._noting("seed"):
            self.seed = game.parser.place_of(spec.seed) if spec.seed else None
        self._setup: list[tuple[int, Step]] = []
        for index, entry in enumerate(spec.setup):
            self._add_setup(index, *next(iter(entry.items())))

    def _for_each(self, text: str) -> list[str]:
        return [filled(text, {"move": action}) for action in self.actions]

    def _buttons(self, text: str) -> Term:
        with self._noting("steer"):
            return self.game.parser.text_of(text, "the names of buttons")
        return constant(0)

    def _add_setup(self, index: int, player: str, steps: Any) -> None:
        with self._noting("setup", index, player):
            if player not in self.players:
                raise Mistake(f"there is no such player. {suggestion(player, self.players)}")
            keys = *self._keys, "setup", index, player
            script = ScriptCompiler(self.game, keys, may_set=True).compile(steps)
            self._setup.append((self.players.index(player), script))

    @property
    def is_turn_based(self) -> bool:
        return self.spec.turn is not None

    @property
    def terms(self) -> list[Term]:
        scores = (term for terms in self.bots.values() for term in terms)
        endings = self.win, self.loss, self.draw
        return [self.turn, *endings, self.reward, *self.legal, *self.steer, *scores]

    def link(self, rom: RomSource | Cartridge | None = None, **options: Any) -> Link:
        """Two consoles at the start of the match. The options are GameBoy's."""
        link = Link(*(self.pack.gameboy(rom, start, **options) for start in self.starts))
        for side, script in self._setup:
            control = Control(self.game, link[side], self.game.pace, link)
            play(script, control, control.use)
            link.hold()
        link.run(1)
        return link

    def __reduce__(self) -> tuple[Any, ...]:
        return self.pack.match, (self.name,)
