"""Each public function works, or raises `gbcore.Error`, whatever it is given.

Every parameter in turn gets each wrong value, while the rest keep the good ones listed here.
"""

import inspect
import io
import shutil
import sys
import warnings
from functools import cached_property
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from gbcore import Batch, Error, GameBoy, Link, Recorder
from gbcore.compat.pyboy import PyBoy
from gbcore.envs import Control, Skill, agents, authoring, benchmark, load_pack, matches
from gbcore.envs.adapters.single import GameBoyEnv, PackEnv
from gbcore.envs.adapters.vector import GameBoyVectorEnv, PackVectorEnv
from gbcore.envs.agents.turns import Turn
from gbcore.envs.authoring.takes import Take
from gbcore.envs.matches import handyrl
from gbcore.envs.matches.versus import Versus
from gbcore.envs.pictures import GridVideo, HeatMap
from gbcore.envs.skills.control import Stopped
from gbcore.envs.stepping.options import EnvOptions, PackOptions
from gbcore.parsers.ocr import ScreenReader
from tests.support import needs
from tests.support.packs import demo_with
from tests.support.public_names import MODULES, python_names

WRONG = [None, "text", -1.5, [[1], "a"], {1: 2}, np.ones((2, 3)), object(), b"\xff"]
DEMO = load_pack("demo")
MATCH = DEMO.match()
# These are made by gbcore, hold data and no more, or are for the user to write.
PASSIVE = {"Hit", "Hook", "Snapshot", "Memory", "Registers", "Tracker", "Observation", "Reply"}
PASSIVE |= {"Action", "Seats", "Player", "Part", "IntIOWrapper", "ClusterVectorEnv"}
PASSIVE |= {"Engine", "Scene", "Menu", "Map", "Door", "Thing", "Reading", "Facts", "memoized"}
PASSIVE |= {"EpisodeSnapshot", "check_choice", "suggestion", "lacking", "close_extras"}
PASSIVE |= {"DraftTask", "Exploration", "CompiledHook", "TextLine", "WorldMap"}
RECORDS = ("Movie", "Standings", "Entry")  # whose methods are tried, but not their constructors


def wave(control, times: int = 1):
    """Waves."""


class Model:
    description = {"model": "waits"}  # noqa: RUF012

    def __call__(self, observation, feedback):
        return Turn(actions=["wait"])


