"""Web pages, from Jinja templates that keep users' text as text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined


def page(template: Path, **values: Any) -> bytes:
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    filled = environment.from_string(template.read_text(encoding="utf-8")).render(values)
    return filled.encode(errors="replace")
