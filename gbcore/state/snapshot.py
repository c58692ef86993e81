"""A console at one moment, in memory."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..console import Console
from ..errors import StateError
from ..hardware.machine import SNAPSHOT_BYTES, STATE_BYTES


class Identity(NamedTuple):
    """What must be the same for one console's state to run in another."""

    sha256: str
    title: str
    model: str
    mapper: str

    @classmethod
    def of(cls, console: Console) -> "Identity":
        cartridge = console.cartridge
        return cls(cartridge.sha256, cartridge.title, console.model, cartridge.mapper)

    def check_fits(self, console: Console, name: str) -> None:
        ours = Identity.of(console)
        if self.sha256 != ours.sha256:
            raise StateError(
                f"{name}: made with another ROM, {self.title!r} (SHA-256 {self.sha256[:12]}), "
                f"not {ours.title!r} ({ours.sha256[:12]})."
            )
        if self.model != ours.model:
            raise StateError(
                f"{name}: made on model {self.model}, but this console is {ours.model}."
            )
        if self.mapper != ours.mapper:
            raise StateError(f"{name}: made with mapper {self.mapper}, not {ours.mapper}.")


@dataclass(frozen=True)
class Snapshot:
    """Immutable, comparable and picklable, for this release only. To keep one, save a state."""

    identity: Identity
    machine: bytes = field(repr=False)  # the record, up to the end of its picture
    cartridge_ram: bytes = field(repr=False)
    stop: int = field(default=0, repr=False, compare=False)  # where a hook had stopped it

    @property
    def state(self) -> bytes:
        """All that decides what happens next: everything but the picture."""
        return self.machine[:STATE_BYTES] + self.cartridge_ram


def take(console: Console) -> Snapshot:
    machine = console.bytes[:SNAPSHOT_BYTES].tobytes()
    return Snapshot(Identity.of(console), machine, console.ram.tobytes(), int(console.stop[0]))


def check(console: Console, snapshot: Snapshot) -> None:
    name = "The snapshot"
    if not isinstance(snapshot, Snapshot):
        raise StateError(f"Expected a snapshot, not {type(snapshot).__name__}.")
    snapshot.identity.check_fits(console, name)
    if len(snapshot.machine) != SNAPSHOT_BYTES or len(snapshot.cartridge_ram) != len(console.ram):
        raise StateError(f"{name}: taken by another release of gbcore. Use state files for that.")


def restore(console: Console, snapshot: Snapshot) -> None:
    check(console, snapshot)
    console.load(snapshot.machine, snapshot.cartridge_ram)
    console.stop[0] = snapshot.stop
