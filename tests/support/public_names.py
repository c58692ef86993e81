"""All that programs may rely on: `python -m tests.support.public_names > tests/promises/names.txt`."""

import inspect
from enum import Enum
from importlib import import_module
from tempfile import TemporaryDirectory

import gymnasium
import typer

from gbcore.apps.cli import app
from gbcore.envs.agents import Run
from gbcore.envs.agents.settings import RunSettings
from gbcore.envs.format.specs import PackSpec
from gbcore.envs.packs.catalog import BUILT_IN
from gbcore.envs.packs.pack import load_pack
from gbcore.envs.stepping.options import EnvOptions, PackOptions

MODULES = {
    "python": "gbcore gbcore.errors gbcore.memory:Memory gbcore.registers:Registers gbcore.envs "
    "gbcore.envs.agents gbcore.envs.authoring gbcore.envs.benchmark gbcore.envs.matches "
    "gbcore.envs.handyrl gbcore.envs.datasets:export gbcore.envs.pack_env:PackEnv "
    "gbcore.envs.pack_vector_env:PackVectorEnv gbcore.envs.gameboy_env:GameBoyEnv "
    "gbcore.envs.vector_env:GameBoyVectorEnv gbcore.envs.matches.versus:Versus "
    "gbcore.envs.pictures "
    "gbcore.parsers.scenes gbcore.parsers.maps:Map gbcore.parsers.maps:Door "
    "gbcore.parsers.maps:Thing gbcore.parsers.reading:Reading gbcore.parsers.reading:Facts "
    "gbcore.parsers.memo:memoized gbcore.parsers.world gbcore.parsers.ocr "
    "gbcore.compat.pyboy gbcore.compat.pyboy.utils",
    "train": "gbcore.envs.training",
    "ray": "gbcore.envs.cluster",
}
# Other modules of ours call these, and users have no need to.
PLUMBING = {
    "arrays",
    "check_fits",
    "contents",
    "jump",
    "at",
    "depends_on",
    "evaluate",
    "goes_by_scene",
    "play_and_resume",
    "subscribe",
    "timing",
    "routes",
    "using",
}


def _is_ours(value):
    return getattr(value, "__module__", "").startswith("gbcore")


def _signature(function):
    found = inspect.signature(function)
    plain = [
        it.replace(annotation=it.empty, default=it.default if it.default is it.empty else ...)
        for it in found.parameters.values()
        if it.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=")


def _described(name, value):
    if inspect.isclass(value) and issubclass(value, BaseException):
        yield f"{name}: {' '.join(it.__name__ for it in value.__bases__)}"
    elif inspect.isclass(value) and issubclass(value, Enum):
        yield f"{name}: {' '.join(value.__members__)}"
    elif inspect.isclass(value):
        yield f"{name}{_signature(value)}"
        members = {
            k: v for base in value.__mro__[::-1] if _is_ours(base) for k, v in vars(base).items()
        }
        for member, it in sorted(members.items()):
            if not member.startswith(("_", "model_")) and member not in PLUMBING:
                is_method = inspect.isfunction(it) or isinstance(it, classmethod)
                yield f"{name}.{member}{_signature(getattr(value, member)) if is_method else ''}"
    else:
        yield f"{name}{_signature(value) if inspect.isfunction(value) else ''}"


def python_names(part):
    for place in MODULES[part].split():
        path, _, only = place.partition(":")
        module = import_module(path)
        own = [
            k
            for k, v in vars(module).items()
            if getattr(v, "__module__", None) == module.__name__ and k[0] != "_"
        ]
        for name in [only] if only else sorted(getattr(module, "__all__", own)):
            yield from _described(f"{path}.{name}", getattr(module, name))


def commands(command=None, name="gbcore"):
    command = command or typer.main.get_command(app)
    yield " ".join(
        [name, *(flag for it in command.params for flag in (*it.opts, *it.secondary_opts))]
    )
    for word, each in sorted(getattr(command, "commands", {}).items()):
        yield from commands(each, f"{name} {word}")


def environments():
    ours = sorted(it.parent.name for it in BUILT_IN.glob("*/game.toml"))
    for name in (*ours, "GameBoy", "Pack", "Versus"):
        pack = name in ours and load_pack(name)
        yield " ".join(
            [
                gymnasium.spec(f"gbcore/{name}-v0").id,
                *([*pack.tasks, *pack.matches] if pack else ()),
            ]
        )
    for name in ours:
        added = (it for it in load_pack(name, 1).tasks.values() if it.version)
        yield " ".join([gymnasium.spec(f"gbcore/{name}-v1").id, *(it.name for it in added)])
    for what, settings in (("any ROM", EnvOptions), ("a pack", PackOptions)):
        yield f"options of {what}: {' '.join(settings.names())}"
    yield f"settings of a run: {' '.join(RunSettings.model_fields)}"
    schema = PackSpec.model_json_schema()
    for name, table in {"PackSpec": schema, **schema["$defs"]}.items():
        yield f"keys of {name}: {' '.join(table['properties'])}"


def routes():
    from gbcore.apps.server.guard import Access
    from gbcore.apps.server.http import http_app

    with TemporaryDirectory() as folder, Run(folder, scored=False) as run:
        described = http_app(run, Access()).openapi()
        yield f"actions: {' '.join(run.actions.skills)}"
    for path, methods in described["paths"].items():
        yield f"{' '.join(methods).upper()} {path}"
    for name, schema in described["components"]["schemas"].items():
        if "Validation" not in name:
            yield f"{name}: {' '.join(schema.get('properties', ()))}"


def names_in(part):
    others = {"commands": commands, "environments": environments, "agents": routes}
    return list(others[part]() if part in others else python_names(part))


PARTS = ("python", "commands", "environments", "agents", "train", "ray")

if __name__ == "__main__":
    print("\n\n".join("\n".join([f"[{part}]", *names_in(part)]) for part in PARTS))
