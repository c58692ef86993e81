"""Two games in the window, joined by a cable."""

from dataclasses import replace
from pathlib import Path

from gbcore.cartridges.cartridge import load_cartridge
from gbcore.envs.matches import HumanPlayer, find_player
from gbcore.envs.matches.pilot import Pilot
from gbcore.envs.packs.matching import pack_of
from gbcore.envs.packs.pack import load_pack
from gbcore.envs.tasks.match import Match
from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.link import Link

from .bindings import SECOND
from .controls import Controls
from .game import Launch, LoadedGame
from .rewind import Rewind


def _find_match(launch: Launch, folder: Path | None, name: str | None) -> Match:
    cartridge = load_cartridge(launch.rom, launch.patches, launch.mapper)
    return load_pack(folder or pack_of(cartridge)).match(name)


class LinkedGame(LoadedGame):
    """The first console is the one that is heard."""

    players = 2

    def __init__(
        self,
        launch: Launch,
        second_rom: str | None = None,
        pack: Path | None = None,
        match_name: str | None = None,
        opponent: str | None = None,
    ) -> None:
        match = _find_match(launch, pack, match_name) if match_name or opponent else None
        if match and (launch.save or second_rom):
            raise UsageError("A match brings its own start. Leave out --save and --second.")
        # A match's start holds cartridge RAM, which must not replace the user's own.
        first = replace(launch, state=None, keep_saves=launch.keep_saves and not match)
        super().__init__(first)
        is_same = second_rom is None or Path(second_rom).stem == Path(launch.rom).stem
        other = (
            Launch(second_rom, launch.model, keep_saves=first.keep_saves) if second_rom else first
        )
        self._other = LoadedGame(
            replace(other, save=None, cheats=(), tag="-second" if is_same else "")
        )
        self.notes += [note for note in self._other.notes if note not in self.notes]
        self.played = self.link = Link(self.gb, self._other.gb)
        self.rewind, self._stem, self._pilot = Rewind(self.link), f"{self._stem}-linked", None
        if match:
            self.link.restore(match.link(self.gb.cartridge).snapshot())
            player = find_player(opponent or "human", match)
            if not isinstance(player, HumanPlayer):
                self._pilot = Pilot(match, player, self.link[1])
        if launch.state:
            self.link.load_state(launch.state)

    @property
    def consoles(self) -> tuple[GameBoy, ...]:
        return self.link.consoles

    def hold(self, controls: Controls) -> None:
        super().hold(controls)
        keys = controls.buttons_for_next_frame(SECOND)
        self.link[1].hold(self._pilot.buttons_for_next_frame() if self._pilot else keys)

    def pass_time(self, seconds: float) -> None:
        super().pass_time(seconds)
        self._other.pass_time(seconds)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._other.close()
