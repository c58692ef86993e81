"""`Observation`: the parts that `obs_type` asks for, kept in step with the episodes."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.errors import Error, UsageError
from gbcore.hardware.observe import AGAIN, FILL, PUSH, SKIP
from gbcore.machines import Mask
from gbcore.observer import KINDS, OTHER_SPELLINGS
from gbcore.parsers.terms import needs_picture

from ..format.observations import PICTURE_KEYS, PartSpec
from ..format.specs import validate
from .fields import AllFields, Value, Visited
from .parts import Bits, Function, Part, RecentActions, Subject, TaskIndex
from .screen import Picture, Tiles

_PARTS: dict[str, Callable[[PartSpec, Subject], Part]] = {
    **dict.fromkeys(("fields", "flat", "features", "text"), AllFields),
    "bits": Bits,
    "recent_actions": RecentActions,
    "task": TaskIndex,
    "tiles": Tiles,
    "value": Value,
    "visited": Visited,
}


def _picture(spec: PartSpec, shared: Mapping[str, Any], is_plain: bool, subject: Subject) -> Part:
    own = spec.model_dump(include=PICTURE_KEYS, exclude_unset=True)
    if spec.type == "ram" and not is_plain:
        shared = {"frame_stack": shared["frame_stack"]}
    elif own.keys() & {"size", "downscale"}:
        shared = {**shared, "size": None, "downscale": 1}
    options = {**shared, **own}
    # Networks for pictures take three axes. The plain forms have their released shapes.
    has_three_axes = (spec.type == "rgb") == (options["frame_stack"] == 1)
    if spec.type != "ram" and not has_three_axes and (options["size"] or not is_plain):
        options["channels"] = options["channels"] or "first"
    return Picture(subject, spec.type, **options)


def with_rows_of(whole: Any, new: Any, which: Mask) -> Any:
    if isinstance(new, dict):
        return {name: with_rows_of(whole[name], it, which) for name, it in new.items()}
    if isinstance(new, tuple):
        return tuple(
            it if is_new else old for old, it, is_new in zip(whole, new, which, strict=True)
        )
    if whole is not new:
        whole[which] = new[which]
    return whole


class Observation:
    """
    Args:
        wanted: A part, or parts by name.
        image: The picture, if `wanted` is "dict".
        pictures: The options for each picture that does not give its own.
        copy: If false, each picture fills the same array every time.
    """

    def __init__(
        self, wanted: Any, image: str, pictures: Mapping[str, Any], subject: Subject, copy: bool
    ) -> None:
        self._parts: dict[str, Part] = {}
        self._is_plain = not isinstance(wanted, Mapping)
        if wanted == "dict":
            wanted = {"features": "features", "image": image}
        self._is_alone = not isinstance(wanted, Mapping)
        for name, given in ({"": wanted} if self._is_alone else wanted).items():
            try:
                self._parts[name] = self._part(given, pictures, subject)
            except Error as error:
                if self._is_plain:
                    raise
                raise UsageError(f"The observation's {name}: {error}") from None
        parts = list(self._parts.values())
        self._pictures = {name: it for name, it in self._parts.items() if isinstance(it, Picture)}
        self._check_used(pictures, wanted)
        self.terms = [term for it in parts for term in it.terms]
        self.draws = any(it.draws for it in parts) or needs_picture(*self.terms)
        self.has_functions = any(isinstance(it, Function) for it in parts)
        self.pools = [it for it in self._pictures.values() if it.pools]
        self._unseen = np.full(subject.machines.count, AGAIN, np.uint8)  # what has happened since
        self.pasts = [self._unseen, *(it.past for it in parts if it.past is not None)]
        self.layout = tuple(it.layout for it in parts if it.past is not None)
        self._reused: dict[str, Any] | None = None if copy else {}
        whole = self._joined({name: it.space for name, it in self._parts.items()})
        self.space: spaces.Space[Any] = whole if self._is_alone else spaces.Dict(whole)

    def _check_used(self, options: Mapping[str, Any], wanted: Any) -> None:
        unused = [name for name in ("downscale", "frame_stack") if options[name] > 1]
        unused = [] if self._pictures else unused
        if unused and wanted in ("fields", "features", "text"):  # released programs may pass them
            warnings.warn(f"{unused.pop()} does nothing to {wanted}.", stacklevel=2)
            unused = []
        if not any(it.draws for it in self._pictures.values()):
            unused += (name for name in ("size", "max_pool", "channels") if options[name])
        if unused:
            raise UsageError(f"{unused[0]} is for pictures, and this observation has none.")

    def _part(self, given: Any, pictures: Mapping[str, Any], subject: Subject) -> Part:
        if callable(given):
            return Function(given, subject)
        given = OTHER_SPELLINGS.get(given, given) if isinstance(given, str) else given
        spec = given if isinstance(given, PartSpec) else validate(PartSpec, given, "")
        if spec.type in KINDS:
            return _picture(spec, pictures, self._is_plain, subject)
        if spec.type == "fields" and not self._is_alone:
            raise UsageError('fields are nested. As a part, use "flat" or "features".')
        return _PARTS[spec.type](spec, subject)

    def _joined(self, parts: dict[str, Any]) -> Any:
        """A part that has names of its own is spread out, so that nothing is nested."""
        if self._is_alone:
            return parts[""]
        whole: dict[str, Any] = {}
        for name, part in parts.items():
            is_many = isinstance(part, Mapping)
            whole |= {f"{name}/{key}": it for key, it in part.items()} if is_many else {name: part}
        return whole

    def begin(self, which: Mask) -> None:
        self._unseen[which] = FILL

    def advance(self, which: Mask | None) -> None:
        self._unseen[slice(None) if which is None else which] = PUSH

    def note_earlier(self, which: Mask | None) -> None:
        for picture in self.pools:
            picture.note_earlier(which)

    def __call__(self, last: Any = None, which: Mask | None = None) -> Any:
        """It may change the `last` observations. With `which`, it changes only those rows."""
        steps, outs = self._unseen, self._reused or {}
        if last is not None:
            outs = {name: last[name] if name else last for name in self._pictures}
        if which is not None:
            steps[~which] = SKIP
        elif last is not None:
            steps[steps == AGAIN] = SKIP
        parts = {name: part(steps, outs.get(name)) for name, part in self._parts.items()}
        steps.fill(AGAIN)
        if self._reused == {}:
            self._reused = {name: parts[name] for name in self._pictures}
        whole = self._joined(parts)
        return whole if which is None or last is None else with_rows_of(last, whole, which)
