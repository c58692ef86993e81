"""The mappers that gbcore emulates."""

NONE, MBC1, MBC1_MULTICART, MBC2, MBC3, MBC30, MBC5 = range(7)
MBC6, MBC7, MMM01, HUC1, HUC3, CAMERA = range(7, 13)

BY_NAME = {
    "none": NONE,
    "mbc1": MBC1,
    "mbc1m": MBC1_MULTICART,
    "mbc2": MBC2,
    "mbc3": MBC3,
    "mbc30": MBC30,
    "mbc5": MBC5,
    "mbc6": MBC6,
    "mbc7": MBC7,
    "mmm01": MMM01,
    "huc1": HUC1,
    "huc3": HUC3,
    "camera": CAMERA,
}

# Boards whose RAM is one size, whatever the header says.
FIXED_RAM = {"mbc2": 0x200, "mbc6": 0x8000, "mbc7": 0x100, "camera": 0x20000}

FLASH_SIZE = 0x100000
SENSOR_WIDTH, SENSOR_HEIGHT = 128, 112

# Other memory, which follows the RAM in the cartridge's array. The battery keeps the first kind.
KEPT_AFTER_RAM = {"mbc6": FLASH_SIZE + 0x200, "huc3": 0x200}
INPUT_AFTER_RAM = {"camera": SENSOR_WIDTH * SENSOR_HEIGHT}
