"""A batch's infos and observations, and one environment's part of them."""

from typing import Any

from gbcore.machines import Mask

Infos = dict[str, Any]


def add_infos(infos: Infos, which: Mask, /, **arrays: Any) -> None:
    """As a vector environment gives them: beside each key, `_key` says where it is valid."""
    for key, values in arrays.items():
        if isinstance(values, dict):
            infos[key] = {}
            add_infos(infos[key], which, **values)
        else:
            infos[key] = values.copy()
        infos[f"_{key}"] = which.copy()


def info_of(infos: Infos, index: int) -> Infos:
    info = {}
    for key, values in infos.items():
        if (mask := infos.get(f"_{key}")) is not None and mask[index]:
            if isinstance(values, dict):
                info[key] = info_of(values, index)
            else:
                info[key] = values.item(index) if values.ndim == 1 else values[index]
    return info


def row_of(observations: Any, index: int) -> Any:
    if isinstance(observations, dict):
        return {key: row_of(each, index) for key, each in observations.items()}
    return observations[index]