class Good:
    """Good values by a parameter's name, or by `Owner_name`; and an instance of each class."""

    rom, game, model, games, size, num_envs, steps, minutes = "demo", "demo", "dmg", 2, 2, 2, 64, 1
    frames = index = source = frame = limit = delay = count = x = y = width = height = value = 1
    seconds = identifier = sprite_index = event = target_speed = tokens_in = tokens_out = 1
    action = player = retries = rows = seed = end = seeds = processes = addr = 1
    bank = videos = 0
    name, buttons, input, symbol, why, text = "fresh", "a", "a", "lives", "No.", "1"
    address, context, render_mode, mapping, driver, targets = 0xC000, None, None, None, "human", []
    condition, kind, test, reset, start, state = "true", "u8", "changed", False, None, "home"
    callback, function, tracker, run = (
        staticmethod(id),
        staticmethod(wave),
        dict,
        staticmethod(wave),
    )
    pack, match, task, pace, engine = DEMO, MATCH, "open_bag", DEMO.pace, DEMO.engine
    gamerom, window, agent, players = "demo", "null", "random", ["random"] * 2
    command = sys.executable, "-c", ""
    picture, which, own_actions = np.zeros((8, 8), np.uint8), np.ones(2, bool), [0, 0]
    random, given, tile_identifiers, area = np.random.default_rng(0), {}, [1], [0, 0, 8, 8]
    layers, field, region = [(np.ones((1, 1)), np.ones(1))], {"at": 0xC000}, "logo"
    changes, info, actions = {("title",): "Mine"}, {"actions": [0, 0], "seed": 0}, [0, 0]
    id, base_url, dataset_id = "gbcore/demo-v0", "http://127.0.0.1:1/v1", "mine/set-v0"
    method_name, attr_name, wrapper_class = "action_masks", "render_mode", dict
    Batch_buttons = Batch_which = Batch_hold = Environment_args = None
    Environment_actions, Environment_text, Arena_actions = {0: 0}, MATCH.actions[0], [[0, 0]] * 2
    Run_action, Run_id, Run_agent, Run_start, Pack_value = "wait", None, None, "home", "1"
    aec_env_match = parallel_env_match = Versus_match = None
    find_player_player, select_games, Pack_name, Standings_name = "random", [DEMO], None, "a"
    ScriptedPlayer_name, Pool_players, Entry_task = next(iter(MATCH.bots)), [], DEMO.task(None)
    LanguageAgent_model, Skill_text, Standings_side = Model(), "", 0
    evaluate_options, TrainedAgent_path, sources = {"max_steps": 1}, None, ["nothing.gbm"]
    explore_seconds = 0.01
    train_game = "no such pack"  # so that none begins; its numbers are checked before that

    def __init__(self, folder):
        self._folder, self._count = folder, 0

    @property
    def folder(self):
        self._count += 1
        return self._folder / f"new{self._count}"

    out = path = explore_folder = folder

    gb = gameboy = target = property(lambda self: self.GameBoy)
    taken = property(lambda self: self.GameBoy.snapshot())
    snapshots = property(lambda self: self.Batch.snapshot(0))
    PackEnv_snapshot = property(lambda self: self.PackEnv.snapshot())
    GameBoyEnv_snapshot = property(lambda self: self.GameBoyEnv.snapshot())
    PackVectorEnv_snapshots = property(lambda self: self.PackVectorEnv.snapshot())
    GameBoyVectorEnv_snapshots = property(lambda self: self.GameBoyVectorEnv.snapshot())
    values = 1
    Link_taken = property(lambda self: self.Link.snapshot())
    file_like_object = property(lambda self: io.BytesIO())
    Movie_start = property(lambda self: self.GameBoy.state_bytes())
    inputs = ((0, 2),)
    skill = property(lambda self: self.Skill)
    call = property(lambda self: DEMO.skills["wait"].call(""))
    entries = property(lambda self: benchmark.select([DEMO], ["open_bag"]))
    labelled = property(lambda self: [(self.GameBoy, 30)])
    find_text_labelled = property(lambda self: [(self.GameBoy, "NOVA")])
    take = property(lambda self: Take(self.GameBoy, None))
    Pool_player = matches.RandomPlayer()
    LanguageAgent_run = property(lambda self: self.Run)
    Pack_folder = Workbench_pack = register_pack_path = property(lambda self: self.Workbench.folder)
    pack_file = property(lambda self: self.Pack.document.layers[0].path)
    env = property(lambda self: self.PackEnv)

    GameBoy = cached_property(lambda self: DEMO.gameboy(start="home"))
    Batch = cached_property(lambda self: Batch("demo", 2, 1, linked=True))
    Link = cached_property(lambda self: Link())
    Recorder = property(lambda self: Recorder(self.GameBoy))
    Movie = cached_property(lambda self: self.Recorder.finish())
    Control = cached_property(lambda self: Control(DEMO, self.GameBoy, DEMO.pace))
    Pack = cached_property(lambda self: load_pack("demo"))
    Skill = Skill.of(wave)
    LanguageAgent = agents.LanguageAgent(Model(), max_steps=0)
    Run = cached_property(lambda self: agents.Run(self.folder, game=DEMO, task="open_bag"))
    Search = cached_property(lambda self: authoring.Search(self.GameBoy))
    Workbench = cached_property(lambda self: authoring.Workbench(demo_with(self.folder, "").folder))
    Entry = benchmark.Entry
    Arena = cached_property(lambda self: started(matches.Arena(MATCH, 2)))
    NeuralPlayer = matches.NeuralPlayer(layers)
    Pool = property(lambda self: matches.Pool([self.Pool_player]))
    Standings = matches.Standings(["a", "b"], np.zeros((2, 2, 3), int))
    Environment = cached_property(lambda self: handyrl.Environment())
    PackEnv = cached_property(lambda self: started(PackEnv(pack=DEMO)))
    PackVectorEnv = cached_property(lambda self: started(PackVectorEnv(2, pack=DEMO)))
    GameBoyEnv = cached_property(lambda self: started(GameBoyEnv()))
    GameBoyVectorEnv = cached_property(lambda self: started(GameBoyVectorEnv(num_envs=2)))
    Versus = cached_property(lambda self: Versus(2, None, DEMO))
    PyBoy = property(lambda self: PyBoy("demo", window="null"))
    World = cached_property(lambda self: DEMO.engine.world(self.GameBoy))
    World_area, World_maps = 1, property(lambda self: self.World.maps)
    xs = ys = np.ones(2, int)
    HeatMap = cached_property(lambda self: HeatMap(self.PackEnv))
    GridVideo_envs = cached_property(lambda self: started(GameBoyEnv(render_mode="rgb_array")))
    GridVideo_path = property(lambda self: self.folder.with_suffix(".gif"))
    ScreenReader = cached_property(lambda self: ScreenReader(self.GameBoy))

    @cached_property
    def GridVideo(self):
        video = GridVideo(self.GridVideo_envs)
        video.add()
        return video

    @cached_property
    def BatchVecEnv(self):
        from gbcore.envs.training import BatchVecEnv

        return started(BatchVecEnv(self.id, 2, pack=DEMO))

    @cached_property
    def TrainedAgent(self):
        from gbcore.envs.training import TrainedAgent

        return TrainedAgent(next(Path(__file__).parents[1].glob("samples/*/training")))

    def arguments(self, owner, parameters):
        found = {}
        for it in parameters:
            for name in (f"{owner}_{it.name}", it.name):
                is_wanted = it.default is it.empty or name != it.name or name in ALWAYS
                if is_wanted and name in dir(self):
                    found[it.name] = getattr(self, name)
                    break
        return found


