from gbcore.envs import Pack
from gbcore.envs.engines.pokemon import equip
from gbcore.parsers.pokemon.crystal import CrystalEngine


def extend(pack: Pack) -> None:
    equip(pack, CrystalEngine)
