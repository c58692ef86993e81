"""`Batch`: many consoles with one ROM, in one array, stepped together on several threads."""

import copy
from collections.abc import Iterator, Sequence
from operator import index as as_index
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .addresses import Address
from .cartridges.cartridge import Cartridge, Patch
from .cartridges.rom_file import RomSource
from .console import Bytes, Console, Place, field_of
from .errors import UsageError
from .gameboy import GameBoy
from .hardware import entries, observe
from .hardware.cpu.state import LOCKED
from .hardware.machine import MACHINE, SNAPSHOT_BYTES
from .hook_steps import Actions, Conditions, Places, Settings
from .hooks import CompiledHook, Hooks, Kept
from .link import Link, new_sketches, new_spare
from .machines import BatchMemory, Machines
from .observer import Observer
from .recompiler.wiring import Wiring
from .state import snapshot
from .state.snapshot import Snapshot
from .support import notebooks
from .support.arguments import checked
from .support.files import PathLike
from .support.locks import synchronized
from .support.public import public
from .support.workers import Workers
from .tallies import Kind, Tallies

MOST_MACHINES = 1 << 20
SHORT_RUN = 1024  # frames for each thread: over well within a second, so Ctrl-C can wait

# Machines, by any index that NumPy takes: a number, a slice, a list or a mask. None is all of them.
Which = int | slice | ArrayLike | None


class NoSuchMachineError(UsageError, IndexError):
    pass


def rows_of(which: Any, count: int) -> NDArray[np.intp]:
    try:
        return np.arange(count)[slice(None) if which is None else which].reshape(-1)
    except (IndexError, ValueError) as cause:
        raise NoSuchMachineError(f"Not among the {count} in the batch: {cause}.") from None


