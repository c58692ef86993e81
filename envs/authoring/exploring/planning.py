"""From a survey to fields and chosen tasks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

from ...packs.pack import Pack
from .. import editing
from ..workbench import Workbench
from .evidence import Evidence
from .milestones import Findings, Milestone, beginning
from .proposals import Proposals, propose, unused
from .scoring import scores, survival
from .selection import Chosen, Selection, Unfit
from .speech import Speech
from .spots import spots
from .survey import Survey
from .travel import journeys, rooms
from .trials import Trials

_BUILT_IN = {"frame", "steps", "tiles", "objects", "action", "true", "false"}


@dataclass
class Plan:
    fields: dict[str, str] = field(default_factory=dict)  # each one's evidence
    chosen: list[Chosen] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def _in_turn(kinds: list[Iterator[Milestone]], most: int) -> list[Milestone]:
    """So that no kind crowds the others out."""
    ranks = zip_longest(*(islice(kind, most) for kind in kinds))
    return [it for rank in ranks for it in rank if it]


def _choose(selection: Selection, milestones: list[Milestone], most: int) -> Iterator[str]:
    """Yields why each that is left out is."""
    for it in milestones:
        # Any room has a far side, so journeys would fill a pack if they were let.
        journeys_so_far = sum(old.milestone.name.startswith("go_") for old in selection.chosen)
        is_wanted = not it.name.startswith("go_") or journeys_so_far < max(most // 4, 3)
        if is_wanted and len(selection.chosen) < most:
            try:
                selection.consider(it)
            except Unfit as reason:
                yield f"{it.name}: {reason}."


def _changes(bench: Workbench, proposals: Proposals, speech: Speech) -> editing.Changes:
    changes: dict[tuple[str, ...], Any] = {}
    if speech.field in proposals.fields:
        changes |= editing.new_charmap(bench.pack, speech.charmap_name, speech.charmap)
    changes |= {("fields", name): keys for name, keys in proposals.fields.items()}
    for name, keys in proposals.regions.items():
        changes |= {("regions", name, key): value for key, value in keys.items()}
    return changes


def plan(bench: Workbench, survey: Survey, most: int) -> Plan:
    """Writes the fields into the pack. The tasks are only chosen."""
    evidence, parser = Evidence(survey), bench.pack.parser
    proposals = propose(evidence, {*parser.names, *parser.charmaps, *_BUILT_IN})
    speech = Speech(found := Findings(evidence, proposals))
    kinds = [rooms(found), scores(found), speech.milestones(), survival(found), journeys(found)]
    kinds.append(spots(found))
    milestones = [*beginning(found), *_in_turn(kinds, 2 * most)]

    pack = Pack.draft(
        bench.folder, editing.edited(bench.folder, _changes(bench, proposals, speech))
    )
    selection = Selection(pack, Trials(pack, bench.gameboy(), survey.crew))
    left_out = list(dict.fromkeys(_choose(selection, milestones, most)))
    names = list(pack.tasks)
    for it in selection.chosen:
        it.milestone.name = unused(it.milestone.name, names)
        names.append(it.milestone.name)

    # These have no grounds but the tasks that they were made for.
    used = {it.milestone.success.rpartition(" ")[2] for it in selection.chosen}
    for name in {proposals.begun, speech.field} - used:
        proposals.fields.pop(str(name), None)
        proposals.fields.pop(f"{name}_byte", None)
    proposals.regions = {name: it for name, it in proposals.regions.items() if name in used}
    bench.edit(_changes(bench, proposals, speech))
    grounds = {name: it["about"] for name, it in proposals.fields.items() if "about" in it}
    return Plan(grounds, selection.chosen, left_out)
