"""Many environments of one pack's task, on one `Batch`."""

from typing import Any

from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from gbcore.errors import UsageError
from gbcore.parsers.reading import Reading
from gbcore.support.arguments import as_array, limit_of
from gbcore.support.locks import synchronized

from .adapters.vector import GameBoyVectorEnv, Infos, Mask
from .packs.pack import Pack
from .stepping.episodes import Episodes, PackSettings, button_index
from .stepping.options import StartState
from .tasks.referee import Verdict
from .tasks.spaces import batched
from .tasks.task import Task

_OWN_OPTIONS = ("threads", "autoreset_mode", "copy", "render_mode")


class PackVectorEnv(GameBoyVectorEnv):
    """Gives exactly what `num_envs` single environments would.

    Buttons, fields and conditions take no Python for each machine. Skills and text do.
    """

    def __init__(
        self, num_envs: int = 1, *, max_episode_steps: int | None = None, **options: Any
    ) -> None:
        own = {name: options.pop(name) for name in _OWN_OPTIONS if name in options}
        settings = PackSettings.of(options)
        super().__init__(num_envs=num_envs, **own, **settings.plain_options())
        if max_episode_steps := limit_of(max_episode_steps, "max_episode_steps"):
            limit = settings.max_steps or settings.pack.task(settings.task).spec.max_steps  # type: ignore[union-attr]
            settings.max_steps = min(limit, max_episode_steps)
        self.episodes = episodes = Episodes(settings, self.batch)
        self._draws = self.render_mode is not None or episodes.needs_pictures
        self._draws |= episodes.shows_image and self._observer.needs_pictures
        self.single_observation_space = episodes.observation_space(self.single_observation_space)
        self.single_action_space = spaces.Discrete(len(episodes.calls or self._masks))
        self.observation_space = batched(self.single_observation_space, self.num_envs)
        self.action_space = batched(self.single_action_space, self.num_envs)

    @property
    def pack(self) -> Pack:
        return self.episodes.pack

    @property
    def task(self) -> Task:
        return self.episodes.task

    @property
    def reading(self) -> Reading:
        """Every field, hidden or not, and any expression, as of the last step."""
        return self.episodes.reading

    @property
    def action_names(self) -> list[str]:
        return [str(call) for call in self.episodes.calls] or super().action_names

    @synchronized
    def action_masks(self) -> Mask:
        """Which of the numbered actions are legal now, with a row for each environment."""
        return self.episodes.action_masks(len(self._masks))

    def _seed_one(self, index: int, seed: int) -> None:
        super()._seed_one(index, seed)
        self.episodes.dice.seed(index, seed)

    def _chosen_start(self, state: StartState | None) -> Any:
        return self.episodes.start_from(state) if state else None

    def _begin(self, which: Mask, start: Any) -> None:
        self.batch.restore(self.episodes.next_starts(which, start), which)
        self.episodes.referee.begin(which)

    def _act(self, actions: Any, stepping: Mask) -> None:
        episodes = self.episodes
        if (shape := as_array(actions, "The actions").shape) != (self.num_envs,):
            raise UsageError(f"Expected {self.num_envs} actions, not shape {shape}.")
        if episodes.calls:
            episodes.use_skills([episodes.call_for(action) for action in actions], stepping)
            return
        numbers: ArrayLike = actions
        if isinstance(actions[0], str):
            numbers = [button_index(action, self.settings.masks) for action in actions]
        super()._act(numbers, stepping)

    def _judge(self) -> Verdict:
        return self.episodes.referee.judge()

    def _observe(self, steps: NDArray[Any], out: Any = None) -> Any:
        image, out = (
            super()._observe,
            out["image"] if isinstance(out, dict) and "image" in out else out,
        )
        return self.episodes.observe(lambda: image(steps, out))

    def _infos(self, which: Mask) -> Infos:
        return self.episodes.infos(which)
