"""Pocket Camera: exposes the input picture, sharpens it, and dithers it into tiles in RAM."""

import numpy as np

from gbcore.jit import Array, inline, kernel

from .kinds import FIXED_RAM, SENSOR_HEIGHT, SENSOR_WIDTH
from .state import Camera, Mapper

INPUT = FIXED_RAM["camera"]  # in the cartridge's array
PHOTO = 0x100
REGISTER_BANK = 0x10

CONTROL, GAIN, EXPOSURE_HIGH, EXPOSURE_LOW, EDGES, _, MATRIX = range(7)
BUSY = 0x01
HORIZONTAL_EDGES, VERTICAL_EDGES, SHORT_READ = 0x20, 0x40, 0x80  # in GAIN
INVERT, EDGES_ONLY = 0x08, 0x80  # in EDGES

_DECIBELS = [14 + 1.5 * step for step in range(9)] + [29, 32, 35, 38, 41, 45.5, 51.5]
# In 256ths of the gain at which an exposure of 1000 hex reproduces the input.
GAINS = np.array([round(25.6 * 10 ** ((db + more) / 20)) for more in (0, 6) for db in _DECIBELS])
EDGE_QUARTERS = np.array([2, 3, 4, 5, 8, 12, 16, 20])


@inline
def write_register(mapper: Mapper, address: int, value: int) -> None:
    if address < 0x2000:
        mapper.ram_enabled = value & 0x0F == 0x0A
    elif address < 0x4000:
        mapper.rom_bank = value & 0x3F
    elif address < 0x6000:
        mapper.ram_bank = value & 0x1F


@inline
def shows_registers(mapper: Mapper) -> bool:
    return mapper.ram_bank & REGISTER_BANK != 0


@inline
def is_busy(camera: Camera, time: int) -> bool:
    return time < camera.done_at


@inline
def read_device(camera: Camera, address: int, time: int) -> int:
    return 0 if address & 0x7F else camera.registers[CONTROL] & 6 | is_busy(camera, time)


@inline
def exposure(camera: Camera) -> int:
    return (camera.registers[EXPOSURE_HIGH] & 0xFF) << 8 | camera.registers[EXPOSURE_LOW]


@kernel
def write_device(camera: Camera, ram: Array, address: int, value: int, time: int) -> None:
    if address & 0x40:
        return
    camera.registers[address & 0x3F] = value
    if address & 0x3F != CONTROL or (value & BUSY != 0) == is_busy(camera, time):
        return
    if not value & BUSY:
        camera.dots_left, camera.done_at = camera.done_at - time, time
    elif camera.dots_left:
        camera.done_at, camera.dots_left = time + camera.dots_left, 0
    else:
        read_out = 32_446 if camera.registers[GAIN] & SHORT_READ else 32_958
        camera.done_at = time + 4 * (read_out + 16 * exposure(camera))
        capture(camera, ram)


@inline
def light(ram: Array, x: int, y: int) -> int:
    row = min(max(y, 0), SENSOR_HEIGHT - 1)
    return ram[INPUT + row * SENSOR_WIDTH + min(max(x, 0), SENSOR_WIDTH - 1)]


@kernel
def signal(camera: Camera, ram: Array, x: int, y: int) -> int:
    gain, edges = camera.registers[GAIN] & 0xFF, camera.registers[EDGES] & 0xFF
    centre, contrast = light(ram, x, y), 0
    if gain & HORIZONTAL_EDGES:
        contrast += 2 * centre - light(ram, x - 1, y) - light(ram, x + 1, y)
    if gain & VERTICAL_EDGES:
        contrast += 2 * centre - light(ram, x, y - 1) - light(ram, x, y + 1)
    quarters = contrast * EDGE_QUARTERS[edges >> 4 & 7] + (0 if edges & EDGES_ONLY else 4 * centre)
    level: int = min(max(quarters * exposure(camera) * GAINS[gain & 0x1F] >> 22, 0), 255)
    return 255 - level if edges & INVERT else level


@kernel
def capture(camera: Camera, ram: Array) -> None:
    for y in range(SENSOR_HEIGHT):
        for x in range(SENSOR_WIDTH):
            level, shade = signal(camera, ram, x, y), 3
            thresholds = MATRIX + 3 * ((y & 3) << 2 | x & 3)
            while shade and level >= camera.registers[thresholds + 3 - shade]:
                shade -= 1
            at = PHOTO + ((y >> 3) << 8 | (x >> 3) << 4 | (y & 7) << 1)
            ram[at] = ram[at] << 1 | shade & 1
            ram[at + 1] = ram[at + 1] << 1 | shade >> 1
