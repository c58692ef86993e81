"""Import paths of earlier releases, which programs, pickles and Minari data sets still name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Below `gbcore`. A module's place is another module, and a name's is `module:name`. A name that
# left a moved module is listed under that module's new path.
_TABLE = """
arguments support.arguments
cartridges.files support.files
debugger debug.debugger
disassembly debug.disassembly
display media.display
extras support.extras
foreign state.foreign
foreign.bess state.foreign.bess
foreign.portable state.foreign.portable
foreign.pyboy_state state.foreign.pyboy_state
link_state state.link_state
movie media.movie
pacer media.pacer
public support.public
recording media.recording
saves state.saves
snapshot state.snapshot
speaker media.speaker
state_file state.state_file
state_migrations state.migrations
symbol_files cartridges.symbol_files
symbols cartridges.symbols
terminal_picture media.terminal_picture
text support.text
turns support.locks
workers support.workers
envs.actions envs.format.buttons
envs.agents.game envs.agents.playthrough
envs.cluster.episodes envs.benchmark.on_cluster
envs.cluster.parcels envs.cluster.payloads
envs.description envs.tasks.description
envs.episodes envs.stepping.episodes
envs.folders support.folders
envs.gameboy_env envs.adapters.single
envs.handyrl envs.matches.handyrl
envs.handyrl_network envs.matches.handyrl_network
envs.loading support.user_code
envs.matches.arena envs.stepping.arena
envs.matches.chances envs.matches.row_generators
envs.matches.match envs.tasks.match
envs.matches.pettingzoo envs.adapters.pettingzoo
envs.matches.sight envs.stepping.seats
envs.observations envs.tasks.observations
envs.pack_env envs.adapters.single
envs.pack_vector_env envs.adapters.vector
envs.packs.specs envs.format.specs
envs.pokemon envs.engines.pokemon
envs.resets envs.adapters.resets
envs.settings envs.stepping.options
envs.skills.pokemon envs.engines.pokemon_skills
envs.spaces envs.tasks.spaces
envs.spreadsheets support.spreadsheets
envs.tasks.verify envs.authoring.verify
envs.vector_env envs.adapters.vector
envs.viewer media.viewer
hardware.fingerprint vm.screen
hardware.tile_grid vm.screen

apps.window.game.Game apps.window.game:LoadedGame
cartridges.battery.SECTOR cartridges.save_layout:SECTOR
cartridges.library.Game cartridges.library:FreeGame
cartridges.rom_file.ZIP_ERRORS cartridges.archives:ZIP_ERRORS
cartridges.rom_file.ZIP_MEMBER_LIMIT cartridges.archives:ZIP_MEMBER_LIMIT
envs.agents.playthrough.FREE_PLAY envs.tasks.task:FREE_PLAY
envs.agents.playthrough.Game envs.agents.playthrough:Playthrough
envs.agents.settings.Settings envs.agents.settings:RunSettings
envs.benchmark.episode.Player envs.benchmark.episode:Evaluator
envs.benchmark.episode.VIDEO_FRAMES_APART media.gifs:VIDEO_FRAMES_APART
envs.benchmark.episode.VIDEO_PICTURES media.gifs:VIDEO_PICTURES
envs.engines.pokemon.WAITS parsers.pokemon.signs:WAITS
envs.format.buttons.Dice envs.stepping.rng:EpisodeRng
envs.format.buttons.Stickiness envs.stepping.rng:Stickiness
envs.stepping.episodes.PackSettings envs.stepping.options:PackOptions
envs.stepping.episodes.button_index envs.format.buttons:button_index
envs.stepping.episodes.info_of envs.stepping.infos:info_of
envs.stepping.options.Settings envs.stepping.options:EnvOptions
envs.stepping.options.load_start envs.stepping.rom_episodes:start_snapshot
envs.stepping.options.row_of envs.stepping.infos:row_of
envs.stepping.options.start_snapshot envs.stepping.rom_episodes:start_snapshot
envs.stepping.seats.Sight envs.stepping.seats:MatchReading
envs.tasks.task.Pace envs.format.buttons:Pace
envs.training.settings.Settings envs.training.settings:TrainSettings
jit.cache.UNUSED_CACHE_SECONDS jit.folders:UNUSED_CACHE_SECONDS
jit.decorators.apart jit.decorators:noinline
jit.apart jit.decorators:noinline
parsers.pokemon.game.Extent parsers.pokemon.signs:Extent
parsers.pokemon.game.PLAIN_MODES parsers.pokemon.signs:PLAIN_MODES
"""
_PLACES = [f"gbcore.{place}" for place in _TABLE.split()]
MOVED = dict(zip(_PLACES[::2], _PLACES[1::2], strict=True))
_LEFT = {old.rpartition(".")[0] for old in MOVED}  # the modules that something has moved out of


def find(module: str, name: str) -> Any:
    """For a module's `__getattr__`."""
    if (new := MOVED.get(f"{module}.{name}")) is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return resolve_name(new) if ":" in new else import_module(new)


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).setdefault("__getattr__", lambda name: find(module.__name__, name))


class Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if ":" not in MOVED.get(fullname, ":"):
            return ModuleSpec(fullname, _Alias())
        spec = PathFinder.find_spec(fullname, path) if fullname in _LEFT else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _WithOldNames(fullname, spec.loader.path)
        return spec