ALWAYS = ("pack", "window", "seeds", "processes", "videos", "games", "base_url", "steps")
OPTIONS = {
    "GameBoyEnv": EnvOptions.names(),
    "PackVectorEnv": [*PackOptions.names(), "threads"],
    "Run": list(agents.settings.RunSettings.model_fields),
}


def started(env):
    env.reset()
    return env


def used(made):
    """A constructor may only store a wrong value, and then it is the first use that fails."""
    if inspect.isgenerator(made):
        list(made)
    elif isinstance(made, GameBoyEnv | GameBoyVectorEnv):
        started(made).step(made.action_space.sample())
    elif isinstance(made, GameBoy | Batch | Link):
        made.run()
    elif isinstance(made, PyBoy):
        made.tick()
    elif isinstance(made, agents.Run):
        made.close()


def functions():
    for part in ("python", "train"):
        try:
            names = [it.partition("(")[0] for it in python_names(part) if "(" in it]
        except (ImportError, Error):
            yield pytest.param(None, id=part)
            continue
        for name in names:
            if not {*name.split(".")[-2:]} & PASSIVE and not name.endswith(RECORDS):
                yield name


def resolve(name, good):
    places = (it.partition(":")[0] for part in MODULES.values() for it in part.split())
    module = max((it for it in places if name.startswith(f"{it}.")), key=len)
    owner, _, method = name.removeprefix(f"{module}.").partition(".")
    found = getattr(import_module(module), owner)
    if not method:
        return owner, lambda: found
    if inspect.ismethod(getattr(found, method)):
        return owner, lambda: getattr(found, method)
    return owner, lambda: getattr(getattr(good, owner), method)


@pytest.mark.parametrize("name", list(functions()))
@pytest.mark.slow
def test_a_wrong_type_gives_an_error_of_ours_and_numpy_is_taken(name, tmp_path, monkeypatch):
    if name is None:
        needs.module("sb3_contrib", "train")
    if ".ocr." in name:
        needs.ocr()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    monkeypatch.setattr("gymnasium.register", lambda *arguments, **keywords: None)
    warnings.simplefilter("ignore")
    good, failures = Good(tmp_path), []
    owner, find = resolve(name, good)
    parameters = list(inspect.signature(find()).parameters.values())
    named = [it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    extra = OPTIONS.get(name.rpartition(".")[2], [])

    def outcome(*more, **changes):
        try:
            used(find()(*more, **good.arguments(owner, named) | changes))
        except (Error, Stopped) as cause:
            return cause
        except Exception as cause:
            is_asked = isinstance(cause, AttributeError) and "text" in changes.values()
            if not (is_asked and owner == "BatchVecEnv"):  # SB3 probes for attributes so
                failures.append(f"{more or ''}{changes}: {cause!r}")
        return None

    for value in WRONG:
        for parameter in (*(it.name for it in named), *extra):
            outcome(**{parameter: value})
        if parameters[:1] and parameters[0].kind is parameters[0].VAR_POSITIONAL:
            outcome(value)
    defaults = {it.name: it.default for it in named} | good.arguments(owner, named)
    numbers = {key: np.int64(it) for key, it in defaults.items() if type(it) is int}
    if numbers and (refusal := outcome(**numbers)) and not outcome():
        failures.append(f"{numbers}: {refusal!r}")
    shutil.rmtree(tmp_path, ignore_errors=True)
    assert not failures, "\n".join(failures)
