import pytest

from gbcore import Error, GameBoy, Hit
from gbcore.tallies import Tallies
from tests.support.roms import START, boot, make_rom


def hits(program, address, on="write", **options):
    gb, seen = boot(program, **options), []
    gb.memory[0xC000:0xC100] = 0
    gb.watch(address, seen.append, on=on)
    gb.run(2)
    return seen


def test_a_write_reports_address_old_new_and_the_instructions_pc():
    assert hits("put $C000, 5; put $C001, 6; put $C000, 7", 0xC000) == [
        Hit(0xC000, 0, 5, START + 2, 0, "write"),
        Hit(0xC000, 5, 7, START + 12, 0, "write"),
    ]


def test_change_leaves_out_writes_of_the_same_value():
    seen = hits("put $C000, 5; put $C000, 5; put $C000, 6", 0xC000, "change")
    assert [hit.new for hit in seen] == [5, 6]


def test_a_read_watch_hears_data_reads_but_not_the_programs_own_fetches():
    seen = hits(f"ld a, [{START}]", range(START, START + 8), "read")
    assert seen == [Hit(START, 0xFA, 0xFA, START, 0, "read")]


def test_both_bytes_of_a_push_are_reported_in_order():
    seen = hits("ld sp, $C010; ld bc, $1234; push bc", slice(0xC000, 0xC100))
    assert [(hit.address, hit.new) for hit in seen] == [(0xC00F, 0x12), (0xC00E, 0x34)]


def test_a_write_through_echo_ram_is_heard():
    assert [hit.address for hit in hits("put $E000, 5", 0xC000)] == [0xC000]


def test_ports_and_mapper_registers_can_be_watched():
    assert hits("put SCX, 9", 0xFF43)[0][1:3] == (0, 9)
    assert hits("put $2000, 3", range(0x2000, 0x4000), kind=1, banks=4)[0].new == 3


def test_a_watch_with_a_bank_hears_only_that_bank():
    program = "".join(f"put $2000, {bank}; ld a, [$7FFE];" for bank in (1, 2, 3))
    assert [hit.new for hit in hits(program, (2, 0x7FFE), "read", kind=1, banks=4)] == [2]
    assert [hit.bank for hit in hits(program, 0x7FFE, "read", kind=1, banks=4)] == [1, 2, 3]
    program = "put SVBK, 2; put $D000, 2; put SVBK, 3; put $D000, 3"
    assert [hit.new for hit in hits(program, (3, 0xD000), model="cgb")] == [3]


def test_a_symbol_brings_its_bank_from_the_file_beside_the_rom(tmp_path):
    program = "".join(f"put $2000, {bank}; ld a, [$7FFE];" for bank in (1, 2, 3))
    (tmp_path / "game.gb").write_bytes(make_rom(program, kind=1, banks=4))
    (tmp_path / "game.sym").write_text("03:7FFE Marker\n")
    gb, seen = GameBoy(tmp_path / "game.gb"), []
    gb.watch("Marker", seen.append, on="read")
    gb.run()
    assert [hit.new for hit in seen] == [3]


def test_a_callback_after_a_write_can_undo_it_before_the_next_instruction():
    gb = boot("put $C000, 5; ld a, [$C000]")
    gb.watch(0xC000, lambda hit: gb.memory.__setitem__(hit.address, 42))
    gb.run()
    assert gb.registers.a == 42


def test_a_callback_before_an_instruction_can_change_registers_or_skip_it():
    gb = boot("inc a; ld b, 9")
    gb.watch(START, lambda hit: setattr(gb.registers, "a", 10), on="execute")
    gb.watch(START + 1, lambda hit: setattr(gb.registers, "pc", START + 3), on="execute")
    gb.run()
    assert (gb.registers.a, gb.registers.b) == (11, 0)


def test_an_execute_watch_fires_once_each_time_round():
    assert len(hits("ld b, 200; again:; dec b; jr nz, again", START + 2, "execute")) == 200


def test_a_hook_can_remove_itself_and_others():
    gb, seen = boot("again:; put $C000, 5; jr again"), []
    first = gb.watch(0xC000, lambda hit: (seen.append(1), first.remove(), second.remove()))
    second = gb.watch(0xC000, seen.append)
    gb.run()
    first.remove()
    assert seen == [1]


def test_an_exception_in_a_callback_ends_the_run_and_the_next_one_goes_on():
    gb = boot("inc b; inc b")
    gb.watch(START + 1, lambda hit: 1 / 0, on="execute")
    with pytest.raises(ZeroDivisionError):
        gb.run()
    assert gb.registers.b == 1
    gb.run()
    assert (gb.registers.b, gb.frame) == (2, 1)


def test_a_callback_cannot_run_the_console():
    gb = boot()
    gb.watch(START, lambda hit: gb.run(), on="execute")
    with pytest.raises(Error, match="already running"):
        gb.run()


def test_the_screen_is_whole_inside_a_callback(demo):
    before, seen = demo.screen, []
    demo.memory[0xFF42] = 40
    demo.watch("next_frame", lambda hit: seen.append(demo.screen), on="execute")
    demo.run()
    assert (seen[0] == before).all()


def test_many_watches_are_wired_once(monkeypatch):
    wired, wiring, hits = [], Tallies.wiring, []
    monkeypatch.setattr(Tallies, "wiring", lambda *given: wired.append(1) or wiring(*given))
    gb = GameBoy("demo")
    for address in range(0xC000, 0xC320):
        gb.watch(address, hits.append)
    gb.run(10)
    assert (len(wired), len({hit.address for hit in hits})) == (1, 800)
