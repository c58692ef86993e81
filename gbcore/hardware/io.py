"""The registers at FF00 to FF7F and FFFF: routes each to its chip."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gbcore.jit import kernel, noinline

from . import divider, events, hdma, interrupts, joypad, memory, oam_dma, serial, timer
from .apu import registers as apu
from .apu import sequencer, wave
from .clock import divider as divider_count
from .ppu import beam, stat
from .ppu import registers as ppu
from .ppu.state import LCD_ON

if TYPE_CHECKING:
    from .machine import Machine
    from .wires import Wires

P1, SB, SC, DIV, TIMA, TMA, TAC, IF = 0x00, 0x01, 0x02, 0x04, 0x05, 0x06, 0x07, 0x0F
SOUND_FIRST, NR30, SOUND_LAST = 0x10, 0x1A, 0x3F
LCDC, STAT, LY, LYC, DMA, WX = 0x40, 0x41, 0x44, 0x45, 0x46, 0x4B
KEY0, KEY1, VBK, BOOT = 0x4C, 0x4D, 0x4F, 0x50
HDMA1, HDMA4, HDMA5, RP = 0x51, 0x54, 0x55, 0x56
BCPS, OCPD, OPRI, SVBK = 0x68, 0x6B, 0x6C, 0x70
SPARE_FIRST, SPARE_COLOR_ONLY, SPARE_LAST, PCM12, PCM34, IE = 0x72, 0x74, 0x75, 0x76, 0x77, 0xFF

ORIGINAL_GAME, EXTERNAL_LCD = 0x04, 0x08  # in KEY0


@kernel
def read(gb: Machine, port: int) -> int:
    if port == LY:
        return beam.ly(gb)
    if port == STAT:
        return stat.read(gb)
    if port == P1:
        return joypad.read(gb)
    if port == SB:
        return serial.read_data(gb)
    if port == SC:
        return serial.read_control(gb)
    if port == DIV:
        return divider_count(gb, gb.now) >> 8 & 0xFF
    if port == TIMA:
        return timer.read_tima(gb)
    if port == TMA:
        return gb.timer.tma
    if port == TAC:
        return gb.timer.tac | 0xF8
    if port == IF:
        return gb.interrupts.requested | 0xE0
    if port == IE:
        return gb.interrupts.enabled
    if port == LYC:
        return gb.ppu.lyc
    if port == DMA:
        return gb.oam_dma.source
    if SOUND_FIRST <= port <= SOUND_LAST:
        return apu.read(gb, port)
    if LCDC <= port <= WX:
        return ppu.read_control(gb, port)
    return read_color_port(gb, port) if gb.color_hardware else 0xFF


@noinline
def read_color_port(gb: Machine, port: int) -> int:
    if port == VBK:
        return gb.ppu.vram_bank | 0xFE
    if BCPS <= port <= OCPD:
        return ppu.read_palette(gb, port - BCPS)
    if port == PCM12 or port == PCM34:
        return apu.read_outputs(gb, 2 * (port - PCM12))
    if port == SPARE_LAST:
        return gb.memory.spare[3] | 0x8F
    if SPARE_FIRST <= port < SPARE_LAST and (gb.color_mode or port != SPARE_COLOR_ONLY):
        return gb.memory.spare[port - SPARE_FIRST]
    if not gb.color_mode:
        return 0xFF
    if port == KEY1:
        return gb.clock.double_speed << 7 | 0x7E | gb.clock.switch_armed
    if port == HDMA5:
        return hdma.read_control(gb)
    if port == RP:
        return gb.memory.infrared | 0x3E
    if port == OPRI:
        return 0xFE | gb.ppu.priority_register
    if port == SVBK:
        return gb.memory.wram_bank | 0xF8
    return 0xFF


@kernel
def write(gb: Machine, wires: Wires, port: int, value: int) -> None:
    if port == SVBK:
        if gb.color_mode:
            memory.select_wram_bank(gb, value)
    elif port == P1:
        joypad.update(gb, gb.joypad.held, value)
        gb.joypad.selected_by_game = not gb.memory.boot_rom_mapped
    elif port == SB:
        serial.write_data(gb, value)
    elif port == SC:
        serial.write_control(gb, value)
    elif port == DIV:
        divider.reset(gb, gb.clock.double_speed)
    elif port == TIMA:
        timer.write_tima(gb, value)
    elif port == TMA:
        timer.write_tma(gb, value)
    elif port == TAC:
        timer.write_tac(gb, value)
    elif port == IF:
        stat.before_unmasking(gb, gb.now)
        gb.interrupts.requested = value & 0x1F
        interrupts.notice(gb, gb.now)
    elif port == IE:
        stat.before_unmasking(gb, gb.now)
        gb.interrupts.enabled = value
        interrupts.notice(gb, gb.now)
    elif port == STAT:
        events.catch_up_to(gb, max(stat.write_delay(gb) - 1, 0))
        stat.write(gb, value)
    elif port == LYC:
        events.catch_up_to(gb, stat.lyc_delay(gb) - 1)
        stat.write_lyc(gb, value)
    elif port == DMA:
        oam_dma.begin(gb, wires, value)
    elif port == BOOT:
        if value & 1 and gb.memory.boot_rom_mapped:
            unmap_boot_rom(gb)
    elif SOUND_FIRST <= port <= SOUND_LAST:
        if port == NR30 and not value & 0x80:
            sequencer.run_sequencer(gb)
            wave.before_dac_off(gb, address_after_store(gb, wires))
        apu.write(gb, port, value)
    elif LCDC <= port <= WX and port != LY:
        if port == LCDC and not value & LCD_ON:
            hdma.before_lcd_off(gb)
        if ppu.write_control(gb, port, value):
            stat.plan(gb, gb.now)
            hdma.plan(gb, gb.now)
    elif gb.color_hardware:
        write_color_port(gb, port, value)


@kernel
def address_after_store(gb: Machine, wires: Wires) -> int:
    """Of the instruction after the one that is writing to a port."""
    address = gb.host.watcher.instruction & 0xFFFF
    opcode = memory.read_unlocked(gb, wires, address)
    return address + (
        3 if opcode == 0xEA else 2 if opcode == 0xE0 or opcode == 0x36 or opcode == 0xCB else 1
    )


@kernel
def unmap_boot_rom(gb: Machine) -> None:
    gb.memory.boot_rom_mapped = False
    if gb.memory.original_game_selected:
        gb.color_mode = False
        gb.host.canvas.colors_valid = False
    memory.remap(gb)


@kernel
def write_color_port(gb: Machine, port: int, value: int) -> None:
    if SPARE_FIRST <= port <= SPARE_LAST:
        gb.memory.spare[port - SPARE_FIRST] = value
    elif BCPS <= port <= OCPD:
        ppu.write_palette(gb, port - BCPS, value)
    elif not gb.color_mode:
        return
    elif port == KEY0:
        if gb.memory.boot_rom_mapped:
            gb.memory.original_game_selected = (
                value & (ORIGINAL_GAME | EXTERNAL_LCD) == ORIGINAL_GAME
            )
            gb.memory.external_lcd_selected = value & EXTERNAL_LCD != 0
    elif port == KEY1:
        gb.clock.switch_armed = value & 1 != 0
    elif port == VBK:
        gb.ppu.vram_bank = value & 1
    elif HDMA1 <= port <= HDMA4:
        hdma.write_address(gb, port - HDMA1, value)
    elif port == HDMA5:
        if not gb.memory.external_lcd_selected:
            hdma.write_control(gb, value)
    elif port == RP:
        gb.memory.infrared = value & 0xC1
    elif port == OPRI:
        gb.ppu.priority_register = value & 1
        # The picture processor takes the setting from the boot ROM only.
        if gb.memory.boot_rom_mapped:
            gb.ppu.priority_by_x = value & 1 != 0
