"""Where one game's engine keeps things. It is the `[gb_studio]` table of a pack."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from ..specs import Pair, Spec

Kind = Literal["top_down", "platform", "adventure", "shooter", "point_and_click", "logo", "custom"]
InRam = Annotated[int, Field(ge=0xC000, le=0xDFFF)]
FarPointer = Annotated[int, Field(ge=0x014000, le=0xFF7FFF)]  # its bank, and then its address

NO_SCENE = "none"
ACTOR_X, ACTOR_Y, ACTOR_DIRECTION, ACTOR_BOUNDS = 1, 3, 5, 6  # after a byte of flags


class Formats(NamedTuple):
    """What a run of GB Studio's releases have in common."""

    releases: str
    actor_size: int
    subpixel_bits: int
    is_wide: bool  # bounds are words of subpixels, and a trigger has edges in place of a size
    # Offsets in an actor.
    frame: int
    speed: int
    sprite: int
    script: int
    group: int
    # Its flags.
    active: int
    pinned: int
    hidden: int
    disabled: int
    solid: int


FORMATS = {
    "3.0": Formats("3.0", 50, 4, False, 11, 15, 34, 37, 45, 0x01, 0x02, 0x04, 0, 0x10),
    "3.1": Formats("3.1 to 4.1", 52, 4, False, 11, 15, 34, 37, 47, 0x01, 0x02, 0x04, 0x08, 0x20),
    "4.2": Formats("4.2", 56, 5, True, 15, 19, 38, 41, 51, 0x20, 0x01, 0x02, 0x40, 0x08),
}


class Layout(Spec):
    """Addresses have the names of GBVM's own variables. What is None is not read."""

    version: Literal["3.0", "3.1", "4.2"]
    current_scene: InRam
    scene_header: int = Field(8, ge=7, le=8)  # the bytes before a scene's first pointer
    actors: InRam
    actor_size: int | None = Field(None, ge=50, le=128)  # None if only the player can be read
    actor_count: int = Field(21, ge=1, le=64)
    player_moving: InRam
    topdown_grid: InRam | None = None  # None if top-down scenes have rules of their own
    script_memory: InRam
    variable_count: int = Field(768, ge=1, le=2048)
    first_ctx: InRam
    vm_lock_state: InRam
    vm_exception_code: InRam
    input_slots: InRam
    frame_joy: InRam
    last_joy: InRam
    fade_running: InRam | None = None
    win_pos_x: InRam
    ui_text_data: InRam | None = None
    ui_text_ptr: InRam | None = None
    letters: str = ""  # that the font has above ASCII, each where Windows-1252 does
    polling_loops: list[Pair[Annotated[int, Field(ge=0, le=1 << 23)]]] = Field(
        []
    )  # offsets in the ROM, from and to
    scene_kinds: Annotated[list[Kind], Field(min_length=1)]
    scenes: Annotated[dict[str, FarPointer], Field(min_length=1)]

    @property
    def formats(self) -> Formats:
        return FORMATS[self.version]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        start, end = self.ui_text_data, self.ui_text_ptr
        if (start or end) and not (start and end and 16 <= end - start <= 1024):
            raise ValueError("ui_text_ptr must follow ui_text_data, 16 to 1,024 bytes on")
        if NO_SCENE in self.scenes or len({*self.scenes.values()}) < len(self.scenes):
            raise ValueError(f"each scene needs one name, which cannot be {NO_SCENE!r}")
        return self
