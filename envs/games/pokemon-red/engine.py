from gbcore.envs import Pack
from gbcore.envs.engines.pokemon import equip
from gbcore.parsers.pokemon.red import RedEngine


def extend(pack: Pack) -> None:
    equip(pack, RedEngine)
