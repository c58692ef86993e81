"""`gbcore/<pack>-v0`: a pack's task as a Gymnasium environment."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gbcore.errors import UsageError
from gbcore.parsers.history import Mask
from gbcore.parsers.reading import Facts
from gbcore.support.locks import synchronized

from .adapters.single import GameBoyEnv
from .packs.pack import Pack
from .stepping.episodes import Episodes, PackSettings, button_index, info_of
from .stepping.options import StartState, row_of
from .tasks.task import Task

_THE_ONE = np.ones(1, np.bool_)


class PackEnv(GameBoyEnv):
    """Takes the fields of `PackSettings`. An action is its number, or its name as text."""

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        settings = PackSettings.of(options)
        super().__init__(render_mode=render_mode, **settings.plain_options())
        self.episodes = episodes = Episodes(settings, self.gameboy)
        self.observation_space = episodes.observation_space(self.observation_space)
        self._draws = render_mode is not None or episodes.needs_pictures
        self._draws |= episodes.shows_image and self._observer.needs_pictures
        self._is_playing = False
        if episodes.calls:
            self.action_space = spaces.Discrete(len(episodes.calls))

    @property
    def pack(self) -> Pack:
        return self.episodes.pack

    @property
    def task(self) -> Task:
        return self.episodes.task

    @property
    def facts(self) -> Facts:
        """Every field, hidden or not, and any expression, as of the last step."""
        return self.episodes.reading.of(0)

    @property
    def action_names(self) -> list[str]:
        return [str(call) for call in self.episodes.calls] or super().action_names

    @synchronized
    def action_masks(self) -> Mask:
        """Which of the numbered actions are legal now."""
        return self.episodes.action_masks(len(self.settings.masks))[0]  # type: ignore[no-any-return]

    def _begin(self, seed: int | None, start: StartState | None) -> None:
        episodes = self.episodes
        chosen = episodes.start_from(start) if start else None
        if seed is not None:
            episodes.dice.seed(0, seed)
        self.gameboy.restore(*episodes.next_starts(_THE_ONE, chosen))
        episodes.referee.begin(_THE_ONE)
        self._is_playing = True

    def _act(self, action: Any) -> None:
        if not self._is_playing:
            raise UsageError("An environment must be reset before it is stepped.")
        if self.episodes.calls:
            self.episodes.use_skills([self.episodes.call_for(action)], _THE_ONE)
        else:
            is_name = isinstance(action, str)
            super()._act(button_index(action, self.settings.masks) if is_name else action)

    def _judge(self) -> tuple[float, bool, bool]:
        reward, terminated, truncated = self.episodes.referee.judge()
        return reward.item(), terminated.item(), truncated.item()

    def _observe(self, step: int) -> Any:
        image = super()._observe
        return row_of(self.episodes.observe(lambda: image(step)[None]), 0)

    def _info(self) -> dict[str, Any]:
        return info_of(self.episodes.infos(_THE_ONE), 0)
