"""What can be worked out from a hack's `.sym` file, beyond the names that it lists."""

from collections.abc import Iterable, Mapping

from gbcore.cartridges.symbols import Location

# As pret's disassemblies had them when many hacks were forked.
OLDER_NAMES = {
    "wMiscFlags": "wFlags_0xcd60",
    "wStatusFlags1": "wd728",
    "wStatusFlags5": "wd730",
    "wStatusFlags6": "wd732",
    "wStatusFlags7": "wFlags_D733",
    "wMovementFlags": "wd736",
    "wToggleableObjectFlags": "wMissableObjectFlags",
    "wToggleableObjectList": "wMissableObjectList",
    "ToggleableObjectStates": "MissableObjects",
    "HiddenEventMaps": "HiddenObjectMaps",
    "HiddenEventPointers": "HiddenObjectPointers",
    "BankswitchAndContinue": "bankswitchAndContinue",
    "SaveGameData": "SaveSAVtoSRAM",
}
# Some hacks reach these names through a table of pointers, and give the names themselves no label.
NAME_POINTERS = {"ItemNames": "ItemNameJumpTable", "MoveNames": "MoveNameJumpTable"}
GROWING_TABLES = ("MonsterNames", *NAME_POINTERS, *NAME_POINTERS.values())


def renamed(listed: Mapping[str, Location], wanted: Iterable[str]) -> dict[str, Location]:
    """Those of the wanted symbols that are listed under another name."""
    others = OLDER_NAMES | NAME_POINTERS
    return {name: listed[others[name]] for name in wanted if others.get(name) in listed}


def table_ends(listed: Mapping[str, Location]) -> dict[str, Location]:
    """`MoveNames.end` and the like, unless they are listed: the next label in the bank."""
    ends = {}
    for table in (it for it in GROWING_TABLES if it in listed and f"{it}.end" not in listed):
        bank, start = listed[table]
        others = (it for name, it in listed.items() if "." not in name and it.bank == bank)
        if later := [it.address for it in others if it.address > start]:
            ends[f"{table}.end"] = Location(bank, min(later))
    return ends
