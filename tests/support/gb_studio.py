"""A cartridge and memory in GB Studio's formats, with no engine: a test sets what it would."""

import struct

from gbcore import GameBoy
from gbcore.envs import load_pack
from gbcore.envs.tasks.description import surroundings

from .packs import write_pack
from .roms import fix_checksum, make_rom

ADDRESSES = {
    "actors": 0xC100,
    "player_moving": 0xC600,
    "current_scene": 0xC610,
    "input_slots": 0xC630,
    "frame_joy": 0xC640,
    "last_joy": 0xC641,
    "fade_running": 0xC644,
    "win_pos_x": 0xC650,
    "ui_text_data": 0xC65E,
    "ui_text_ptr": 0xC75D,
    "first_ctx": 0xC780,
    "vm_lock_state": 0xC782,
    "vm_exception_code": 0xC784,
    "topdown_grid": 0xC786,
    "script_memory": 0xC900,
}
THREADS = 0xC800
HALL, YARD, SCRIPTS, COLLISIONS, TRIGGERS = 0x4000, 0x4040, 0x5000, 0x6000, 0x4200
SPRITE, BLANK_SPRITE, INSTRUCTIONS, POLLING_LOOP = 0x4300, 0x4320, 0x1000, 0x7000
TOP_DOWN, PLATFORM, LOGO = range(3)
ACTIVE, PINNED, HIDDEN, DISABLED, SOLID = 0x01, 0x02, 0x04, 0x08, 0x20
BLOCKS = {".": 0, "#": 0x0F, "^": 0x01, "H": 0x10}  # `^` is solid from above
# By opcode, from GBVM's table of instructions.
ARGUMENTS = {1: 2, 2: 1, 4: 2, 5: 1, 6: 6, 7: 5, 8: 4, 9: 2, 0x0A: 3, 0x0B: 1, 0x0D: 6, 0x1A: 8}
ARGUMENTS |= {0x1C: 4, 0x27: 2, 0x40: 1, 0x41: 2, 0x44: 2, 0x48: 4, 0x52: 1}


def far(address):
    return struct.pack("<BH", 1, address)


def change_scene(scene):
    return b"\x27\x03\x02" + far(scene)


def rom_with(rows=("....",), kind=TOP_DOWN, triggers=(), scripts=b""):
    """Each trigger is its x, y, width and height, and its script's offset in `scripts`."""
    rom = bytearray(make_rom(kind=0x19))

    def put(at, data):
        rom[at : at + len(data)] = data

    for opcode, size in ARGUMENTS.items():
        rom[INSTRUCTIONS + 4 * opcode - 1] = size
    for scene in (HALL, YARD):
        put(scene, bytes([len(rows[0]), len(rows), kind, 3, len(triggers)]))
        put(scene + 35, far(TRIGGERS))
    put(TRIGGERS, b"".join(bytes(it[:4]) + far(SCRIPTS + it[4]) + b"\1" for it in triggers))
    put(COLLISIONS, bytes(BLOCKS[it] for row in rows for it in row))
    put(SCRIPTS, scripts)
    for sprite, first_object in ((SPRITE, 0), (BLANK_SPRITE, 0x80)):
        put(sprite + 3, struct.pack("<HHB", sprite + 5, sprite + 7, first_object))
    return fix_checksum(rom)


class Studio:
    """It begins in the hall, with the player at the top left and free to move."""

    def __init__(self, folder, letters="", **scene):
        rom = rom_with(**scene)
        self.gb = gb = GameBoy(rom)
        table = "\n".join(f"{name} = {at}" for name, at in ADDRESSES.items())
        text = f"""rom.sha256 = "{gb.cartridge.sha256}"
[gb_studio]
version = "3.1"
actor_size = 52
letters = "{letters}"
polling_loops = [[{POLLING_LOOP}, {POLLING_LOOP + 20}]]
scene_kinds = ["top_down", "platform", "logo"]
scenes = {{ hall = {0x10000 + HALL}, yard = {0x10000 + YARD} }}
{table}"""
        self.pack = load_pack(write_pack(folder / "studio", text))
        self.facts = self.pack.read(gb)
        gb.memory[0xC000:0xE000] = bytes(0x2000)
        gb.memory[0x9800:0xA000] = bytes(0x800)
        self.put("current_scene", far(HALL))
        self.put("current_scene", far(COLLISIONS) + rom[HALL : HALL + 2], 9)
        self.put("topdown_grid", [8])
        self.put("win_pos_x", [0, 0, 144, 144, 0, 1])
        self.actor(0, 0, 0)
        for number in (1, 2, 3):
            self.actor(number, 0, 0, DISABLED)

    def put(self, name, data, offset=0):
        at = ADDRESSES[name] + offset
        self.gb.memory[at : at + len(data)] = bytes(data)

    def actor(self, number, x, y, flags=ACTIVE | SOLID, speed=16, sprite=SPRITE, script=1, group=0):
        """At a pixel. It is two tiles wide and one high."""
        data = bytearray(52)
        data[:10] = struct.pack("<BHHB4b", flags, 16 * x, 16 * y, 0, 0, 15, 0, 7)
        data[15], data[34:37], data[37], data[47] = speed, far(sprite), script, group
        self.put("actors", data, 52 * number)

    def threads(self, *each):
        """Each is the offset in the scripts that it points to, whether it waits, and its locks."""
        for number, (offset, is_waiting, locks) in enumerate(each):
            at = THREADS + 19 * number
            following = at + 19 if number + 1 < len(each) else 0
            data = struct.pack("<HBH11xBB", SCRIPTS + offset, 1, following, is_waiting, locks)
            self.gb.memory[at : at + len(data)] = data
        self.put("first_ctx", struct.pack("<H", THREADS if each else 0))
        self.put("vm_lock_state", [sum(it[2] for it in each)])

    def show(self, text, typed=None, cursor=None):
        """In an open box, whole or up to some byte."""
        self.put("ui_text_data", text + b"\0")
        pointer = 0 if typed is None else ADDRESSES["ui_text_data"] + typed
        self.put("ui_text_ptr", struct.pack("<HH", pointer, 0x9C22))
        self.put("win_pos_x", [0, 0, 112, 112, 0, typed is None])
        self.gb.memory[0x9C22] = 0xCC
        if cursor:
            self.gb.memory[0x9C00 + cursor[0] + 32 * cursor[1]] = 0xCB

    @property
    def scene(self):
        return self.pack.engine.scene(self.facts)

    @property
    def map(self):
        return self.pack.engine.map(self.facts)

    @property
    def local(self):
        return surroundings(self.pack.engine, self.facts)[1]
