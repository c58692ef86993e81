"""A match as PettingZoo's two kinds of environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from gbcore.errors import UsageError, check_choice
from gbcore.gameboy import FRAME_RATE
from gbcore.link import Link
from gbcore.media.viewer import Viewer
from gbcore.support.arguments import checked, options_in
from gbcore.support.locks import Lock, synchronized

from ..packs.pack import load_pack
from ..stepping.arena import Arena
from .resets import NOT_RESET

ByPlayer = dict[str, Any]


class _OneGame:
    """The options are `Arena`'s."""

    agents: list[str]

    def __init__(
        self,
        pack: Any = "demo",
        match: str | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        rules, modes = load_pack(pack).match(match), ["rgb_array", "human"]
        if render_mode is not None:
            check_choice("render_mode", render_mode, modes)
        options.setdefault("draws", bool(render_mode))
        self.arena = Arena(rules, **options)
        self.action_names, self._lock = rules.actions, Lock()
        self.render_mode, self.possible_agents, self.agents = render_mode, [*rules.players], []
        rate = 4 if rules.steer else FRAME_RATE / rules.pace.frame_skip
        self.metadata = {
            "name": f"gbcore_{rules.pack.id}_{rules.name}_v0",
            "render_modes": modes,
            "render_fps": rate,
            "is_parallelizable": not rules.is_turn_based,
        }
        count = len(rules.actions)
        self.action_spaces = {name: spaces.Discrete(count) for name in rules.players}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=self.arena.observation_space,
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for name in rules.players
        }
        self._viewer = Viewer(rules.game.title, 1 / rate, screens=2)

    @property
    def link(self) -> Link:
        return self.arena.links[0]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @synchronized
    def observe(self, agent: str) -> dict[str, Any]:
        check_choice("agent", agent, self.possible_agents)
        side = self.possible_agents.index(agent)
        mask = self.arena.legal[0, side].astype(np.int8)
        return {"observation": self.arena.observe(side), "action_mask": mask}

    def _by_player(self, values: Any) -> ByPlayer:
        return dict(zip(self.possible_agents, np.broadcast_to(values, 2).tolist(), strict=True))

    def _movers(self) -> list[str]:
        return [name for name, moves in self._by_player(self.arena.to_move[0]).items() if moves]

    def _infos(self) -> ByPlayer:
        arena, movers = self.arena, self._movers()
        return {
            name: {"to_move": name in movers}
            | ({"outcome": outcome, "reason": arena.reasons[0]} if arena.ended[0] else {})
            for name, outcome in self._by_player(arena.outcomes[0]).items()
        }

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self.arena.rng.seed(0, seed)
        self.arena.reset()
        self.agents = [*self.possible_agents]
        self._show()

    def _number(self, action: Any) -> int:
        if isinstance(action, str):
            check_choice("action", action, self.action_names)
            return self.action_names.index(action)
        return checked(action, len(self.action_names) - 1, "An action")

    def _play(self, actions: ByPlayer) -> tuple[ByPlayer, ByPlayer, ByPlayer]:
        arena, movers = self.arena, self._movers()
        if arena.ended[0]:
            raise UsageError(NOT_RESET)
        for name in set(movers) - set(options_in(actions, "The actions")):
            raise UsageError(f"{name} is to move, but has no action.")
        both = [self._number(actions[it]) if it in movers else 0 for it in self.possible_agents]
        rewards = arena.step([both])[0]
        self._show()
        endings = arena.ended[0] and not arena.truncated[0], arena.truncated[0]
        return self._by_player(rewards), self._by_player(endings[0]), self._by_player(endings[1])

    def _show(self) -> None:
        if self.render_mode == "human":
            self._viewer.show(np.hstack(self.link.screens))  # type: ignore[call-overload]

    @synchronized
    def render(self) -> Any:
        """Both screens, side by side."""
        return np.hstack(self.link.screens) if self.render_mode == "rgb_array" else self._show()  # type: ignore[call-overload]

    def close(self) -> None:
        self._viewer.close()


class LinkParallelEnv(_OneGame, ParallelEnv[str, Any, Any]):  # type: ignore[misc]
    """In a game of turns, the player who waits has an empty mask, and its action is ignored."""

    @synchronized
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByPlayer, ByPlayer]:
        self._begin(seed)
        return {name: self.observe(name) for name in self.agents}, self._infos()

    @synchronized
    def step(self, actions: ByPlayer) -> tuple[ByPlayer, ByPlayer, ByPlayer, ByPlayer, ByPlayer]:
        verdict = self._play(actions)
        self.agents = [] if self.arena.ended[0] else self.agents
        return {name: self.observe(name) for name in self.possible_agents}, *verdict, self._infos()


class LinkAECEnv(_OneGame, AECEnv[str, Any, Any]):  # type: ignore[misc]
    """In a real-time game, the first player's action is kept unseen until the second has chosen."""

    @synchronized
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards, self._cumulative_rewards = self._by_player(0.0), self._by_player(0.0)
        self.terminations, self.truncations = self._by_player(False), self._by_player(False)
        self.infos, self._chosen = self._infos(), ByPlayer()
        self.agent_selection = self._movers()[0]

    @synchronized
    def step(self, action: Any) -> None:
        if not self.agents:
            raise UsageError(NOT_RESET)
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        chosen = self._chosen | {agent: self._number(action)}
        if chosen.keys() >= set(self._movers()):
            self.rewards, self.terminations, self.truncations = self._play(chosen)
            self.infos, chosen = self._infos(), {}
        else:
            self._clear_rewards()
        self._chosen, self._cumulative_rewards[agent] = chosen, 0.0
        self._accumulate_rewards()
        waiting = (name for name in self._movers() if name not in chosen)
        self.agent_selection = next(waiting, self.agents[agent == self.agents[0]])


def parallel_env(pack: Any = "demo", match: str | None = None, **options: Any) -> LinkParallelEnv:
    """By default, the pack's first match in real time, or else its first."""
    return LinkParallelEnv(*_preferring(pack, match, turn_based=False), **options)


def aec_env(pack: Any = "demo", match: str | None = None, **options: Any) -> LinkAECEnv:
    """By default, the pack's first match of turns, or else its first."""
    return LinkAECEnv(*_preferring(pack, match, turn_based=True), **options)


def _preferring(pack: Any, match: str | None, turn_based: bool) -> tuple[Any, str | None]:
    loaded = load_pack(pack)
    fitting = (name for name, it in loaded.matches.items() if it.is_turn_based == turn_based)
    return loaded, next(fitting, None) if match is None else match
