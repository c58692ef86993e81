"""What single and vector environments alike show of their episodes."""

from ..packs.pack import Pack
from ..stepping.base import BaseEpisodes
from ..stepping.episodes import Episodes
from ..stepping.options import Options
from ..tasks.task import Task


class WithEpisodes:
    episodes: BaseEpisodes

    @property
    def settings(self) -> Options:
        return self.episodes.options


class WithTask(WithEpisodes):
    episodes: Episodes

    @property
    def pack(self) -> Pack:
        return self.episodes.pack  # type: ignore[no-any-return]

    @property
    def task(self) -> Task:
        return self.episodes.task
