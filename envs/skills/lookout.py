"""What the skills of a batch are about to ask, found for all their machines in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gbcore.machines import Machines, Mask
from gbcore.parsers.maps import Map
from gbcore.parsers.memo import MOST_KEPT, Memo, memo_behind
from gbcore.parsers.nodes import Node
from gbcore.parsers.programs import plan_for
from gbcore.parsers.scenes import STEP, Scene

from .adventure import map_of, scene_of
from .control import Control
from .skill import Call


class Lookout:
    """It gives the answers that each `Control` would, and leaves to them any that are new."""

    def __init__(
        self, machines: Machines, controls: Sequence[Control], calls: Sequence[Call]
    ) -> None:
        self._machines, self._controls, self._calls = machines, controls, calls
        self._engine = engine = controls[0].game.engine
        readers: dict[type, Any] = {Scene: engine.scene, Map: engine.map} if engine else {}
        memos = {kind: memo_behind(it, controls[0].facts) for kind, it in readers.items()}
        self._memos: dict[type, Memo[Any]] = {kind: it for kind, it in memos.items() if it}
        self._others = [at for at, call in enumerate(calls) if not call.skill.goes_by_scene]
        # By the ids of a scene and a map, which are kept so that no others can have those.
        self._rows: dict[tuple[int, int], tuple[bytes, object, object]] = {}

    def refresh(self, rows: Sequence[int], *more: Node) -> None:
        """Those machines' facts, with their scenes, their maps and `more` at hand."""
        caches = [self._controls[index].reading.cache for index in rows]
        for cache in caches:
            cache.clear()
        known = [memo.known for memo in self._memos.values()]
        plan = plan_for((*more, *(key for key, _ in known)))
        if plan.given or not plan.wanted:
            return
        arrays = plan.program(self._machines)(self._machines, np.array(rows, np.int64), ())
        for node, array in zip(more, arrays, strict=False):
            for cache, row in zip(caches, array[:, None], strict=True):
                cache[node] = row
        for kind, (_, kept), keys in zip(self._memos, known, arrays[len(more) :], strict=True):
            for cache, found in zip(caches, map(kept.get, keys.tolist()), strict=True):
                if found:
                    cache[kind] = found

    def legal(self) -> Mask:
        """With a row for each machine, and a column for each call."""
        self.refresh(range(len(self._controls)))
        rows = bytearray().join(map(self._by_scene, self._controls))
        legal = np.frombuffer(rows, np.bool_).reshape(len(self._controls), -1)
        for at in self._others:
            legal[:, at] = [self._calls[at].refusal(it) is None for it in self._controls]
        return legal

    def _by_scene(self, control: Control) -> bytes:
        scene = scene_of(control) if self._engine else None
        level = map_of(control) if scene and scene.waiting == STEP else None
        if (key := (id(scene), id(level))) not in self._rows:
            if len(self._rows) >= MOST_KEPT:
                self._rows.clear()
            row = (it.skill.goes_by_scene and it.refusal(control) is None for it in self._calls)
            self._rows[key] = bytes(row), scene, level
        return self._rows[key][0]
