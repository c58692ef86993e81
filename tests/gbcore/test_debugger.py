import pytest

from gbcore.cartridges.symbols import Location
from gbcore.debug.debugger import Break, Debugger
from gbcore.debug.disassembly import disassemble
from tests.support.roms import boot

# Pan Docs, "CPU Instruction Set".
TEXTS = {
    "00": "nop",
    "213412": "ld hl, $1234",
    "2a": "ld a, [hl+]",
    "3605": "ld [hl], $05",
    "20fe": "jr nz, $0200",
    "0800c0": "ld [$C000], sp",
    "7e": "ld a, [hl]",
    "9a": "sbc a, d",
    "d8": "ret c",
    "cc0040": "call z, $4000",
    "e040": "ldh [$FF40], a",
    "f8fe": "ld hl, sp-2",
    "f5": "push af",
    "fe90": "cp $90",
    "ef": "rst $28",
    "cb37": "swap a",
    "cb7e": "bit 7, [hl]",
    "cbc1": "set 0, c",
}
ILLEGAL = bytes.fromhex("d3dbdde3e4ebecedf4fcfd")


@pytest.mark.parametrize(("code", "text"), TEXTS.items())
def test_instructions_read_as_documented(code, text):
    assert disassemble(bytes.fromhex(code + "0000"), 0x200)[1:] == (bytes.fromhex(code), text)


def test_each_instruction_is_as_long_as_the_cpu_finds_it():
    gb = boot("")
    start = gb.snapshot()
    for opcode in range(256):
        found = disassemble(bytes([opcode, 0, 0]), 0xC000)
        assert found.text.startswith("db") == (opcode in ILLEGAL)
        if not found.text.startswith(("db", "jp", "call", "ret", "rst", "halt", "stop")):
            gb.restore(start)
            gb.memory[0xC000:0xC004], gb.registers.pc = [opcode, 0, 0, 0], 0xC000
            Debugger(gb).step()
            assert gb.registers.pc == found.end, found


def test_stopping_and_stepping_leave_the_run_as_it_would_have_been(demo):
    plain, debugger = demo.snapshot(), Debugger(demo)
    demo.run(3)
    expected = demo.snapshot()
    demo.restore(plain)
    place = Location(None, demo.symbols["place_catcher"].address)
    debugger.toggle_breakpoint(place)
    with pytest.raises(Break):
        demo.run(3)
    assert debugger.name_of(debugger.located(demo.registers.pc)) == "place_catcher"
    while not (call := debugger.listing(demo.registers.pc, 1)[0]).text.startswith("call"):
        debugger.step()
    debugger.step(over_calls=True)
    assert (call.text, demo.registers.pc) == ("call place_object", call.end)
    debugger.toggle_breakpoint(place)
    demo.run(2)
    demo.run(1)
    assert demo.snapshot().state == expected.state


def test_a_writer_in_switchable_rom_is_named_by_its_bank():
    gb = boot("put $2000, 3; jp $4000", kind=0x19, banks=4)
    gb.memory[3, 0x4000:0x4005] = bytes.fromhex("ea00c018fe")
    debugger = Debugger(gb, {"Other": Location(2, 0x4000), "Mine": Location(3, 0x4000)})
    debugger.trace_writes(Location(None, 0xC000))
    gb.run(1)
    assert debugger.writers == {Location(3, 0x4000): 1}
    assert [debugger.name_of(Location(bank, 0x4002)) for bank in (3, 2, 1)] == [
        "Mine+2",
        "Other+2",
        None,
    ]
