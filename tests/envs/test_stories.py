"""What a long story needs of any pack: included files, macros in Python, and chains of states."""

import pickle
from dataclasses import replace

import gymnasium
import pytest

from gbcore import Error
from gbcore.envs import Blocked, load_pack
from gbcore.envs.agents.history import History
from gbcore.envs.authoring.verify import verify
from gbcore.envs.packs.hub import files_to_share
from gbcore.envs.skills.adventure import tap
from gbcore.envs.skills.transcript import Transcript
from tests.support.packs import demo_with

ENDLESS = {"goal": "Play.", "success": False}
CHAIN = """
[states]
at_the_shop = { from = "village", steps = ["go_to shop"] }
back_out = { from = "at_the_shop", steps = ["go_to village"] }
home_again = { from = "back_out", steps = ["go_to home"] }
cheated = { from = "village", steps = ["set coins = 99"] }
"""
STROLL = """
[tasks.stroll]
goal = "Look into the shop, and then go home."
start = "{start}"
subgoals = ["map == 'shop'"]
success = "map == 'home'"
reaches = "{end}"
"""
MACRO = """
from gbcore.envs import Blocked

def shuttle(control, place, times: int = 1):
    home = control.facts["map"]
    for _ in range(times):
        if (yield f"go_to {place}").status != "done":
            raise Blocked("it would not go")
        yield f"go_to {home}"

def extend(pack):
    pack.add_macro(shuttle)
"""


def with_story(folder, story, own=""):
    (folder / "story.toml").write_bytes(story if isinstance(story, bytes) else story.encode())
    return demo_with(folder, f'include = ["story.toml"]\n{own}')


@pytest.mark.parametrize(
    "saved", [str.encode, lambda it: it.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_solution_can_be_the_recipes_in_an_included_file(tmp_path, saved):
    pack = with_story(tmp_path, saved(CHAIN), STROLL.format(start="village", end="home_again"))
    result = verify(pack.tasks["stroll"], pack.cartridge())
    assert (result.problems, result.steps) == ([], 3)
    assert sorted(files_to_share(pack)) == ["game.toml", "story.toml"]


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        ("back_out", "at_the_shop", "at_the_shop does not come from the start, back_out"),
        ("village", "cheated", "the state cheated is not made by playing alone"),
        ("village", "hoem", "there is no state 'hoem'"),
    ],
)
def test_a_solution_must_be_play_that_goes_on_from_the_start(tmp_path, start, end, message):
    with pytest.raises(Error, match=f"tasks.stroll.reaches: {message}"):
        with_story(tmp_path, CHAIN, STROLL.format(start=start, end=end))


@pytest.mark.parametrize(
    ("story", "own", "message"),
    [
        ('[states]\n\nlost = ["go_tu shop"]', "", r"story.toml, line 3, states.lost"),
        (
            CHAIN,
            "[states]\nback_out = []",
            r"story.toml, line 4, states.back_out: this is in .*game",
        ),
        ('title = "Mine"', "", "story.toml, line 1, title: an included file has only these tables"),
        ("[states", "", "story.toml: not valid TOML"),
    ],
)
def test_a_mistake_in_an_included_file_is_placed_there(tmp_path, story, own, message):
    with pytest.raises(Error, match=message):
        with_story(tmp_path, story, own)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ('"gone.toml"', "no file"),
        ('"../x.toml"', "outside"),
        ('"game.toml"', "other than"),
        ("3", "names"),
    ],
)
def test_only_another_file_of_the_pack_can_be_included(tmp_path, name, message):
    with pytest.raises(Error, match=f"include: .*{message}"):
        demo_with(tmp_path, f"include = [{name}]")


def test_a_digest_follows_an_included_file_but_not_its_comments(tmp_path):
    stories = CHAIN, f"# A note.\n{CHAIN}", CHAIN.replace("99", "98")
    first, noted, changed = (with_story(tmp_path, it).digest for it in stories)
    assert first == noted != changed


def test_a_macro_in_python_steers_a_script_and_is_no_action(tmp_path):
    states = '[states]\nback = { from = "village", steps = ["shuttle shop 2", "go_to shop"] }'
    pack = demo_with(tmp_path, f'python = "own.py"\n{states}', **{"own.py": MACRO})
    pack = pickle.loads(pickle.dumps(pack))
    assert pack.read(pack.gameboy(start="back"))["map"] == "shop"
    assert "shuttle" not in pack.skills


def test_an_illegal_call_from_a_macro_is_an_error_with_its_place(tmp_path):
    states = '[states]\nlost = { from = "village", steps = ["shuttle moon"] }'
    pack = demo_with(tmp_path, f'python = "own.py"\n{states}', **{"own.py": MACRO})
    with pytest.raises(
        Error, match=r"states.lost.steps\[0\]: shuttle\(moon\): go_to\(moon\): illegal"
    ):
        pack.gameboy(start="lost")


def heard(*screens):
    transcript = Transcript()
    for screen in screens:
        for end in range(1, len(screen) + 1):
            transcript.hear(screen[:end].rstrip())
        transcript.note_if_new()
        transcript.hear("")
    return transcript.said


def test_a_line_that_scrolls_up_is_said_once():
    assert heard("one\ntwo", "two\nthree", "three\nfour", "five") == ["one two three four", "five"]


def test_a_word_that_ends_one_page_and_begins_the_next_is_said_twice():
    assert heard("it is\nnow Bo", "Bo\nruns") == ["it is now Bo", "Bo runs"]


@pytest.mark.parametrize("count", [None, 2])
@pytest.mark.parametrize(("page", "frames"), [("", 2 + 1200), ("A RIDDLE", 2 + 240)])
def test_a_screen_that_the_engine_does_not_know_hands_control_back(tmp_path, count, page, frames):
    pack = demo_with(tmp_path, '[controls]\nready = "coins < 0"')

    class Puzzled(type(pack.engine)):
        def scene(self, facts):
            return replace(super().scene(facts), waiting=None, page=page)

    @pack.skill()
    def poke(control):
        yield from tap.plays(control, "b")
        raise Blocked("it came to rest")

    pack.engine = Puzzled()
    state = load_pack("demo").gameboy(start="village").snapshot()
    options = {"pack": pack, "task": ENDLESS, "actions": "skills", "start_state": state}
    if count:
        env = gymnasium.make_vec("gbcore/Pack-v0", count, **options)
    else:
        env = gymnasium.make("gbcore/Pack-v0", **options)
    env.reset()
    report = env.step(["poke"] * count if count else "poke")[-1]["skill"]
    status, detail, taken = (
        report[it][1] if count else report[it] for it in ("status", "detail", "frames")
    )
    assert (status, taken) == ("interrupted", frames + 1)  # and one to draw
    assert detail.startswith("an unknown screen")
    assert detail.endswith(page)


def test_shortened_history_keeps_why_something_was_blocked():
    history, line = History(1000), {"by": "agent", "said": [], "where": "", "name": "buy"}
    history.add(line | {"step": 1, "action": "buy(gem)", "status": "blocked", "detail": "too poor"})
    for step in range(2, 60):
        history.add(line | {"step": step, "action": "wait()", "status": "done", "detail": ""})
    assert "Blocked earlier:\nbuy(gem): blocked, too poor\n" in str(history)


def test_a_program_can_assign_what_an_environment_shows():
    env = gymnasium.make("gbcore/demo-v0").unwrapped
    envs = gymnasium.make_vec("gbcore/demo-v0", 1)
    env.gameboy = envs.batch = env.task = mine = object()
    assert env.gameboy is envs.batch is env.task is mine
