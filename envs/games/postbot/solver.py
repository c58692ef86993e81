"""Types in programs that work, and deals ones that do not."""

from gbcore.envs import Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.errors import PackError

PROGRAM = 0xC0A5
LETTERS = ".FLRT12"  # nothing, forward, left, right, transmit, and the two functions
RECEIVER = 17  # lower tiles are floor, and higher ones block the robot and its letters
# Some for each level, found by simulated annealing: the main program, and then the functions.
WORKING = [
    ["FRT", "2 . FRT"],
    ["FRFTLT", "FRTFLT", "1FTLT FR"],
    ["FL1 T2 RFFF1", "2 FLTRF 1RTF2", "22F2 TLLF FL1T", "11R2 FTFFR 12"],
    ["1 F221 LTL", "1 F221 RTR", "1 22F1 LTL", "2 LTL 11F2"],
    ["L112 FTFFR 1FF2", "1 2FFL1 LTLFT", "1 F2LT1 FFRTL", "2TL12T FFF 1RTRR"],
    ["L2 RFFLT 11RT2", "L2 TRFFL 1TR12", "1 T2R21 FFLTR", "1 R22T1 TLFFR"],
    ["22R1L22RT FFFF 11R1R", "11R2L11RT 22R2R FFFF", "11L2L11LT 22R22 FFFF"],
    ["R1 F2F1 FLTRR", "1 R2R1 FFFLT", "2 FLTR2 RFF1", "L2 TLLFF 1FL2"],
]


def _programs(control: Control) -> list[list[int]]:
    programs = []
    for text in WORKING[control.facts["level"] - 1]:
        parts = zip([*text.split(), "", ""], (10, 5, 5), strict=False)
        programs.append([LETTERS.index(it) for part, size in parts for it in part.ljust(size, ".")])
    return programs


def _works(control: Control, program: list[int]) -> bool:
    """Each function remembers one place to return to, so one that calls itself never returns."""
    facts = control.facts
    board = {(x, y): facts["tiles_behind"][40 * y + 2 * x] for x in range(10) for y in range(9)}
    x, y, facing, at = facts["x"], facts["y"], facts["heading"], 0
    after = {9: 20, 14: 20, 19: 20}
    for _ in range(1000):
        if at == 20 or RECEIVER not in board.values():
            break
        letter, at = LETTERS[program[at]], after.get(at, at + 1)
        across, down = [(0, -1), (1, 0), (0, 1), (-1, 0)][facing]
        ahead = x + across, y + down
        if letter == "F" and board.get(ahead, RECEIVER) < RECEIVER:
            x, y = ahead
        elif letter in "LR":
            facing = (facing + (1 if letter == "R" else -1)) % 4
        elif letter == "T":
            while board.get(ahead, RECEIVER) < RECEIVER:
                ahead = ahead[0] + across, ahead[1] + down
            board[ahead] = RECEIVER + 1
        elif letter in "12":
            first = 10 if letter == "1" else 15
            after[first + 4], at = at, first
    return RECEIVER not in board.values()


def deal(control: Control, fault: str) -> Steps[None]:
    """Writes a program that fails: `junk`, or a good one with a `bug`, `gaps` or a junk `main`."""
    draws = control.draws
    program = draws.choice(_programs(control))
    used = [at for at, it in enumerate(program) if it]
    if fault == "junk":
        program = [draws.randint(1, 4) if at < 10 else 0 for at in range(20)]
    elif fault == "main":
        program[:10] = [draws.randint(1, 4) for _ in range(10)]
    elif fault == "bug":
        program[draws.choice(used)] = draws.randint(1, 6)
    else:
        for at in draws.sample(used, 3):
            program[at] = 0
    if _works(control, program):
        raise PackError("this program works")
    control.gameboy.memory[PROGRAM : PROGRAM + 20] = program
    yield "wait 1"


def solve(control: Control, kept_from: int = 20) -> Steps[None]:
    """Edits the program into the working one that overwrites least, and keeps its end."""
    now = control.facts["program"]
    programs = [it for it in _programs(control) if it[kept_from:] == now[kept_from:]]

    def changes(program: list[int]) -> tuple[int, int]:
        old = [one for one, other in zip(now, program, strict=True) if one != other]
        return sum(map(bool, old)) * (len(old) > 1), len(old)

    yield "press select"
    yield "wait 24"
    for at, wanted in enumerate(min(programs, key=changes)):
        if turns := (wanted - now[at]) % 7:
            across, down = at % 5 - control.facts["column"], at // 5 - control.facts["row"]
            presses = ["right"] * across + ["left"] * -across + ["down"] * down + ["up"] * -down
            for button in presses + (["a"] * turns if turns < 4 else ["b"] * (7 - turns)):
                yield f"press {button}"
    yield "press select"
    yield "wait 24"
    yield "press a"


def extend(pack: Pack) -> None:
    pack.add_macro(deal)
    pack.add_macro(solve)
