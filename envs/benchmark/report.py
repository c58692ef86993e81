"""An evaluation's CSV and its page."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gbcore.errors import Error
from gbcore.support.files import write_atomically
from gbcore.support.pages import page
from gbcore.support.spreadsheets import as_csv

from .episode import ERROR, Record, finished
from .scores import Aggregate, Baselines, normalised
from .statistics import Summary, by_task, grouped, summaries

TABLE, PAGE = "episodes.csv", "report.html"


def _table(records: Sequence[Record]) -> bytes:
    columns = [*dict.fromkeys(name for it in records for name in it if name != "metrics")]
    metrics = sorted({name for record in records for name in record["metrics"]})
    rows = ([*map(it.get, columns), *map(it["metrics"].get, metrics)] for it in records)
    return as_csv([*columns, *(f"metrics.{name}" for name in metrics)], rows)


def _task(records: Sequence[Record], baselines: Baselines) -> dict[str, Any]:
    endings = Counter(map(_ending, records))
    baseline = baselines.get(f"{records[0]['game']}/{records[0]['task']}")
    scores, filmed = normalised(records, baseline), [it for it in records if it["video"]]
    return {
        **records[0],
        "summary": Summary.of(records),
        "score": None if scores is None else scores.mean(),
        "is_warm_up": bool(baseline and not baseline["counted"]),
        "endings": endings.most_common(),
        "episodes": records,
        # A failure says more than a success.
        "shown": min(filmed, key=lambda it: bool(it["success"]), default=None),
    }


def _ending(record: Record) -> str:
    return str(record["gave_up"] or record["reason"]).replace("_", " ")


def _page(settings: dict[str, Any], records: Sequence[Record], tally: str) -> bytes:
    baselines, unfinished = (
        settings.get("baselines", {}),
        [it for it in records if "unfinished" in it],
    )
    records = finished(records)
    games = {
        game: [_task(it, baselines) for it in by_task(played).values()]
        for game, played in grouped(records, lambda it: [it["game"]]).items()
    }
    return page(
        Path(__file__).with_name("report.html.jinja"),
        settings=settings,
        by=summaries(records),
        unfinished=unfinished,
        aggregate=Aggregate.of(records, baselines),
        games=games,
        errors=[record for record in records if record["reason"] == ERROR],
        tally=tally,
        ending=_ending,
    )


def write(folder: Path, settings: dict[str, Any], records: Sequence[Record], tally: str) -> None:
    write_atomically(folder / TABLE, _table(records), Error)
    write_atomically(folder / PAGE, _page(settings, records, tally), Error)
