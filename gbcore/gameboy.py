"""`GameBoy`: one console, driven from Python."""

import warnings
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gbcore.cartridges.symbols import Symbols

from . import sensors
from .addresses import Address, Addresses
from .buttons import button_mask, button_names
from .cartridges.cartridge import Cartridge, Patch, load_cartridge
from .cartridges.rom_file import RomSource
from .console import Bytes, Console, to_grey, to_rgb
from .errors import CartridgeWarning, RomError, UsageError, suggestion
from .hardware import entries
from .hardware.apu.mixer import SAMPLE_RATE
from .hardware.clock import DOTS_PER_SECOND
from .hardware.cpu.state import LOCKED
from .hardware.ppu.state import FRAME_DOTS
from .hook_steps import Actions, Conditions, Places, Settings
from .hooks import CompiledHook, Hooks, Kept
from .jit import unchecked
from .memory import Memory
from .recompiler.wiring import checked_mode
from .registers import Registers
from .state import saves, snapshot, state_file
from .state.snapshot import Snapshot
from .support import notebooks
from .support.arguments import checked
from .support.files import MIB, PathLike, as_path, read_limited
from .support.locks import synchronized
from .support.public import public
from .tallies import Kind, Tallies
from .watches import Callback, Hook, Watches

FRAME_RATE = DOTS_PER_SECOND / FRAME_DOTS
MODELS = ("auto", "dmg", "cgb")
BOOT_ROM_MODELS = {0x100: "dmg", 0x800: "cgb", 0x900: "cgb"}  # by size
SERIAL_OUTPUT_LIMIT = MIB
FRAMES_PER_CALL = 256  # Python gets a turn this often, so that Ctrl-C is heard


