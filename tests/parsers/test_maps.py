from dataclasses import replace

from gbcore.parsers.maps import PERSON, Door, Map, Thing
from gbcore.parsers.pushing import pushes
from gbcore.parsers.terrain import BOULDER, FIXTURE, TREE, WATER, WATERFALL, WHIRLPOOL, legend

CLERK = Thing("clerk", PERSON, (4, 0))
LEVEL = Map(
    "test",
    ['.""..', "....=", "#v#..", ".....", "~~~.."],
    [CLERK, Thing("guard", PERSON, (3, 2))],
    [Door("cellar", (1, 3))],
    barriers={((3, 3), (3, 4))},
    jumps={((1, 1), "down"): (1, 3)},
)


def test_a_path_goes_round_grass_when_that_is_not_much_longer():
    assert LEVEL.path((0, 0), {(3, 0)}) == ("down", "right", "right", "right", "up")


def test_a_ledge_is_jumped_one_way():
    assert (LEVEL.step((1, 1), "down"), LEVEL.step((1, 3), "up")) == ((1, 3), None)


def test_people_water_and_barriers_block():
    steps = [((3, 1), "down"), ((2, 3), "down"), ((3, 3), "down")]
    assert [LEVEL.step(*each) for each in steps] == [None] * 3


def test_a_path_may_end_in_a_door_but_not_go_through_one():
    assert LEVEL.path((1, 1), {(1, 3)}) == ("down",)
    assert LEVEL.path((1, 1), {(0, 3)}) is None


def test_someone_can_be_spoken_to_across_a_counter():
    assert LEVEL.spots(CLERK) == {(3, 0): "right", (4, 2): "up"}


def test_a_drawing_marks_the_player_people_and_doors():
    assert LEVEL.drawing((2, 3), radius=(1, 1)) == ["v#P", "D@.", "~~."]


def test_only_spots_that_can_be_reached_are_in_reach():
    assert LEVEL.spots_in_reach(CLERK, (0, 0)) == {(3, 0): "right"}


def walked(level, start, goal):
    """The tiles at which the player comes to rest."""
    tiles = [start]
    for direction in level.path(start, {goal}):
        tiles.append(level.way(tiles[-1], direction))
    return tiles[1:]


def test_a_slide_on_ice_ends_at_a_wall_at_firm_ground_or_before_a_thing():
    rink = Map("rink", [".***#", "#***.", "#****"], [Thing("stone", BOULDER, (3, 2))])
    assert rink.step((0, 0), "right") == (3, 0)
    assert rink.step((1, 1), "right") == (4, 1)
    assert walked(rink, (0, 0), (4, 1)) == [(3, 0), (3, 1), (4, 1)]
    assert rink.path((0, 0), {(2, 1)}) is None  # nothing stops anyone there


def test_a_path_allows_for_where_a_spinner_or_a_pad_leads():
    level = Map("maze", [".r..", "&##.", "##&."], carries={(1, 0): (3, 0), (0, 1): (2, 2)})
    assert walked(level, (0, 0), (2, 0)) == [(3, 0), (2, 0)]
    assert walked(level, (0, 0), (3, 2)) == [(2, 2), (3, 2)]


def test_a_remedy_is_used_only_where_there_is_no_other_way():
    rows, cut = [".T.", ".#.", "..."], {TREE: "cut"}
    assert len(Map("round", rows, remedies=cut).path((0, 0), {(2, 0)})) == 6
    through = Map("through", rows[:2], remedies=cut)
    assert through.path((0, 0), {(2, 0)}) == ("right", "right")
    assert (through.step((0, 0), "right"), through.remedy((0, 0), "right")) == (None, "cut")


def test_someone_afloat_needs_no_remedy_for_water_or_for_going_down_a_waterfall():
    river = Map("river", [".", "~", "|", "|", "~", "%", "~"])
    assert walked(river, (0, 1), (0, 4)) == [(0, 4)]
    assert river.step((0, 1), "up") == (0, 0)
    assert [river.path(start, {goal}) for start, goal in (((0, 4), (0, 1)), ((0, 0), (0, 1)))] == [
        None,
        None,
    ]
    skilled = replace(river, remedies={WATERFALL: "climb", WHIRLPOOL: "calm"})
    assert walked(skilled, (0, 6), (0, 0)) == [(0, 5), (0, 4), (0, 1), (0, 0)]


def test_hindrances_are_those_that_would_open_a_way():
    assert Map("either", [".T.", ".~.", "G##"]).hindrances((0, 0), {(2, 0)}) == [TREE, WATER]
    assert Map("both", [".T.~."]).hindrances((0, 0), {(4, 0)}) == [TREE, WATER]
    assert Map("one", [".T.~."], remedies={TREE: "cut"}).hindrances((0, 0), {(4, 0)}) == [WATER]
    assert Map("wall", [".T.#."]).hindrances((0, 0), {(4, 0)}) == []


def test_nothing_is_seen_of_a_dark_map():
    seen = replace(LEVEL, is_dark=True).as_seen()
    assert (seen.drawing((2, 3), (1, 1)), seen.things, seen.doors) == (
        ["???", "?@?", "???"],
        (),
        (),
    )
    assert legend(["?@"]).endswith("ledge, ? too dark to see")


def test_a_thing_with_a_front_is_used_from_there_alone():
    level = Map("room", ["...", ".#.", "..."], fronts={(1, 1): "up"})
    assert level.spots(Thing("PC", FIXTURE, (1, 1))) == {(1, 2): "up"}


def test_a_boulder_is_pushed_round_a_corner_but_never_out_of_one():
    boulder = Thing("boulder", BOULDER, (1, 1))
    room = Map("room", ["....", "....", "#.o#"], [boulder], [Door("hole", (2, 2))])
    assert pushes(room, (0, 0), boulder, (2, 2)) == [((0, 1), "right"), ((2, 0), "down")]
    assert pushes(replace(room, stairs={(2, 1)}), (0, 0), boulder, (2, 2)) is None
    cornered = boulder._replace(tile=(3, 0))
    assert pushes(replace(room, things=[cornered]), (0, 0), cornered, (2, 0)) is None