@public
class Batch:
    """Each machine behaves exactly as a `GameBoy` would, whatever the number of threads.

    Args:
        rom: As for GameBoy, and so are the keywords after `threads`.
        size: How many machines. All start from power-on.
        threads: By default, one for each core that this process may use.
        linked: Joins machines 0 and 1 by a cable, 2 and 3, and so on.
    """

    def __init__(
        self,
        rom: RomSource | Cartridge,
        size: int,
        threads: int | None = None,
        *,
        model: str = "auto",
        patch: Patch | Sequence[Patch] | None = None,
        symbols: PathLike | None = None,
        boot_rom: PathLike | bytes | None = None,
        mapper: str | None = None,
        linked: bool = False,
        recompile: str | None = None,
    ) -> None:
        if checked(size, MOST_MACHINES, "A batch's size") == 0:
            raise UsageError("A batch needs at least one machine.")
        if linked and size % 2:
            raise UsageError(f"A linked batch holds pairs, so its size cannot be {size}.")
        workers = Workers(threads)
        first = GameBoy(
            rom,
            model,
            patch=patch,
            symbols=symbols,
            boot_rom=boot_rom,
            mapper=mapper,
            recompile=recompile,
        )
        self._fill(first, size, workers, linked)

    def _fill(self, template: GameBoy, size: int, workers: Workers, linked: bool) -> None:
        self._template, self._workers, self.linked = template, workers, linked
        self.cartridge, self.model = template.cartridge, template.model
        self.symbols, console = template.symbols, template._console
        try:
            self._machines = np.zeros(size, MACHINE)
            self._ram = np.tile(console.ram, (size, 1))
            self._sketches = new_sketches(size // 2 if linked else 0)
        except MemoryError:
            raise UsageError(f"There is not enough memory for {size:,} machines.") from None
        self._states = self._machines.view(np.uint8).reshape(size, -1)[:, :SNAPSHOT_BYTES]
        self._states[:] = console.bytes[:SNAPSHOT_BYTES]
        if console.boot_rom:
            field_of(self._machines, "host.boot_rom")[:] = console.field("host.boot_rom")
        self._rom, self._lock = console.rom, console.lock
        self._tallies, self._jumps = Tallies(), np.zeros(size, np.int64)
        self._tallies.connect(self)
        if linked:
            self._tallies.refuse_stops("a linked batch")
        self._hooks = Hooks(self._machines, self._tallies, template._addresses, self._lock)
        self._stops = field_of(self._machines, "host.watcher.stop")
        self._views: dict[int, GameBoy] = {}
        self._reported_times = field_of(self._machines, "host.watcher.reported_time")
        self._reported_times[:] = -1
        self._ends = field_of(self._machines, "host.cable")
        self._spares: list[tuple[Any, Bytes]] = []

    def _rewire(self) -> None:
        self._wiring = Wiring(self._machines, self._rom, self._ram, *self._tallies.wiring())

    def __len__(self) -> int:
        return len(self._machines)

    @synchronized
    def __getitem__(self, index: int) -> GameBoy:
        """One machine as a GameBoy: not a copy. Its watches are heard only in its own `run`."""
        index = self._one(index)
        if index not in self._views:
            row = slice(index, index + 1)
            place = Place(
                self._machines[row], self._rom, self._ram[index], self._lock, self._jumps[row]
            )
            console = Console(self.cartridge, self.model, self._template._console.boot_rom, place)
            self._views[index] = GameBoy._around(console, self.symbols, tallies=self._tallies)
        return self._views[index]

    def __iter__(self) -> Iterator[GameBoy]:
        return (self[index] for index in range(len(self)))

    def pair(self, index: int) -> Link:
        """Machines `2 * index` and the next, with their cable: not a copy."""
        first = self._one(2 * as_index(index))
        if not self.linked:
            raise UsageError("This batch has no cables. Create it with linked=True.")
        return Link._around(self[first], self[first + 1], self._sketches[first // 2][None])

    def _one(self, index: Any) -> int:
        try:
            return range(len(self))[as_index(index)]
        except (IndexError, TypeError):
            raise NoSuchMachineError(f"A batch of {len(self)} has no machine {index!r}.") from None

    @property
    def threads(self) -> int:
        """How many threads run the machines."""
        return self._workers.count

    @synchronized
    def run(
        self,
        frames: int = 1,
        buttons: ArrayLike | None = None,
        hold: int | None = None,
        render: bool = True,
        pairs: Which = None,
        which: Which = None,
    ) -> None:
        """Runs every machine, and draws the last frame unless `render` is false.

        Args:
            buttons: A byte for each machine, or one for all. Bits 0 to 7 are a, b, select, start,
                right, left, up and down. By default, those already held stay held.
            hold: After this many frames all buttons are released. By default they stay down.
            pairs: In a linked batch, the ones to run. By default, all.
            which: In any other, the machines to run.

        A hook with `stop` ends a machine's run early, and its next begins with the rest of that
        frame. Ctrl-C leaves each machine at the end of some frame, not all at the same one.
        """
        frames = checked(frames, 1 << 48, "The number of frames")
        job = np.zeros(entries.JOB_SIZE, np.int64)
        job[entries.HOLD] = -1 if hold is None else checked(hold, 1 << 48, "hold")
        masks = entries.NO_DATA if buttons is None else self._button_masks(buttons)
        request = entries.DRAW_LAST if render else 0
        if (which if self.linked else pairs) is not None:
            raise UsageError("pairs is for a linked batch, and which for any other.")
        chosen = np.zeros(len(self) >> bool(self.linked), np.bool_)  # so that none is run twice
        chosen[rows_of(pairs if self.linked else which, len(chosen))] = True
        job = np.concatenate([job, chosen.nonzero()[0]])
        wiring = self._wiring
        parts = wiring.parts_to_run()

        def work() -> None:
            if not self.linked:
                entries.enter(parts, request | entries.RUN_ALL, frames, masks, job)
                return
            try:
                spare = self._spares.pop()  # each thread needs its own
            except IndexError:
                spare = new_spare(self._ram.shape[1])
            cables = parts, self._sketches, *spare
            entries.enter(parts, request | entries.RUN_PAIRS, frames, masks, job, cables)
            self._spares.append(spare)

        def cancel() -> None:
            job[entries.CANCELLED] = 1

        is_long = frames * -(-len(self) // self.threads) > SHORT_RUN
        self._workers.run(work, cancel if is_long else None, wiring.tend)
        wiring.tend()

    def _button_masks(self, buttons: ArrayLike) -> Bytes:
        given = np.asarray(buttons)
        if given.dtype.kind not in "iu" or given.shape not in ((), (len(self),)):
            raise UsageError(
                f"buttons must be one integer, or one for each of {len(self)} machines."
            )
        masks = np.full(len(self), given).astype(np.uint8)
        if (masks != given).any():
            raise UsageError("Each machine's buttons must be from 0 to 255.")
        return masks

    def _repr_png_(self) -> bytes:
        return notebooks.png_of(self.screens)

    @property
    @synchronized
    def screens(self) -> Bytes:
        """The last frame that each machine drew, as a new (size, 144, 160, 3) array."""
        observer = Observer(len(self), self.model)
        steps = np.full(len(self), observe.FILL, np.uint8)
        return observer.fill(observer.new_array(), self._machines, steps, self._workers)

    @property
    def memory(self) -> BatchMemory:
        """As `GameBoy.memory`, with a row for each machine."""
        return BatchMemory(Machines(self))

    @property
    @synchronized
    def frame(self) -> NDArray[np.int64]:
        """Each machine's frames since power-on."""
        return field_of(self._machines, "clock.frame").copy()

    @property
    @synchronized
    def locked(self) -> NDArray[np.bool_]:
        """For each machine, whether an illegal opcode has locked its CPU."""
        return np.asarray(field_of(self._machines, "cpu.mode") == LOCKED)

    @property
    @synchronized
    def stopped(self) -> NDArray[np.bool_]:
        """The machines that a hook has stopped, and that have not run since."""
        return self._stops.astype(np.bool_)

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
        which: Which = None,
    ) -> CompiledHook[entries.Numbers]:
        """As `GameBoy.hook`, on every machine or on those that `which` picks."""
        actions, rows = Actions(when, record, set, stop), rows_of(which, len(self))
        return CompiledHook(self, self._hooks.add(address, on, actions, rows), is_single=False)

    @overload
    def snapshot(self, index: int) -> Snapshot: ...
    @overload
    def snapshot(
        self, index: slice | Sequence[int] | NDArray[Any] | None = None
    ) -> list[Snapshot]: ...

    @synchronized
    def snapshot(self, index: Which = None) -> Snapshot | list[Snapshot]:
        """Of one machine by its number; or a list, of those that any other index picks."""
        identity = snapshot.Identity.of(self._template._console)
        is_many = index is None or isinstance(index, slice) or np.iterable(index)
        states, ram, stops = self._states, self._ram, self._stops
        taken = [
            Snapshot(identity, states[row].tobytes(), ram[row].tobytes(), int(stops[row]))
            for row in (rows_of(index, len(self)).tolist() if is_many else [self._one(index)])
        ]
        return taken if is_many else taken[0]

    @synchronized
    def restore(self, snapshots: Snapshot | Sequence[Snapshot], which: Which = None) -> None:
        """Puts one snapshot into each of the chosen machines, or the same one into all of them."""
        chosen = rows_of(which, len(self))
        if not isinstance(snapshots, Sequence):
            pairs = [(chosen, snapshots)]
        elif len(snapshots) == len(chosen):
            groups: dict[int, tuple[Any, Snapshot]] = {}
            for row, taken in zip(chosen.tolist(), snapshots, strict=True):
                groups.setdefault(id(taken), ([], taken))[0].append(row)
            pairs = list(groups.values())
        else:
            raise UsageError(f"{len(snapshots)} snapshots were given for {len(chosen)} machines.")
        for _, taken in pairs:
            snapshot.check(self._template._console, taken)
        for rows, taken in pairs:
            self._states[rows] = np.frombuffer(taken.machine, np.uint8)
            self._ram[rows] = np.frombuffer(taken.cartridge_ram, np.uint8)
            self._stops[rows] = taken.stop
        self._reported_times[chosen] = -1
        self._jumps[chosen] += 1
        self._ends["joined"][chosen] = False

    @synchronized
    def clone(self, source: Which, which: Which = None) -> None:
        """Copies one machine into the chosen ones, or each of several into its own."""
        self.restore(self.snapshot(source), which)  # type: ignore[arg-type]

    @synchronized
    def __reduce__(self) -> tuple[Any, ...]:
        arrays = map(np.array, (self._states, self._ram, self._ends, self._sketches))
        hooked = self._hooks.kept(), self._stops.copy()
        return _rebuild, (copy.copy(self._template), self._workers, *arrays, *hooked)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} {self.cartridge.title!r} {self.model}>"


def _rebuild(
    template: GameBoy,
    workers: Workers,
    states: Bytes,
    ram: Bytes,
    ends: Any,
    sketches: Any,
    hooks: Kept | None = None,
    stops: Any = 0,
) -> Batch:
    batch = Batch.__new__(Batch)
    batch._fill(template, len(states), workers, len(sketches) > 0)
    batch._states[:], batch._ram[:] = states, ram
    batch._ends[:], batch._sketches[:] = ends, sketches
    batch._stops[:] = stops
    batch._hooks.put(hooks)
    return batch
