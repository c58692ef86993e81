"""A batch's infos and observations, and one environment's part of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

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


def merged_infos(parts: Sequence[Infos]) -> Infos:
    """Each is valid for other environments than the rest."""
    if len(parts) == 1:
        return parts[0]
    whole: Infos = {}
    for key in dict.fromkeys(key for part in parts for key in part if f"_{key}" in part):
        having = [(part[key], part[f"_{key}"]) for part in parts if key in part]
        whole[key], whole[f"_{key}"] = having[0][0], np.any([valid for _, valid in having], 0)
        if isinstance(whole[key], dict):
            whole[key] = merged_infos([values for values, _ in having])
            continue
        for values, valid in having[1:]:
            whole[key] = np.where(valid, values.T, whole[key].T).T
    return whole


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
