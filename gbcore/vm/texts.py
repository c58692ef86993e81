"""Text: made from a game's bytes, compared and searched."""

from gbcore.jit import Array, inline, kernel

SPACE, ZERO, MOST_DIGITS = 0x20, 0x30, 18

# A spelling is these numbers, and then a row for each byte and one for a break between lines. A row
# has 1 if the byte ends a text, or else minus the number of its arguments; and then its characters.
LETTERS, SQUEEZES, ROWS = range(3)
BREAK = 256


@inline
def is_space(code: int) -> bool:
    is_ascii = 9 <= code <= 13 or 0x1C <= code <= SPACE
    is_wide = code == 0x3000 or 0x2000 <= code <= 0x200A or 0x2028 <= code <= 0x2029
    return is_ascii or is_wide or code == 0x85 or code == 0xA0 or code == 0x202F


@kernel
def length(slots: Array, text: int, width: int) -> int:
    for at in range(width):
        if slots[text + at] == 0:
            return at
    return width


@kernel
def spell(slots: Array, out: int, data: int, size: int, spelling: int) -> None:
    """With no space at its end. Squeezed, it has none at its start, and never two together."""
    letters, squeezes, end = slots[spelling + LETTERS], slots[spelling + SQUEEZES], out
    next_at = data
    for at in range(data, data + size):
        if at < next_at:
            continue
        row = spelling + ROWS + slots[at] * (1 + letters)
        if slots[row] > 0:
            break
        next_at = at + 1 - slots[row]
        for letter in range(row + 1, row + 1 + letters):
            code = slots[letter]
            if code == 0:
                break
            if squeezes and (is_space(code) if end == out else code == slots[end - 1] == SPACE):
                continue
            slots[end] = code
            end += 1
    while end > out and is_space(slots[end - 1]):
        end -= 1
    for at in range(end, out + size * letters):
        slots[at] = 0


@kernel
def digits(slots: Array, text: int, width: int) -> int:
    """The number that its digits make, whatever stands between them."""
    total, weight, places = 0, 1, 0
    for back in range(width):
        digit = slots[text + width - 1 - back] - ZERO
        if 0 <= digit <= 9:
            total, places = total + digit * weight, places + 1
            weight *= 10 if places <= MOST_DIGITS else 1
    return total


@kernel
def compare(slots: Array, left: int, left_width: int, right: int, right_width: int) -> int:
    """Below zero if the left comes first."""
    for at in range(max(left_width, right_width)):
        ours = slots[left + at] if at < left_width else 0
        theirs = slots[right + at] if at < right_width else 0
        if ours != theirs or ours == 0:
            return ours - theirs
    return 0


@kernel
def contains(slots: Array, text: int, width: int, part: int, part_width: int) -> bool:
    size = length(slots, part, part_width)
    for start in range(text, text + length(slots, text, width) - size + 1):
        if compare(slots, start, size, part, size) == 0:
            return True
    return False
