"""Lets several commands share a group of options, declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any

import typer


def option(panel: str, help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, **more)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each dataclass's fields in place of the parameter that takes it."""
    own = inspect.signature(command, eval_str=True).parameters.values()
    groups: dict[str, Any] = {it.name: it.annotation for it in own if is_dataclass(it.annotation)}
    flat = [it for it in own if it.name not in groups]
    for group in groups.values():
        flat += inspect.signature(group, eval_str=True).parameters.values()

    @wraps(command)
    def gather(**given: Any) -> None:
        gathered = {
            name: group(**{it.name: given.pop(it.name) for it in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    flat = [it.replace(kind=it.KEYWORD_ONLY) for it in flat]
    gather.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gather.__annotations__ = {it.name: it.annotation for it in flat}
    return gather
