from gbcore.envs import Pack
from gbcore.envs.engines.zelda import equip


def extend(pack: Pack) -> None:
    equip(pack)
