"""An evaluation's CSV and its page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from gbcore.errors import Error
from gbcore.support.files import write_atomically
from gbcore.support.spreadsheets import as_csv

from .episode import ERROR, Record
from .statistics import Summary, grouped, summaries

TABLE, PAGE = "episodes.csv", "report.html"


def _table(records: Sequence[Record]) -> bytes:
    columns = [name for name in records[0] if name != "metrics"]
    metrics = sorted({name for record in records for name in record["metrics"]})
    rows = ([*map(it.get, columns), *map(it["metrics"].get, metrics)] for it in records)
    return as_csv([*columns, *(f"metrics.{name}" for name in metrics)], rows)


def _task(records: Sequence[Record]) -> dict[str, Any]:
    endings = Counter((it["gave_up"] or it["reason"]).replace("_", " ") for it in records)
    return {
        **records[0],
        "summary": Summary.of(records),
        "endings": endings.most_common(),
        "videos": [record for record in records if record["video"]],
    }


def _page(settings: dict[str, Any], records: Sequence[Record], tally: str) -> bytes:
    games = {
        game: [_task(task) for task in grouped(played, lambda it: [it["task"]]).values()]
        for game, played in grouped(records, lambda it: [it["game"]]).items()
    }
    source = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    errors = [record for record in records if record["reason"] == ERROR]
    page = template.render(
        settings=settings, by=summaries(records), games=games, errors=errors, tally=tally
    )
    return page.encode(errors="replace")


def write(folder: Path, settings: dict[str, Any], records: Sequence[Record], tally: str) -> None:
    write_atomically(folder / TABLE, _table(records), Error)
    write_atomically(folder / PAGE, _page(settings, records, tally), Error)
