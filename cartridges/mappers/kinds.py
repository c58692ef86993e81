"""The mappers that gbcore emulates."""

NONE, MBC1, MBC1_MULTICART, MBC2, MBC3, MBC30, MBC5 = range(7)

BY_NAME = {
    "none": NONE,
    "mbc1": MBC1,
    "mbc1m": MBC1_MULTICART,
    "mbc2": MBC2,
    "mbc3": MBC3,
    "mbc30": MBC30,
    "mbc5": MBC5,
}
