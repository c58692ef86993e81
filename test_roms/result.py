"""What came of one test ROM."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

PASS, FAIL, NOT_RUN = "pass", "fail", "not run"

Picture = NDArray[np.uint8]


@dataclass(frozen=True)
class Result:
    name: str
    suite: str
    status: str
    detail: str = ""
    known_cause: str | None = None
    screen: Picture | None = field(default=None, repr=False)
    expected: Picture | None = field(default=None, repr=False)

    @property
    def as_expected(self) -> bool:
        """A pass, or a known failure. A pass that is listed as a known failure is news too."""
        return self.status == (FAIL if self.known_cause else PASS)
