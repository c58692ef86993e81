"""Arithmetic, with NumPy's results."""

from gbcore.jit import Array, as_bits, as_real, inline, kernel, truncated

from . import operations as op

LARGEST_WHOLE = 2.0**62
SMALLEST = -(1 << 63)
STIR = 0x1E3779B97F4A7C15


@inline
def of_wholes(operation: int, left: int, right: int) -> int:
    if operation == op.ADD:
        return left + right
    if operation == op.SUBTRACT:
        return left - right
    if operation == op.MULTIPLY:
        return left * right
    if operation == op.FLOOR_DIVIDE:
        return 0 if right == 0 else -left if right == -1 else left // right
    if operation == op.MODULO:
        return 0 if right == 0 or right == -1 else left % right
    if operation == op.MINIMUM:
        return min(left, right)
    if operation == op.MAXIMUM:
        return max(left, right)
    if operation == op.EQUAL:
        return left == right
    if operation == op.NOT_EQUAL:
        return left != right
    return left < right if operation == op.LESS else left <= right


@inline
def of_reals(operation: int, first: int, second: int) -> int:
    left, right = as_real(first), as_real(second)
    if operation == op.ADD:
        return as_bits(left + right)
    if operation == op.SUBTRACT:
        return as_bits(left - right)
    if operation == op.MULTIPLY:
        return as_bits(left * right)
    if operation == op.MINIMUM:
        return first if left < right else second
    if operation == op.MAXIMUM:
        return first if left > right else second
    if operation == op.EQUAL:
        return left == right
    if operation == op.NOT_EQUAL:
        return left != right
    if operation == op.LESS:
        return left < right
    if operation == op.AT_MOST:
        return left <= right
    if right == 0:
        return 0
    if operation == op.DIVIDE:
        return as_bits(left / right)
    return as_bits(left // right if operation == op.FLOOR_DIVIDE else left % right)


@inline
def of_bits(operation: int, left: int, right: int) -> int:
    if operation == op.AND:
        return left & right
    if operation == op.OR:
        return left | right
    if operation == op.XOR:
        return left ^ right
    if operation == op.SHIFT_LEFT:
        return left << right if right >> 6 == 0 else 0
    if operation == op.SHIFT_RIGHT:
        return left >> (right if right >> 6 == 0 else 63)
    pairs = (left & 0x55) + (left >> 1 & 0x55)
    nibbles = (pairs & 0x33) + (pairs >> 2 & 0x33)
    return (nibbles & 15) + (nibbles >> 4)


@inline
def converted(operation: int, value: int) -> int:
    if operation == op.TO_REAL:
        return as_bits(value * 1.0)
    real = as_real(value)
    if operation == op.TO_WHOLE:
        return truncated(real) if -2 * LARGEST_WHOLE < real < 2 * LARGEST_WHOLE else SMALLEST
    if -LARGEST_WHOLE < real < LARGEST_WHOLE and truncated(real) == real:
        return truncated(real)
    stirred = (value ^ value >> 32) * STIR  # a fraction's low bits are zeros
    return stirred ^ stirred >> 29


@inline
def of_slots(operation: int, slots: Array, first: int, second: int, third: int) -> int:
    left, right = slots[first], slots[second]
    if operation < op.REAL:
        return of_wholes(operation, left, right)
    if operation < op.AND:
        return of_reals(operation - op.REAL, left, right)
    if operation < op.TO_REAL:
        return of_bits(operation, left, right)
    if operation < op.SELECT:
        return converted(operation, left)
    other = slots[third]
    return right if left else other


@inline
def slot_by_slot(
    slots: Array, out: int, count: int, first: int, second: int, third: int, operation: int
) -> None:
    """Each operation gets a copy of this loop, which the compiler can then vectorise."""
    if count == 1:  # the most common, and quicker than getting ready to vectorise
        slots[out] = of_slots(operation, slots, first, second, third)
        return
    for at in range(count):
        slots[out + at] = of_slots(operation, slots, first + at, second + at, third + at)


@inline
def folded(operation: int, slots: Array, start: int, length: int) -> int:
    found = slots[start]
    for at in range(start + 1, start + length):
        if operation < op.REAL:
            found = of_wholes(operation, found, slots[at])
        else:
            found = of_reals(operation - op.REAL, found, slots[at])
    return found


@kernel
def reduced(operation: int, slots: Array, start: int, length: int) -> int:
    if operation == op.SUM:
        return folded(op.ADD, slots, start, length)
    if operation == op.LEAST:
        return folded(op.MINIMUM, slots, start, length)
    if operation == op.MOST:
        return folded(op.MAXIMUM, slots, start, length)
    if operation == op.DIGEST:
        digest = length
        for at in range(start, start + length):
            digest = (digest ^ slots[at]) * STIR
            digest ^= digest >> 32 & 0xFFFFFFFF
        return digest
    if operation == op.LEADING:  # how many come before the first that is false
        for at in range(length):
            if not slots[start + at]:
                return at
        return length
    if operation == op.PLACE_OF_MOST or operation == op.PLACE_OF_MOST + op.REAL_RUN:
        best = start
        for at in range(start, start + length):
            is_more = slots[at] > slots[best]
            if operation != op.PLACE_OF_MOST:
                is_more = as_real(slots[at]) > as_real(slots[best])
            best = at if is_more else best
        return best - start
    pairwise = op.MINIMUM if operation == op.LEAST + op.REAL_RUN else op.MAXIMUM
    is_sum = operation == op.SUM + op.REAL_RUN
    return folded(op.REAL + (op.ADD if is_sum else pairwise), slots, start, length)
