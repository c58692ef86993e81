"""`PyBoy`, over a `GameBoy`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import cycle
from numbers import Integral
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from gbcore.cartridges import outputs
from gbcore.errors import RomError, StateError
from gbcore.gameboy import FRAME_RATE, GameBoy
from gbcore.hardware.ppu.state import BACKGROUND_MAP, LCD_ON, OBJECTS, WINDOW_MAP
from gbcore.media.pacer import Pacer
from gbcore.state.state_file import STATE_LIMIT
from gbcore.support.arguments import checked, flag
from gbcore.support.files import MIB, PathLike
from gbcore.support.locks import synchronized
from gbcore.support.public import public
from gbcore.watches import Hit, Hook

from . import files
from .clock import Clock
from .game_area import GameWrapper, Grid
from .gameshark import GameShark
from .inputs import EFFECTS, PRESSES, RELEASES, EventQueue, event_for
from .memory import BOOT_BANK, PyBoyMemoryView, PyBoyRegisterFile
from .scanner import MemoryScanner
from .screen import DMG_PALETTES, GREYS, LCDC, STAT, Screen, Sound, rgba_table
from .utils import (
    Part,
    PyBoyAssertException,
    PyBoyInvalidInputException,
    PyBoyInvalidOperationException,
    WindowEvent,
    lacking,
)
from .video import Sprite, Tile, TileMap

if TYPE_CHECKING:
    from .window import Window

WINDOWS, NO_WINDOWS = ("SDL2", "OpenGL", "GLFW"), ("null", "headless", "dummy")


class NoSuchRomError(RomError, FileNotFoundError):
    pass


def _console(rom: Any, cgb: bool | None, **options: Any) -> GameBoy:
    model = "auto" if cgb is None else "cgb" if cgb else "dmg"
    try:
        return GameBoy(rom.read(9 * MIB) if hasattr(rom, "read") else rom, model, **options)
    except RomError as cause:
        if isinstance(rom, str | os.PathLike) and not os.path.lexists(rom):
            raise NoSuchRomError(*cause.args) from None
        raise


def _title(gb: GameBoy) -> str:
    end = 0x142 if gb.cartridge.header.color else 0x143
    return gb.memory[0, 0x134:end].partition(b"\0")[0].decode("latin-1")


@public
class PyBoy(Part):
    """`gameboy` is the console itself, for all that PyBoy cannot do."""

    def __init__(
        self,
        gamerom: PathLike | BinaryIO,
        *,
        ram_file: BinaryIO | None = None,
        rtc_file: BinaryIO | None = None,
        window: str = "SDL2",
        scale: int = 3,
        symbols: PathLike | None = None,
        bootrom: PathLike | None = None,
        sound_volume: int = 100,
        sound_emulated: bool = True,
        sound_sample_rate: int | None = None,
        cgb: bool | None = None,
        gameshark: str | None = None,
        no_input: bool = False,
        log_level: str = "WARNING",
        color_palette: Sequence[int] = GREYS,
        **others: Any,
    ) -> None:
        window, bootrom = others.pop("window_type", window), others.pop("bootrom_file", bootrom)
        scale = others.pop("window_scale", scale)
        sound_emulated = flag(sound_emulated, "sound_emulated")
        for name in ("sound", "game_wrapper"):  # which are always there
            others.pop(name, None)
        for name in filter(others.get, others):  # what is switched off need not exist
            raise lacking(f"the argument {name}={others[name]!r:.40}")
        if window not in (*WINDOWS, *NO_WINDOWS):
            raise PyBoyInvalidInputException(f'window is "SDL2" or "null", not {window!r}.')
        self.gameboy = gb = _console(gamerom, cgb, symbols=symbols, boot_rom=bootrom)
        files.load(gb, ram_file, rtc_file)
        self.cartridge_title, self.frame_count = _title(gb), 0
        self.paused = self.stopped = self.quitting = False
        self._lock, self._clock, self._has_loaded = gb._lock, Clock(gb), False
        self._palettes = cycle(DMG_PALETTES.values())
        self.memory, self.register_file = PyBoyMemoryView(gb, self._clock), PyBoyRegisterFile(gb)
        self.screen = Screen(gb, color_palette)
        self.sound = Sound(gb, sound_emulated, sound_sample_rate or gb.sample_rate)
        self.tilemap_background = TileMap(self.screen, BACKGROUND_MAP)
        self.tilemap_window = TileMap(self.screen, WINDOW_MAP)
        self.game_wrapper = GameWrapper(self)
        self.memory_scanner, self.gameshark = MemoryScanner(gb.memory), GameShark(gb.memory)
        for code in gameshark.split(",") if gameshark else ():
            self.gameshark.add(code.strip())
        self._events, self._hooks = EventQueue(), dict[tuple[int, int], Hook]()
        self._no_input, self._has_sound, self._pacer = no_input, sound_emulated, Pacer()
        self._is_before_vblank = False
        self._speed: float = window in WINDOWS
        self._window: Window | None = None
        if window in WINDOWS:
            from .window import Window

            self._window = Window(self.cartridge_title, scale, sound_emulated * sound_volume / 100)

    @synchronized
    def tick(self, count: int = 1, render: bool = True, sound: bool = True) -> bool:
        """Only the last frame is drawn or heard. Returns false once the user has quit."""
        if self.stopped:
            raise PyBoyInvalidOperationException("This emulator has been stopped.")
        if not hasattr(count, "__index__") or count < 0:
            raise PyBoyInvalidInputException(f"count is a whole number of frames, not {count!r}.")
        for event in self._window.events() if self._window else ():
            if not self._no_input:
                self.send_input(event)
        self._run(int(count), render, sound and self._has_sound)
        stretch = 1.0
        if self._window:
            self._window.show(self.screen.ndarray)
            stretch = self._window.play(self.gameboy) if self._speed == 1 and not self.paused else 1
        if self._speed or self.paused:
            self._pacer.wait(stretch / FRAME_RATE / (1 if self.paused else self._speed))
        return count > 0 and not self.quitting

    def _run(self, left: int, render: bool, mix: bool) -> None:
        gb, events, screen = self.gameboy, self._events, self.screen
        while left:
            for event in events.take_due(self.frame_count):
                self._handle(event)
            if self.paused:
                return
            if self._is_before_vblank:
                self._is_before_vblank = gb._mixing = False
                gb.run(1, render=False)
            frames = events.quiet_frames(self.frame_count, left)
            if self._hooks or self.gameshark.cheats:  # a hook may send input, or read the count
                frames = 1
                self.gameshark.tick()
            elif frames == left > 1 and (mix or screen._twin):
                frames -= 1
            left -= frames
            if not left:
                screen._before_last_frame()
            gb._mixing = mix and not left
            gb.run(frames, render and not left)
            self.frame_count += frames
        if render:
            screen._changed()

    def _handle(self, event: WindowEvent) -> None:
        gb = self.gameboy
        if event in EFFECTS:
            pressed, released = EFFECTS[event]
            gb._hold(gb._inputs & ~released | pressed)
        elif event == WindowEvent.QUIT:
            self.quitting = True
        elif event == WindowEvent.RELEASE_SPEED_UP:
            self._speed = not self._speed
        elif event in (WindowEvent.PAUSE, WindowEvent.UNPAUSE):
            self.paused = event == WindowEvent.PAUSE
        elif event == WindowEvent.PAUSE_TOGGLE:
            self.paused = not self.paused
        elif event == WindowEvent.CYCLE_PALETTE:
            self._cycle_palette()
        elif event == WindowEvent.STATE_SAVE and (path := files.beside(gb, ".state")):
            outputs.STATE.write(path, self._clock.stamped(), StateError)
        elif (
            event == WindowEvent.STATE_LOAD
            and (path := files.beside(gb, ".state"))
            and path.exists()
        ):
            with path.open("rb") as file:
                self.load_state(file)

    @property
    def events(self) -> list[WindowEvent]:
        """Those that the next frame will take."""
        return self._events.due(self.frame_count)

    def set_color_palette(self, palette: Sequence[int]) -> None:
        """Sets the original Game Boy's four shades, each as 0xRRGGBB."""
        if self.gameboy.model == "cgb":
            raise PyBoyInvalidOperationException("A palette is for the original Game Boy only.")
        self.screen._colors = rgba_table(palette)
        self.screen._changed()

    def _cycle_palette(self) -> None:
        if self.gameboy.model != "cgb":
            self.set_color_palette(next(self._palettes))

    @synchronized
    def rtc_lock_experimental(self, enable: bool) -> None:
        """A locked clock stands still and reads as zero, so that runs repeat."""
        self._clock.lock(flag(enable, "enable"))

    @synchronized
    def send_input(self, event: int, delay: int = 0) -> None:
        """Sends a `WindowEvent`, now or after some frames."""
        self._events.add(event, self.frame_count, delay)

    def button(self, input: str, delay: int = 1) -> None:
        """Presses a button, and lets go after `delay` frames."""
        self.button_press(input)
        self.send_input(event_for(RELEASES, input), delay)

    def button_press(self, input: str) -> None:
        """Holds a button down."""
        self.send_input(event_for(PRESSES, input))

    def button_release(self, input: str) -> None:
        """Lets a button go."""
        self.send_input(event_for(RELEASES, input))

    def set_emulation_speed(self, target_speed: float) -> None:
        """It limits calls of `tick`, whatever their count. 0 is no limit."""
        self._speed = target_speed

    @synchronized
    def save_state(self, file_like_object: BinaryIO) -> None:
        """In gbcore's format."""
        _binary(file_like_object).write(self._clock.stamped())

    @synchronized
    def load_state(self, file_like_object: BinaryIO) -> None:
        """Loads a state of ours or of PyBoy's, from a binary file."""
        data = _binary(file_like_object).read(STATE_LIMIT)
        try:
            self.gameboy.load_state_bytes(data, str(getattr(file_like_object, "name", "The state")))
        except StateError as cause:
            raise PyBoyAssertException(*cause.args) from None
        self._clock.loaded(data)
        self._has_loaded = True
        # PyBoy's frames end after VBlank, and ours as it begins. Each tick must hold one.
        memory = self.gameboy.memory
        is_drawing = memory[LCDC] & LCD_ON and memory[STAT] & 3 != 1
        self._is_before_vblank = self.gameboy.frame == 0 and bool(is_drawing)
        self.screen._frame_start = None
        self.screen._changed()

    @cached_property
    def rom_symbols_inverse(self) -> dict[str, tuple[int, int]]:
        """Each symbol's bank and address."""
        return {name: (bank or 0, at) for name, (bank, at) in self.gameboy.symbols.items()}

    def symbol_lookup(self, symbol: str) -> tuple[int, int]:
        """One symbol's bank and address."""
        try:
            bank, address = (
                self.rom_symbols_inverse.get(str(symbol)) or self.gameboy.symbols[symbol]
            )
        except KeyError as cause:
            raise PyBoyInvalidInputException(str(cause)) from None
        return bank or 0, address

    _lookup_symbol = symbol_lookup

    def _place(self, bank: int | None, address: int | str) -> tuple[int, int]:
        if isinstance(address, str):
            return self.symbol_lookup(address)
        is_boot = isinstance(bank, Integral) and bank == BOOT_BANK
        bank = BOOT_BANK if is_boot else checked(0 if bank is None else bank, 0xFFFF, "A bank")
        return bank, checked(address, 0xFFFF, "An address")

    @synchronized
    def hook_register(
        self, bank: int | None, addr: int | str, callback: Callable[[Any], Any], context: Any
    ) -> None:
        """Unlike PyBoy's, a hook leaves the ROM as it is."""
        if (place := self._place(bank, addr)) in self._hooks:
            raise PyBoyInvalidInputException(f"There is a hook at {addr} in that bank already.")
        if not callable(callback):
            raise PyBoyInvalidInputException("A hook's callback must be a function.")
        (bank, address), console = place, self.gameboy._console
        if bank == BOOT_BANK:
            self.memory[place]  # raises if there is no boot ROM, or it has no such address
        is_covered = address < len(console.boot_rom or b"") and address >> 8 != 1
        is_booting = console.field("memory.boot_rom_mapped")

        def call(hit: Hit) -> None:
            if not is_covered or bool(is_booting[0]) == (bank == BOOT_BANK):
                callback(context)

        where = place if bank > 0 and 0x4000 <= address < 0x8000 else address
        self._hooks[place] = self.gameboy.watch(where, call, "execute")

    @synchronized
    def hook_deregister(self, bank: int | None, addr: int | str) -> None:
        """Removes the hook at an address or a symbol."""
        if not (hook := self._hooks.pop(self._place(bank, addr), None)):
            raise PyBoyInvalidInputException(f"There is no hook at {addr} in that bank.")
        hook.remove()

    def get_tile(self, identifier: int) -> Tile:
        """A tile of video RAM."""
        return Tile(self.screen, identifier)

    def get_sprite(self, sprite_index: int) -> Sprite:
        """One of the 40 sprites."""
        return Sprite(self.screen, sprite_index)

    def get_sprite_by_tile_identifier(
        self, tile_identifiers: Iterable[int], on_screen: bool = True
    ) -> list[list[int]]:
        """For each tile, the numbers of the sprites that show it."""
        sprites = [
            it for it in map(self.get_sprite, range(OBJECTS)) if it.on_screen or not on_screen
        ]
        owners = [(tile.tile_identifier, it.sprite_index) for it in sprites for tile in it.tiles]
        return [[index for tile, index in owners if tile == wanted] for wanted in tile_identifiers]

    def game_area(self) -> Grid:
        """The game area's tile numbers, with the sprites laid over them."""
        return self.game_wrapper.game_area()

    def game_area_collision(self) -> Grid:
        """Where the player can walk, in Pokémon Red and Blue."""
        return self.game_wrapper.game_area_collision()

    def game_area_dimensions(
        self, x: int, y: int, width: int, height: int, follow_scrolling: bool = True
    ) -> None:
        """Sets the game area, in tiles."""
        self.game_wrapper._set_dimensions(x, y, width, height, follow_scrolling)

    def game_area_mapping(
        self, mapping: Sequence[int] | Grid | None, sprite_offset: int = 0
    ) -> None:
        """Sets the number that stands for each tile in the game area."""
        self.game_wrapper.game_area_mapping(mapping, sprite_offset)

    @synchronized
    def stop(
        self, save: bool = True, ram_file: BinaryIO | None = None, rtc_file: BinaryIO | None = None
    ) -> None:
        """Closes the window, and with `save` writes the cartridge's RAM and clock."""
        if self.stopped:
            return
        if save:
            files.save(self.gameboy, ram_file, rtc_file)
        if self._window:
            self._window.close()
        self.stopped = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop(save=self.gameboy.cartridge.path is not None)


def _binary(file: Any) -> BinaryIO:
    if not (hasattr(file, "read") or hasattr(file, "write")) or hasattr(file, "encoding"):
        raise PyBoyInvalidInputException('Give a binary file, such as open(path, "rb").')
    return file  # type: ignore[no-any-return]
