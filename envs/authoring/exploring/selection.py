"""Turns milestones into tasks, leaving out those that are idle, luck or near-copies."""

from dataclasses import dataclass
from math import ceil

from gbcore.state.snapshot import Snapshot

from ...packs.pack import Pack
from .crew import D_PAD, START, masks_of
from .milestones import Demand, Milestone
from .trials import RANDOM_RUNS, Ending, Trials

LEEWAY, SCORING_LEEWAY = 3, 1.5  # a task allows so many times its solution's steps
FEWEST_STEPS = 100  # and at least so many
SHORTEST_WALK, SHORTEST_JOURNEY = 3, 12  # steps
HOLDING = 120  # steps for which one direction is tried
CLOSE = 0.2  # of a solution. A goal that is met within that of its end is nearly the same goal


@dataclass
class Chosen:
    milestone: Milestone
    start: Snapshot
    ending: Ending
    solution: bytes
    masks: list[int]
    max_steps: int = 0
    by_chance: int = 0


class Unfit(Exception):
    """Says why a milestone makes no task."""


def _without(buttons: bytes, mask: int) -> bytes:
    return bytes(it & ~mask for it in buttons)


class Selection:
    def __init__(self, pack: Pack, trials: Trials) -> None:
        self._pack, self._trials = pack, trials
        self.chosen: list[Chosen] = []

    def _comes_with(self, it: Chosen, other: Ending) -> bool:
        """Whether the other goal is met on the way, with little or only reading left to do."""
        trials = self._trials
        if trials.holds(it.start, other.success):
            return False
        if not (met := trials.solved_by(it.start, it.solution, other)):
            return False
        reading_on = met + _without(it.solution[len(met) :], D_PAD)
        return len(met) >= (1 - CLOSE) * len(it.solution) - 2 or (
            Demand.MOVING in it.milestone.demands
            and bool(trials.solved_by(it.start, reading_on, it.ending))
        )

    def _check_is_new(self, new: Chosen) -> None:
        for old in self.chosen:
            are_goals = not {"menu", "survival"} & {new.milestone.category, old.milestone.category}
            if are_goals and (
                self._comes_with(new, old.ending) or self._comes_with(old, new.ending)
            ):
                raise Unfit(f"it is nearly the same as {old.milestone.name}")

    def _lasting(self, it: Milestone, start: Snapshot, ending: Ending) -> bytes:
        solution = _without(it.leg.buttons, START)  # a paused game would last for ever
        losing = Ending(ending.failure, self._pack.parser.condition("false"))
        if self._trials.solved_by(start, solution, losing):
            raise Unfit("its buttons do not last")
        if not self._trials.solved_by(start, bytes(len(solution) * 2 // 3), losing):
            raise Unfit("doing nothing lasts nearly as long")
        return solution

    def _solution(self, it: Milestone, start: Snapshot, ending: Ending) -> bytes:
        trials = self._trials
        if trials.holds(start, ending.success):
            raise Unfit("it holds at the start")
        if not (solution := trials.solved_by(start, it.leg.buttons, ending)):
            raise Unfit("its buttons do not meet its condition")
        for heading in map(self._pack.parser.compile, it.headings):
            if trials.by_heading(start, heading, HOLDING, ending):
                raise Unfit("heading straight for it does it")
        if Demand.MOVING in it.demands and (held := trials.by_holding(start, HOLDING, ending)):
            if Demand.STEERING in it.demands:
                raise Unfit("holding one direction does it")
            solution = min(solution, held, key=len)
        if it.category != "menu":
            solution = trials.solved_by(start, _without(solution, START), ending) or solution
        solution = trials.shortened(start, solution, ending)
        if Demand.MOVING in it.demands:
            is_short = len(solution) < (
                SHORTEST_JOURNEY if Demand.STEERING in it.demands else SHORTEST_WALK
            )
            if is_short or trials.solved_by(start, _without(solution, D_PAD), ending):
                raise Unfit("it needs hardly a move")
        if START in solution and it.category != "menu":
            raise Unfit("it goes through a menu")
        return solution

    def consider(self, it: Milestone) -> None:
        """Of those in one group, only the first that is fit is chosen."""
        if it.group and any(it.group == old.milestone.group for old in self.chosen):
            return
        condition, trials, start = self._pack.parser.condition, self._trials, it.leg.start.snapshot
        failure = " or ".join(it.give_up.values()) or "false"
        ending, is_lasting = (
            Ending(condition(it.success), condition(failure)),
            Demand.LASTING in it.demands,
        )
        solution = (self._lasting if is_lasting else self._solution)(it, start, ending)
        masks = list(dict.fromkeys([*masks_of(self._pack), *{START} & {*solution}]))
        self._check_is_new(new := Chosen(it, start, ending, solution, masks))
        leeway = 1 if is_lasting else SCORING_LEEWAY if it.category == "score" else LEEWAY
        new.max_steps = ceil(max(leeway * len(solution) + 1, FEWEST_STEPS) / 50) * 50
        if not is_lasting and trials.solved_by(start, bytes(new.max_steps), ending):
            raise Unfit("doing nothing does it")
        new.by_chance = trials.by_chance(start, masks, new.max_steps, ending)
        if Demand.SKILL in it.demands and new.by_chance >= RANDOM_RUNS - 1:
            raise Unfit("random play nearly always does it")
        self.chosen.append(new)
