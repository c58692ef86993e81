from gbcore.envs import Pack
from gbcore.envs.pokemon import equip
from gbcore.parsers.pokemon.red import RedEngine


def extend(pack: Pack) -> None:
    equip(pack, RedEngine)
