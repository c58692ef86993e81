"""The instruction set.

A program works on slots of 64 bits, each an integer, a float's bits or a character. An instruction
fills `count` slots, or texts, from `out` on. Its operands are slots, unless said otherwise.
A text is a run of characters of a fixed width, padded with zeros.
"""

OPERATION, OUT, COUNT, FIRST, SECOND, THIRD, FOURTH, COLUMNS = range(8)

# Slot by slot, on integers. Dividing by zero gives zero.
ADD, SUBTRACT, MULTIPLY, FLOOR_DIVIDE, MODULO, MINIMUM, MAXIMUM = range(7)
EQUAL, NOT_EQUAL, LESS, AT_MOST, DIVIDE = range(7, 12)
REAL = 12  # added to any of those, for floats. DIVIDE is only for them
AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, COUNT_BITS = range(24, 30)
TO_REAL, TO_WHOLE = 30, 31
TO_KEY = 32  # a whole float's value, or else its bits stirred
SELECT = 33  # the second where the first is true, else the third
SLOTWISE = 34  # how many those are

# Each from a run of the first operand's slots, of the length that the second gives.
SUM, LEAST, MOST, PLACE_OF_MOST, DIGEST, LEADING = range(34, 40)
REAL_RUN = 6  # added to any of the first four, for floats

GATHER = 44  # from the slots that the first operand lists
TAKE = 45  # likewise, each moved on by (the second modulo the number third) times the number fourth
UNPACK = 46  # each of the first's low 8 bits

# The second operand is the width of the first, and the fourth is that of the third.
LENGTH, DIGITS, COMPARE, CONTAINS = range(47, 51)
SPELL = 51  # see texts.py

# From the console. The first four read a byte at each offset that the first operand lists.
FROM_RECORD, FROM_ROM, FROM_RAM, FROM_BUS = range(52, 56)
TILES, FINGERPRINT, ROUTINES = range(56, 59)  # see screen.py and stack.py
WORDS = 59  # as FROM_RECORD, but 8 bytes from each offset

# Between slots and Python's arrays. The first operand is how many items come before in the buffer,
# for each machine, and the second is their size in bytes.
INPUT, OUTPUT = range(60, 62)
