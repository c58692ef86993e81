"""Python that is run once for each value of what it reads."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any, Generic, TypeVar, cast

from gbcore.vm import operations as op

from .nodes import CONSTANT, FROM_PYTHON, Node, constant, within
from .reading import Facts, Reading
from .terms import STRUCT, Term

Result = TypeVar("Result")
Reader = TypeVar("Reader", bound=Callable[..., Any])

MOST_KEPT = 1 << 14


def _sources(nodes: Iterable[Node]) -> list[Node]:
    found = within(nodes, stop_at=FROM_PYTHON)
    leaves = (it for it in found if it.operation in FROM_PYTHON or not it.arguments)
    return [it for it in leaves if it.operation != CONSTANT]


class _Traced(Facts):
    def __init__(self, reading: Reading, machine: int) -> None:
        super().__init__(reading, machine)
        self.nodes: dict[Node, None] = {}
        self.asked_for: list[Node] = []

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
        reading, (key, kept) = facts.reading, self.known
        if reading.live:
            reading.refresh()
        found = kept.get(reading.at(key).item(facts.machine))
        if found is None:
            reading.arrays(self._usual)  # in one call
            found = self._read(traced := _Traced(reading, facts.machine))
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
        found = map(kept.get, reading.at(key).tolist())
        return [self(reading.of(at)) if it is None else it for at, it in enumerate(found)]


def memo_of(reading: Reading, read: Callable[..., Result], *leading: object) -> Memo[Result]:
    """The one for a function, a parser and a ROM. `leading` are its arguments before the facts."""
    memos, key = reading.parser.memos, (read, leading, reading.machines.sha256)
    if key not in memos:
        memos[key] = Memo(partial(read, *leading))
    return cast(Memo[Result], memos[key])


def memoized(read: Reader) -> Reader:
    """For a function or method whose last argument is `Facts`.

    It must depend only on the ROM and on what it looks up there, and nothing may change its result.
    """

    @wraps(read)
    def recall(*arguments: Any) -> Any:
        return memo_of(arguments[-1].reading, read, *arguments[:-1])(arguments[-1])

    vars(recall)["memo"] = lambda reading, *leading: memo_of(reading, read, *leading)
    return cast(Reader, recall)


def memo_behind(method: Callable[[Facts], Result], reading: Reading) -> Memo[Result] | None:
    """Of a bound method, if it is `memoized` itself, and is not a wrapper of one that is."""
    if getattr(method, "__code__", None) is not memoized(id).__code__:
        return None
    return method.memo(reading, method.__self__)  # type: ignore[attr-defined, no-any-return]
