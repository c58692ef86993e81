"""Several evaluations side by side, on the tasks that all of them played."""

from collections.abc import Sequence
from dataclasses import dataclass

from gbcore.errors import UsageError
from gbcore.support.arguments import listed
from gbcore.support.files import PathLike, as_path
from gbcore.support.public import public

from .episode import finished
from .results import ResultsError, read_results
from .scores import Aggregate, normalised
from .statistics import Summary, by_task


@dataclass(frozen=True)
class Column:
    folder: str
    agent: str
    all: Summary
    normalised: Aggregate | None
    tasks: dict[str, Summary]
    scores: dict[str, float | None]  # normalised, by task


@dataclass(frozen=True)
class Comparison:
    evaluations: list[Column]
    left_out: list[str]  # tasks that some did not play
    cautions: list[str]  # what was not the same for all


@public
def compare(folders: Sequence[PathLike]) -> Comparison:
    """Sets evaluations' folders side by side, on the tasks that all of them played."""
    paths = [as_path(it) for it in listed(folders, "folders")]
    if not paths:
        raise UsageError("There is nothing to compare: give some evaluations' folders.")
    settings, records = zip(*map(read_results, paths), strict=True)
    try:
        played = [by_task(finished(it)) for it in records]
        common = [name for name in played[0] if all(name in it for it in played)]
        if not common:
            raise UsageError("These evaluations have no task in common.")
        # One set of baselines for all, or equal play would not get an equal score.
        baselines = {k: it for each in settings for k, it in each.get("baselines", {}).items()}
        columns = []
        for path, own, tasks in zip(paths, settings, played, strict=True):
            episodes = [it for name in common for it in tasks[name]]
            each = {name: normalised(tasks[name], baselines.get(name)) for name in common}
            scores = {name: it if it is None else float(it.mean()) for name, it in each.items()}
            summaries = {name: Summary.of(tasks[name]) for name in common}
            overall = Summary.of(episodes), Aggregate.of(episodes, baselines)
            columns.append(Column(str(path), own["agent"], *overall, summaries, scores))
        games = dict.fromkeys(name.partition("/")[0] for name in common)
        cautions = [
            f"The {what} of {game} differs."
            for key, what in (("packs", "pack or its version"), ("roms", "ROM"))
            for game in games
            if len({it.get(key, {}).get(game) for it in settings}) > 1
        ]
        cautions += [
            f"{path} has unfinished episodes, which are left out."
            for path, each in zip(paths, records, strict=True)
            if finished(each) != each
        ]
        limits = ({it["tasks"][name].get("max_steps") for it in settings} for name in common)
        cautions += ["The tasks' limits differ."] * any(len(it) > 1 for it in limits)
        names = sorted({name for it in settings for name in it["options"]} - {"obs_type"})
        for name in names:
            values = [it["options"].get(name, "the default") for it in settings]
            if any(it != values[0] for it in values):
                uses = (f"{it} in {path.name}" for it, path in zip(values, paths, strict=True))
                cautions.append(f"The option {name} differs: {', '.join(uses)}.")
    except (KeyError, TypeError, ValueError, AttributeError) as cause:
        raise ResultsError(f"One of these evaluations is damaged ({cause!r}).") from None
    left_out = sorted({name for it in played for name in it} - {*common})
    return Comparison(columns, left_out, cautions)
