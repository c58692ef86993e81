"""Typing on the game's keyboard, and its coloured hints as text."""

from functools import lru_cache

from gbcore.envs import Blocked, Control, Pack
from gbcore.envs.skills.script import Steps
from gbcore.parsers.reading import Reading

KEYBOARD = ("QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM")
LENGTH = 5
REVEAL_FRAMES = 150


@lru_cache(4096)
def _hint(guess: str, answer: str) -> str:
    unmatched = [wanted for wanted, given in zip(answer, guess, strict=False) if wanted != given]
    marks = []
    for wanted, given in zip(answer, guess, strict=False):
        is_elsewhere = given != wanted and given in unmatched
        if is_elsewhere:
            unmatched.remove(given)
        marks.append(
            f"{given} {'right' if given == wanted else 'elsewhere' if is_elsewhere else 'absent'}"
        )
    return ", ".join(marks)


def hints(reading: Reading) -> list[str]:
    return list(map(_hint, reading["last_guess"].tolist(), reading["answer"].tolist()))


def _fits(control: Control, letters: str) -> bool | str:
    is_word = letters.isascii() and letters.isalpha()
    return (is_word and len(control.facts["typed"] + letters) <= LENGTH) or "five letters at most"


def _is_guess(control: Control, word: str) -> bool | str:
    return (word.isascii() and word.isalpha() and len(word) == LENGTH) or "a guess has five letters"


def type(control: Control, letters: str) -> str:
    """Types letters after those already there."""
    for letter in letters.upper():
        row = next(index for index, keys in enumerate(KEYBOARD) if letter in keys)
        for field, target, buttons in (
            ("key_row", row, ("up", "down")),
            ("key_column", KEYBOARD[row].index(letter), ("left", "right")),
        ):
            while (at := control.facts[field]) != target:
                control.step(buttons[at < target])
                if control.facts[field] == at:
                    raise Blocked("the keyboard is not in use")
        control.step("a")
    return f"typed {control.facts['typed']}"


def guess(control: Control, word: str) -> str:
    """Replaces what is typed with a word, and enters it."""
    before = control.facts["guesses"]
    for _ in control.facts["typed"]:
        control.step("b")
    type(control, word)
    control.step("start")
    control.run(REVEAL_FRAMES)
    if control.facts["guesses"] == before:
        control.step("b")  # closes the complaint
        control.run(REVEAL_FRAMES)
        raise Blocked(f"{word} is not in the game's dictionary")
    return "right" if control.facts["won"] else str(control.facts["hints"])


def guess_the_answer(control: Control) -> Steps[None]:
    """It reads the answer, and so shows only that any word can be entered in time."""
    yield f"guess {control.facts['answer']}"


def extend(pack: Pack) -> None:
    pack.add_field("hints", hints, type="text")
    pack.add_macro(guess_the_answer)
    pack.skill(_fits)(type)
    pack.skill(_is_guess)(guess)
