"""The LZ format in which Crystal keeps its tiles."""

from itertools import cycle, islice

LITERAL, ITERATE, ALTERNATE, ZERO, REPEAT, FLIP, REVERSE, LONG = range(8)
END = 0xFF


def decompressed(data: bytes, size: int) -> bytes:
    """Exactly `size` bytes, with zeros for what is missing or damaged."""
    source, out = iter(data), bytearray()
    while len(out) < size and (first := next(source, END)) != END:
        command, count = first >> 5, (first & 0x1F) + 1
        if command == LONG:
            command, count = first >> 2 & 7, ((first & 3) << 8 | next(source, 0)) + 1
        if command == LITERAL:
            out.extend(islice(source, count))
        elif command in (ITERATE, ALTERNATE):  # one byte over and over, or two
            out.extend(islice(cycle(bytes(islice(source, command))), count))
        elif command == ZERO:
            out.extend(bytes(count))
        else:
            high = next(source, 0)
            start = len(out) - 1 - (high & 0x7F) if high & 0x80 else high << 8 | next(source, 0)
            for index in range(count):
                at = start - index if command == REVERSE else start + index
                byte = out[at] if 0 <= at < len(out) else 0
                out.append(int(f"{byte:08b}"[::-1], 2) if command == FLIP else byte)
    return bytes(out[:size].ljust(size, b"\0"))
