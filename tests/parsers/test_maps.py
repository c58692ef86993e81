from gbcore.parsers.maps import PERSON, Door, Map, Thing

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
