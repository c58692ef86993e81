"""Pokémon Red, the game most trained on, in the part of it where agents spend their time."""

import random
from dataclasses import dataclass

from gbcore.cartridges.cartridge import Cartridge
from gbcore.envs import load_pack
from gbcore.envs.packs.matching import packs_for
from gbcore.errors import Error

from .timing import Plan

PACK = "pokemon-red"
# These get any emulator through the introduction and out of whatever text is open after it.
INTRODUCTION = ["a"] * 600 + ["b"] * 20


@dataclass(frozen=True)
class Walk(Plan):
    @classmethod
    def after(cls, plan: Plan) -> "Walk":
        return cls(len(INTRODUCTION), plan.steps, plan.seed)

    def buttons(self) -> list[str]:
        directions = "up", "down", "left", "right"
        return INTRODUCTION + random.Random(self.seed).choices(directions, k=self.steps)


def is_red(cartridge: Cartridge) -> bool:
    return PACK in packs_for(cartridge.sha256)


def red_from_library() -> dict[str, Cartridge]:
    try:
        return {PACK: load_pack(PACK).cartridge()}
    except Error:
        return {}
