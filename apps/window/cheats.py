"""Game Genie codes, which change what ROM reads as, and GameShark codes, which pin bytes of RAM."""

import re
from collections.abc import Iterable

from gbcore.errors import UsageError
from gbcore.gameboy import GameBoy
from gbcore.machines import Machines

ROM_BANK, CARTRIDGE_RAM_BANK = 0x4000, 0x2000
CARTRIDGE_RAM, BANKED_WORK_RAM = range(0xA000, 0xC000), range(0xD000, 0xE000)
PINNABLE = (range(0xA000, 0xE000), range(0xFF80, 0xFFFF))
IN_MAPPED_BANK, IN_CARTRIDGE_BANK, IN_WORK_BANK = 0x0, 0x8, 0x9  # a GameShark code's first digit

Place = tuple[int | None, int]  # a bank, or whichever is mapped, and an address


class Cheats:
    """They begin switched on. Several codes in one text are joined by +, commas or spaces."""

    def __init__(self, gb: GameBoy, texts: Iterable[str] = ()) -> None:
        self._gb = gb
        self._edits: dict[int, int] = {}
        self._pins: dict[Place, int] = {}
        self.codes = [code for text in texts for code in re.findall(r"[^\s+,;]+", text)]
        for code in self.codes:
            digits = code.replace("-", "")
            if not re.fullmatch("[0-9A-Fa-f]*", digits) or len(digits) not in (6, 8, 9):
                raise UsageError(
                    f"{code!r:.40} is neither a Game Genie code, such as 068-5FF-E66, nor a "
                    "GameShark code, such as 010238CD."
                )
            (self._add_shark if len(digits) == 8 else self._add_genie)(code, digits)
        self.switch(bool(self.codes))

    def switch(self, on: bool) -> None:
        self.are_on = on
        Machines(self._gb).rom.set_edits(self._edits if on else {})

    def apply(self) -> None:
        """Call it before each frame: the GameShark writes in the VBlank interrupt."""
        if self.are_on:
            for place, value in self._pins.items():
                self._gb.memory[place] = value

    def _add_genie(self, code: str, digits: str) -> None:
        value, address = int(digits[:2], 16), int(digits[5] + digits[2:5], 16) ^ 0xF000
        if address >= 2 * ROM_BANK:
            raise UsageError(f"{code}: ${address:04X} is not in ROM. Is it mistyped?")
        rom = self._gb.cartridge.image()
        places = list(range(address, len(rom), ROM_BANK)) if address >= ROM_BANK else [address]
        if len(digits) == 9:  # the device cannot see banks, so it goes by the byte that was there
            scrambled = int(digits[6] + digits[8], 16)
            replaced = (scrambled >> 2 | scrambled << 6 & 0xFF) ^ 0xBA
            if not (places := [place for place in places if rom[place] == replaced]):
                raise UsageError(
                    f"{code}: replaces ${replaced:02X} at ${address:04X}, which this ROM does not "
                    "have there. Is it for another version of the game?"
                )
        self._edits |= dict.fromkeys(places, value)

    def _add_shark(self, code: str, digits: str) -> None:
        kind, bank, value = int(digits[0], 16), int(digits[1], 16), int(digits[2:4], 16)
        address = int(digits[6:] + digits[4:6], 16)
        if kind not in (IN_MAPPED_BANK, IN_CARTRIDGE_BANK, IN_WORK_BANK):
            raise UsageError(f"{code}: a GameShark code begins with 0, 8 or 9.")
        if not any(address in each for each in PINNABLE):
            raise UsageError(f"{code}: ${address:04X} is not in RAM. Is it mistyped?")
        place: Place = None, address
        if address in CARTRIDGE_RAM:
            banks = -(-Machines(self._gb).cartridge_ram.size // CARTRIDGE_RAM_BANK)
            place = bank % max(banks, 1), address
        elif address in BANKED_WORK_RAM and kind == IN_WORK_BANK and self._gb.model == "cgb":
            place = bank & 7 or 1, address
        try:
            self._gb.memory[place]
        except UsageError as cause:
            raise UsageError(f"{code}: {cause}") from None
        self._pins[place] = value
