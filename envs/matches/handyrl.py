"""A match as an environment for HandyRL: `env: gbcore.envs.matches.handyrl`. See docs/link.md."""

from __future__ import annotations

import random
from typing import Any

import numpy as np

from gbcore.errors import check_choice
from gbcore.support.arguments import flag, options_in
from gbcore.support.locks import Lock, synchronized
from gbcore.support.public import public

from ..packs.pack import load_pack
from ..stepping.arena import Arena
from ..tasks.description import field_lines
from .players import actions_of, find_player


@public
class Environment:
    """`env_args` may hold `game`, `match`, `rom` and `hidden`, the network's layer sizes."""

    def __init__(self, args: dict[str, Any] | None = None) -> None:
        args, self._lock = options_in(args, "args"), Lock()
        self._match = load_pack(args.get("game", "demo")).match(args.get("match"))
        self._arena = Arena(self._match, rom=args.get("rom"), obs_type="features")
        self._hidden = args.get("hidden", (256, 256))
        self._chosen: dict[int, int] = {}
        self.reset()

    def reset(self, args: dict[str, Any] | None = None) -> None:
        """Begins a game, with `args["seed"]` if that is given."""
        self.update({"seed": (args or {}).get("seed", random.getrandbits(32))}, reset=True)

    def players(self) -> list[int]:
        """The two sides' numbers."""
        return [0, 1]

    def turns(self) -> list[int]:
        """The players who are to move."""
        return np.flatnonzero(self._arena.to_move[0]).tolist()

    def turn(self) -> int:
        """Of those to move, the first who has yet to play."""
        return next((player for player in self.turns() if player not in self._chosen), 0)

    def observers(self) -> list[int]:
        """Those who watch without moving, which is nobody."""
        return []

    def legal_actions(self, player: int | None = None) -> list[int]:
        """The numbers of a player's legal actions."""
        return np.flatnonzero(self._arena.legal[0, self._side(player)]).tolist()

    def observation(self, player: int | None = None) -> Any:
        """A player's feature vector."""
        return self._arena.observe(self._side(player))

    def _side(self, player: int | None) -> int:
        return self.turn() if player is None else player

    @synchronized
    def play(self, action: int, player: int | None = None) -> None:
        """In a real-time game, nothing happens until both have played."""
        self._chosen[self._side(player)] = int(action)
        if self._chosen.keys() >= set(self.turns()):
            actions, self._chosen = [self._chosen.get(side, 0) for side in self.players()], {}
            self.update({"actions": actions}, reset=False)

    @synchronized
    def step(self, actions: dict[int, int | None]) -> None:
        """Plays the actions of all who are to move."""
        for player in self.turns():
            if (action := actions.get(player)) is not None:
                self.play(action, player)

    def terminal(self) -> bool:
        """Whether the game has ended."""
        return bool(self._arena.ended[0])

    def reward(self) -> dict[int, float]:
        """The pack's shaping alone, since HandyRL learns from `outcome` apart."""
        return dict(enumerate(self._shaping)) if self._match.spec.reward else {}

    def outcome(self) -> dict[int, int]:
        """For each player, 1, 0 or -1."""
        return dict(enumerate(self._arena.outcomes[0].tolist()))

    def action2str(self, action: int, player: int | None = None) -> str:
        """An action's name."""
        return self._match.actions[action]

    def str2action(self, text: str, player: int | None = None) -> int:
        """An action's number."""
        check_choice("action", text, self._match.actions)
        return self._match.actions.index(text)

    def diff_info(self, player: int | None = None) -> dict[str, Any]:
        """Runs repeat, so the seed and the actions keep a remote copy exact."""
        return self._news

    @synchronized
    def update(self, info: dict[str, Any], reset: bool) -> None:
        """Follows a game that is played elsewhere, from its `diff_info`."""
        arena, self._news = self._arena, info
        self._chosen = {}
        if flag(reset, "reset"):
            arena.rng.seed(0, info["seed"])
            arena.reset()
            self._shaping = [0.0, 0.0]
        else:
            self._shaping = (arena.step([info["actions"]])[0] - arena.outcomes[0]).tolist()

    def rule_based_action(self, player: int, key: str | None = None) -> int:
        """For the opponents `rulebase` and `rulebase-BOT`."""
        bot = find_player(key or next(iter(self._match.bots), "random"), self._match)
        chance = np.random.default_rng(random.getrandbits(32))
        return int(actions_of(bot, self._arena.seats(np.arange(2) == player, chance))[0])

    def net(self) -> Any:
        """A new PyTorch network of policy and value for this match."""
        from .handyrl_network import PolicyAndValue

        return PolicyAndValue(len(self.observation(0)), self._hidden, len(self._match.actions))

    def __str__(self) -> str:
        lines = field_lines(self._arena.sight.reading.of(0))
        return "\n".join(f"{name}: {words}" for name, words in lines)
