"""Python that is run once for each value of what it reads."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Generic, TypeVar, cast

from gbcore.vm import operations as op

from .nodes import CONSTANT, FROM_PYTHON, Node, constant, within
from .reading import Facts, Reading
from .terms import STRUCT, Term

Result = TypeVar("Result")
Reader = TypeVar("Reader", bound=Callable[..., Any])

MOST_KEPT = 1 << 14


def _sources(nodes: Iterable[Node]) -> list[Node]:
    reads = (*FROM_PYTHON, op.FROM_BUS)  # whose arguments do not settle them
    found = within(nodes, stop_at=reads)
    leaves = (it for it in found if it.operation in reads or not it.arguments)
    return [it for it in leaves if it.operation != CONSTANT]


class _Traced(Facts):
    def __init__(self, reading: Reading, machine: int) -> None:
        super().__init__(reading, machine)
        self.nodes: dict[Node, None] = {}
        self.asked_for: list[Node] = []
        self.is_bypassed = False

    @property
    def reading(self) -> Reading:
        """There is no telling what is read through this, or through `gameboy`."""
        self.is_bypassed = True
        return self._reading

    def value(self, term: Term) -> Any:
        self.asked_for += (it for it in term.nodes if it.operation not in FROM_PYTHON)
        # A list's or a struct's bytes are quicker to hash than to decode.
        is_large = term.shape or term.kind == STRUCT
        self.nodes |= dict.fromkeys(_sources(term.nodes) if is_large else term.nodes)
        return super().value(term)

    def depends_on(self, node: Node) -> None:
        self.nodes[node] = None


class Memo(Generic[Result]):
    """Keeps results by a 64-bit hash of everything that `read` has ever looked up."""

    def __init__(self, read: Callable[[Facts], Result]) -> None:
        self._read, self._usual = read, tuple[Node, ...]()
        # Replaced together, since several threads may share a parser.
        self.known: tuple[Node, dict[int, Result]] = Node(op.DIGEST, (constant(0),)), {}

    def __call__(self, facts: Facts) -> Result:
        reading, (key, kept) = facts._reading, self.known
        if reading.live:
            reading.refresh()
        found = kept.get(reading.at(key).item(facts.machine))
        if found is None:
            reading.arrays(self._usual)  # in one call
            found = self._read(traced := _Traced(reading, facts.machine))
            if traced.is_bypassed:
                facts.reading  # noqa: B018 (so is a memo that this one is in)
                return found
            if traced.nodes.keys() - key.arguments:
                self._usual = tuple(dict.fromkeys([*self._usual, *traced.asked_for]))
                key = Node(op.DIGEST, tuple(dict.fromkeys([*key.arguments, *traced.nodes])))
                self.known = key, (kept := {})
            elif len(kept) >= MOST_KEPT:
                kept.clear()
            kept[reading.at(key).item(facts.machine)] = found
        facts.depends_on(key)
        return found

    def for_each(self, reading: Reading) -> list[Result]:
        key, kept = self.known
        keys = reading.at(key).tolist()
        try:
            return list(map(kept.__getitem__, keys))
        except KeyError:
            return [kept[it] if it in kept else self(reading.of(at)) for at, it in enumerate(keys)]


def memo_of(facts: Facts, read: Callable[..., Result], *leading: object) -> Memo[Result]:
    """The one for a function, a parser and a ROM. `leading` are its arguments before the facts."""
    memos = facts._reading.parser.memos
    if (key := (read, facts.machines.sha256, *map(id, leading))) not in memos:
        memos[key] = Memo(partial(read, *leading))
    return cast(Memo[Result], memos[key])


def memoized(read: Reader) -> Reader:
    """Lets skills keep the results of an engine's `scene` or `map`. A call to it is still new.

    It must depend only on the ROM and on its facts.
    """
    vars(read)["memoized"] = read
    return read


def memo_behind(method: Callable[[Facts], Result], facts: Facts) -> Memo[Result] | None:
    """None unless it is `memoized`. That says nothing of a subclass that was written elsewhere."""
    read: Any = getattr(method, "__func__", method)
    owner = getattr(method, "__self__", None)
    if id(getattr(read, "memoized", None)) != id(read):  # a wrapper may have copied the mark
        return None
    if owner is None:
        return memo_of(facts, read)
    home = type(owner).__module__
    return memo_of(facts, read, owner) if home == read.__module__ or home[:7] == "gbcore." else None
