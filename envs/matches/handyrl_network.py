"""The network that HandyRL trains."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from torch import Tensor, nn


class PolicyAndValue(nn.Module):
    """With the outputs that HandyRL expects."""

    def __init__(self, features: int, hidden: Sequence[int], actions: int) -> None:
        super().__init__()
        sizes = [features, *hidden]
        self.body = nn.Sequential(
            *(it for ends in pairwise(sizes) for it in (nn.Linear(*ends), nn.ReLU()))
        )
        self.policy, self.value = nn.Linear(sizes[-1], actions), nn.Linear(sizes[-1], 1)
        self.returns = nn.Linear(sizes[-1], 1)

    def forward(self, features: Tensor, hidden: Any = None) -> dict[str, Tensor]:
        body = self.body(features)
        return {
            "policy": self.policy(body),
            "value": self.value(body).tanh(),
            "return": self.returns(body),
        }
