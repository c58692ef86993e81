"""What Link's Awakening's pack gets from Python: its engine, its skills and its macros."""

from gbcore.parsers.memo import memo_of
from gbcore.parsers.reading import Reading
from gbcore.parsers.zelda.game import ZeldaEngine

from .extensible import Extensible
from .zelda_items import item_skills
from .zelda_macros import MACROS
from .zelda_menus import menu_skills
from .zelda_walking import walking_skills


def equip(pack: Extensible) -> None:
    engine = ZeldaEngine(pack.game.parser.symbols, pack.game.parser.charmaps)
    pack.use_engine(engine)
    for skill in (*walking_skills(engine), *menu_skills(engine), *item_skills()):
        pack.add_skill(skill)
    for macro in MACROS:
        pack.add_macro(macro)

    def places(reading: Reading) -> list[str]:
        return memo_of(reading.of(0), ZeldaEngine.place, engine).for_each(reading)

    pack.add_field("place", places, "text")