@public
class GameBoy:
    """A Game Boy or Game Boy Color with a cartridge in it.

    Args:
        rom: A path (to a ROM, a zip or a `.gz`), the ROM's bytes, or an id in the ROM library.
        model: "dmg", "cgb", or "auto" for the Color if the cartridge supports it.
        audio: Whether to mix sound into `audio`. The game behaves the same either way.
        save: A battery save to load and keep up to date. Without it no file is touched.
        patch: An IPS, BPS or UPS patch, or a list of them to apply in order.
        symbols: A `.sym`, `.noi` or `.map` file. By default, the one beside the ROM.
        boot_rom: A boot ROM to run first, as a path or bytes. None is needed.
        mapper: Overrides the header's mapper.
        wall_clock: Adds the real time since `save` was written to the cartridge's clock.
        recompile: "auto" translates hot code to this computer's own, in the background. "off" only
            interprets, and "always", for tests, translates all that it meets. No result depends on
            it. The default is GBCORE_RECOMPILE, or else "auto".
    """

    sample_rate = SAMPLE_RATE

    def __init__(
        self,
        rom: RomSource | Cartridge,
        model: str = "auto",
        audio: bool = False,
        *,
        save: PathLike | None = None,
        patch: Patch | Sequence[Patch] | None = None,
        symbols: PathLike | None = None,
        boot_rom: PathLike | bytes | None = None,
        mapper: str | None = None,
        wall_clock: bool = False,
        recompile: str | None = None,
    ) -> None:
        recompile = checked_mode(recompile)
        if model not in MODELS:
            raise UsageError(f"No model is called {model!r}. {suggestion(model, MODELS)}")
        cartridge = rom if isinstance(rom, Cartridge) else _load_with_warning(rom, patch, mapper)
        boot_code = None
        if boot_rom is not None:
            boot_code, model = _read_boot_rom(boot_rom, model)
        elif model == "auto":
            model = "cgb" if cartridge.header.color else "dmg"
        names = Symbols(None if symbols is None else as_path(symbols), cartridge.rom_path)
        self._attach(Console(cartridge, model, boot_code, recompile=recompile), names, audio)
        if save is not None:
            notebooks.take_over(as_path(save), self)
            self._keep_save(saves.SaveKeeper(self._console, as_path(save), wall_clock))

    @classmethod
    def _around(
        cls, console: Console, symbols: Symbols, audio: bool = False, tallies: Tallies | None = None
    ) -> Self:
        gb = cls.__new__(cls)
        gb._attach(console, symbols, audio, tallies)
        return gb

    def _attach(
        self, console: Console, symbols: Symbols, audio: bool, tallies: Tallies | None = None
    ) -> None:
        self._console, self.symbols, self._lock = console, symbols, console.lock
        self.cartridge, self.model = console.cartridge, console.model
        self.boot_rom = console.boot_rom
        self._addresses = Addresses(console, self.symbols)
        self.memory = Memory(console, self._addresses)
        self.registers = Registers(console)
        self._watches = Watches(console, tallies or Tallies())
        self._hooks = Hooks(console.machines, self._watches.tallies, self._addresses, self._lock)
        self._mixing = bool(audio)
        self._sound: list[NDArray[np.int16]] = []
        self._serial = bytearray()
        self._running = False
        self._button_log: list[tuple[int, int]] | None = None  # each change's frame and buttons
        self._whole_picture = console.pixels
        wram = console.field("memory.wram")[: 0x8000 if self.model == "cgb" else 0x2000]
        self._work_ram = wram, console.field("memory.hram")[:0x7F]
        self._frame = console.field("clock.frame")
        self._samples = console.field("host.mixer.samples").reshape(-1, 2)
        self._sample_count = console.field("host.mixer.sample_count")
        self._serial_count = console.field("host.serial_log.count")
        self._save: saves.SaveKeeper | None = None

    def _keep_save(self, keeper: saves.SaveKeeper) -> None:
        self._save = keeper
        self._close_save = weakref.finalize(self, keeper.close)

    @synchronized
    def press(self, *buttons: str) -> None:
        """Holds buttons down until `release`: a, b, select, start, right, left, up, down."""
        self._hold(self._inputs | button_mask(buttons))

    @synchronized
    def release(self, *buttons: str) -> None:
        """Lets go of buttons, or of all of them if none is named."""
        self._hold(self._inputs & ~button_mask(buttons) if buttons else 0)

    def hold(self, buttons: int | str | Iterable[str]) -> None:
        """Holds exactly these buttons, given by name or as bits 0 to 7, and releases the rest."""
        named = isinstance(buttons, str | Iterable)
        self._hold(button_mask(buttons) if named else checked(buttons, 0xFF, "A button mask"))  # type: ignore[arg-type]

    @synchronized
    def _hold(self, mask: int) -> None:
        if self._button_log is not None and mask != self._console.held[0]:
            self._button_log.append((self.frame, mask))
        unchecked(entries.hold_buttons)(self._console.machines, mask)

    @property
    def _inputs(self) -> int:
        return int(self._console.held[0])

    @property
    def held(self) -> tuple[str, ...]:
        """The names of the buttons that are down."""
        return button_names(self._inputs)

    @synchronized
    def run(self, frames: int = 1, render: bool = True) -> None:
        """Runs whole frames, and draws the last one unless `render` is false.

        A hook with `stop` ends it early. The next run's first frame is the rest of that one.
        """
        left = checked(frames, 1 << 48, "The number of frames")
        self._begin_running()
        try:
            while left:
                left -= self._run_some(
                    min(left, FRAMES_PER_CALL), render and left <= FRAMES_PER_CALL
                )
                if self._save:
                    self._save.flush_if_due()
                if left and self.stopped:
                    break
        finally:
            self._end_running()

    def _begin_running(self) -> None:
        if self._running:
            raise UsageError("This GameBoy is already running: `run` was called from a callback.")
        self._running = True
        self._sound = []
        if self._watches.hooks:
            # A callback comes in the middle of a frame, when the picture may be half drawn.
            self._whole_picture = self._console.pixels.copy()

    def _end_running(self) -> None:
        self._running = False
        self._whole_picture = self._console.pixels

    def _run_some(self, frames: int, render: bool) -> int:
        wiring = self._console.wiring
        done = self._console.run(frames, render, self._mixing)
        if self._mixing and done:
            self._collect_sound()
        elif done < frames:
            self._collect_serial()
            self._watches.deliver()
        wiring.tend()
        return done

    def _collect_sound(self) -> None:
        self._sound.append(self._samples[: self._sample_count[0]].copy())

    @property
    @synchronized
    def screen(self) -> Bytes:
        """The last frame drawn, as a new (144, 160, 3) array."""
        return to_rgb(self._whole_picture)

    @property
    @synchronized
    def grey_screen(self) -> Bytes:
        """The same frame's luminance, as a new (144, 160) array."""
        return to_grey(self._whole_picture)

    @property
    @synchronized
    def work_ram(self) -> Bytes:
        """Every bank of work RAM (8 or 32 KiB) and then high RAM (127 bytes), as a new array."""
        return np.concatenate(self._work_ram)

    @property
    @synchronized
    def audio(self) -> NDArray[np.int16]:
        """The sound of the last `run`, as (samples, 2) at `sample_rate`."""
        if not self._mixing:
            raise UsageError("No sound is being mixed. Create the GameBoy with audio=True.")
        return np.concatenate(self._sound or [self._samples[:0]])

    @property
    def frame(self) -> int:
        """Frames since power-on."""
        return int(self._frame[0])

    @property
    @synchronized
    def serial_output(self) -> bytes:
        """What the game has sent over the link port, up to the last MiB."""
        self._collect_serial()
        return bytes(self._serial)

    def _collect_serial(self) -> None:
        if count := int(self._serial_count[0]):
            self._serial += self._console.field("host.serial_log.sent")[:count].tobytes()
            del self._serial[:-SERIAL_OUTPUT_LIMIT]
            self._serial_count[0] = 0

    @property
    def locked(self) -> bool:
        """Whether an illegal opcode has locked the CPU. `registers.pc` is its address."""
        return bool(self._console.gb.cpu.mode == LOCKED)

    @property
    def stopped(self) -> bool:
        """Whether a hook has stopped it, and it has not run since."""
        return bool(self._console.stop[0])

    @property
    def rumble(self) -> bool:
        """Whether the cartridge's motor is on."""
        return bool(self._console.gb.mapper.rumbling)

    @synchronized
    def tilt(self, x: float, y: float) -> None:
        """Tilts an MBC7 cartridge, by gravity's pull in g to the screen's right and its bottom."""
        sensors.tilt(self._console, x, y)

    @synchronized
    def show_camera(self, picture: sensors.Picture) -> None:
        """Puts a picture before a Pocket Camera's lens: a file, a PIL image or a uint8 array."""
        sensors.show_camera(self._console, picture)

    def watch(
        self,
        address: Address,
        callback: Callback,
        on: Kind = "write",
    ) -> Hook:
        """Calls `callback(hit)` when the CPU accesses an address, a range or a symbol.

        The call comes just after an instruction that reads or writes, and just before one that is
        executed. It may change memory and registers. `(bank, address)` watches one bank only.
        """
        return self._watches.add(self._addresses.resolve(address), callback, on)

    @synchronized
    def hook(
        self,
        address: Address,
        on: Kind = "execute",
        *,
        when: Conditions | None = None,
        record: Places | None = None,
        set: Settings | None = None,
        stop: bool = False,
    ) -> CompiledHook[int]:
        """Counts the accesses that `watch` would report, and acts on each with no call to Python.

        A place is the name of a register, or an address or a symbol in RAM.

        Args:
            when: It counts and acts only if each of these places has its value, or one of several.
            record: Places whose values it keeps, in the result's `recorded`.
            set: A value for each of these places. A 16-bit register takes a symbol too.
            stop: Whether `run` then returns, with `stopped` true.
        """
        number = self._hooks.add(address, on, Actions(when, record, set, stop))
        return CompiledHook(self, number, is_single=True)

    @synchronized
    def snapshot(self) -> Snapshot:
        """A copy of the whole console, in memory. For a file that lasts, use `save_state`."""
        return snapshot.take(self._console)

    @synchronized
    def restore(self, taken: Snapshot) -> None:
        """Goes back to a snapshot of this ROM and model."""
        snapshot.restore(self._console, taken)

    @synchronized
    def save_state(self, path: PathLike) -> None:
        """Writes a file that later releases can open. With the suffix `.bess`, so can others."""
        state_file.save(self._console, as_path(path))

    def load_state(self, path: PathLike) -> None:
        """Loads a state of ours, PyBoy's, or in BESS. If it raises, the console is unchanged."""
        self.restore(state_file.load(self._console, as_path(path)))

    @synchronized
    def state_bytes(self) -> bytes:
        """What `save_state` would write."""
        return state_file.encode(self._console)

    def load_state_bytes(self, state: bytes, name: str = "The state") -> None:
        """As `load_state`. An error calls it by `name`."""
        self.restore(state_file.decode(self._console, state, name))

    @synchronized
    def load_save(self, path: PathLike) -> None:
        """Copies a battery save into the cartridge, and has nothing more to do with the file."""
        saves.copy_in(self._console, as_path(path))

    @synchronized
    def reset(self) -> None:
        """Switches the console off and on. The cartridge keeps its RAM and its clock."""
        clock = self._console.field("mapper.clock")
        kept = clock.copy()
        self._console.power_on()
        kept["synced"] = 0
        clock[:] = kept

    @synchronized
    def advance_clock(self, seconds: float) -> None:
        """Moves the cartridge's clock on, if it has one, without running the console."""
        if not 0 <= seconds < 1e10:
            raise UsageError(f"The clock cannot be advanced by {seconds} seconds.")
        saves.advance_clock(self._console, seconds)

    @synchronized
    def flush_save(self) -> None:
        """Writes the battery save now. `run` does so each second in which the game changed it."""
        if self._save:
            self._save.flush()

    @synchronized
    def close(self) -> None:
        """Writes the battery save and lets other consoles use it. This one stops saving."""
        if self._save:
            self._save.flush()  # if this fails, the caller can still make room and try again
            self._close_save.detach()
            self._save.file.close()
            self._save = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @synchronized
    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same state, hooks and writes to ROM, but no watches and no save file."""
        console = self._console
        settings = self.cartridge, self.model, self._mixing, console.boot_rom, self.symbols
        kept = console.rom.mode, console.rom.edits(), self.serial_output, self._hooks.kept()
        return _rebuild, (*settings, self.snapshot(), *kept)

    def _repr_png_(self) -> bytes:
        return notebooks.png_of(self.screen)

    def __repr__(self) -> str:
        return f"<GameBoy {self.cartridge.title!r} {self.model} frame {self.frame}>"


def _rebuild(
    cartridge: Cartridge,
    model: str,
    audio: bool,
    boot_rom: bytes | None,
    symbols: Symbols,
    taken: Snapshot,
    recompile: str | None = None,
    rom_edits: dict[int, int] | None = None,
    serial_output: bytes = b"",
    hooks: Kept | None = None,
) -> GameBoy:
    console = Console(cartridge, model, boot_rom, recompile=checked_mode(recompile))
    gb = GameBoy._around(console, symbols, audio)
    gb.restore(taken)
    console.rom.set_edits(rom_edits or {})
    gb._serial += serial_output
    gb._hooks.put(hooks)
    return gb


def _load_with_warning(
    rom: RomSource, patch: Patch | Sequence[Patch] | None, mapper: str | None
) -> Cartridge:
    cartridge = load_cartridge(rom, patch, mapper)
    if cartridge.warnings:
        message = f"{cartridge.name}: {'; '.join(cartridge.warnings)}."
        warnings.warn(message, CartridgeWarning, stacklevel=4)
    return cartridge


def _read_boot_rom(source: PathLike | bytes, model: str) -> tuple[bytes, str]:
    """The boot ROM as it is mapped, and the model that it is for."""
    if isinstance(source, bytes):
        name, data = "The boot ROM", source
    else:
        name, data = str(source), read_limited(as_path(source), MIB, "a boot ROM", RomError)
    if len(data) not in BOOT_ROM_MODELS:
        raise RomError(f"{name}: {len(data):,} bytes, but a boot ROM has 256 (dmg) or 2,304 (cgb).")
    if model not in ("auto", BOOT_ROM_MODELS[len(data)]):
        raise RomError(f"{name}: a boot ROM for model {BOOT_ROM_MODELS[len(data)]}, not {model}.")
    if len(data) == 0x800:  # dumped without the gap where the cartridge's header shows
        data = data[:0x100] + bytes(0x100) + data[0x100:]
    return data, BOOT_ROM_MODELS[len(data)]
