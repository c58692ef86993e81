"""An evaluation's CSV and its page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gbcore.errors import Error
from gbcore.support.files import write_atomically
from gbcore.support.pages import page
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
    errors = [record for record in records if record["reason"] == ERROR]
    template, by = Path(__file__).with_name("report.html.jinja"), summaries(records)
    return page(template, settings=settings, by=by, games=games, errors=errors, tally=tally)


def write(folder: Path, settings: dict[str, Any], records: Sequence[Record], tally: str) -> None:
    write_atomically(folder / TABLE, _table(records), Error)
    write_atomically(folder / PAGE, _page(settings, records, tally), Error)
