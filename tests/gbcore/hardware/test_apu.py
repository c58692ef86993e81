import numpy as np
import pytest

from tests.support.roms import DOUBLE_SPEED, boot, finish, read_after, result

RESTART = "put NR52, 0; put DIV, 0; put NR52, $80; put NR50, $77; put NR51, $FF;"
TICK = 2048  # M-cycles between ticks of the frame sequencer
RATE = 48_000


def pulse(frequency, duty=2, envelope=0xF0):
    setting = f"put NR11, {duty << 6}; put NR12, {envelope}; put NR13, {frequency & 0xFF}"
    return f"{setting}; put NR14, {0x80 | frequency >> 8}"


def wave(frequency):
    samples = "; ".join(f"put WAVE + {index}, {index * 0x11}" for index in range(16))
    setting = f"put NR30, $80; put NR32, $20; put NR33, {frequency & 0xFF}"
    return f"{samples}; {setting}; put NR34, {0x80 | frequency >> 8}"


def sound(program):
    gb = finish(f"{RESTART} {program}", frames=20, audio=True)
    gb.run(61)
    return gb.audio[:RATE].astype(float)


def spectrum(program):
    """Decibels below the loudest, in steps of 1 Hz."""
    level = np.abs(np.fft.rfft(sound(program)[:, 0] * np.kaiser(RATE, 12)))
    return 20 * np.log10(level / level.max() + 1e-12)


def is_on(setup, cycles, channel=0, model="dmg"):
    return bool(read_after(f"{RESTART} {setup}", cycles, "NR52", model, frames=8) >> channel & 1)


@pytest.mark.parametrize("frequency", [1000, 1750, 2000])
def test_pitch_follows_the_frequency_registers(frequency):
    assert spectrum(pulse(frequency)).argmax() == round(131_072 / (2048 - frequency))
    assert spectrum(wave(frequency)).argmax() == round(65_536 / (2048 - frequency))


@pytest.mark.parametrize("frequency", [1750, 1990, 2025, 2037])
def test_nothing_but_harmonics_comes_within_60_decibels_of_a_tone(frequency):
    levels, pitch = spectrum(pulse(frequency, duty=0)), 131_072 / (2048 - frequency)
    hertz = np.arange(len(levels))
    off_harmonic = np.abs(hertz - pitch * np.round(hertz / pitch)) > 8
    assert levels[off_harmonic & (hertz < 20_000)].max() < -60


def test_a_tone_above_hearing_is_silent_rather_than_aliased():
    assert np.abs(sound(pulse(2045))).max() < np.abs(sound(pulse(1750))).max() / 300


def test_switching_a_silent_channel_on_and_off_makes_no_click():
    program = f"again:; {pulse(1750, envelope=0x08)}; wait 5000; put NR12, 0; wait 5000; jr again"
    assert not sound(program).any()


def test_nr51_pans_and_nr50_scales():
    left, right = np.ptp(sound(f"put NR51, $10; {pulse(1750)}"), axis=0)
    assert (left > 4000, right) == (True, 0)
    left, right = np.ptp(sound(f"put NR50, $73; {pulse(1750)}"), axis=0)
    assert left / right == pytest.approx(2, rel=0.01)


def test_sound_comes_at_48000_samples_a_second_without_drift():
    gb = finish("", frames=1, audio=True)
    gb.run(600)
    assert len(gb.audio) == pytest.approx(600 * 70_224 * RATE / 2**22, abs=1)


def test_short_noise_repeats_every_127_steps():
    levels = spectrum("put NR42, $F0; put NR43, $2A; put NR44, $80")  # 32,768 steps a second
    assert (levels[round(32_768 / 127)] > -3, levels[130] < -60) == (True, True)


def test_power_off_clears_the_registers_and_ignores_writes():
    gb = finish(f"{pulse(1750)}; put NR52, 0; put NR50, $77")
    masks = bytes.fromhex("803F00FFBF FF3F00FFBF 7FFF9FFFBF FFFF0000BF 000070")
    assert gb.memory[0xFF10:0xFF27] == masks


def test_length_counts_down_on_every_second_tick():
    setup = "put NR12, $F0; put NR11, 62; put NR14, $C0"
    assert [is_on(setup, 3 * TICK + late) for late in (-60, 0)] == [True, False]


def test_enabling_length_between_its_ticks_counts_once():
    start = "put NR12, $F0; put NR11, 63; put NR14, $80"
    assert not is_on(f"{start}; wait {TICK}; put NR14, $40", 5)
    assert is_on(f"{start}; wait {2 * TICK}; put NR14, $40", 5)


def test_resetting_div_while_its_bit_is_high_ticks_the_sequencer():
    start = "put NR12, $F0; put NR11, 63; put NR14, $C0"
    assert [is_on(f"{start}; wait {wait}; put DIV, 0", 5) for wait in (500, 1500)] == [True, False]


def test_powering_on_while_the_div_bit_is_high_skips_a_tick():
    setup = "put NR52, 0; wait 1500; put NR52, $80;"
    setup += "put NR12, $F0; put NR14, $40; put NR11, 63; put NR14, $C0"
    assert [is_on(setup, cycles) for cycles in (1000, 1000 + TICK)] == [True, False]


def test_length_survives_power_off_on_the_original_only():
    setup = "put NR52, 0; put NR11, 63; put NR52, $80; put NR12, $F0; put NR14, $C0"
    assert [is_on(setup, 2 * TICK, model=model) for model in ("dmg", "cgb")] == [False, True]


def test_a_channel_stops_with_its_dac():
    assert not is_on(f"{pulse(0)}; put NR12, $07", 5)


def test_sweep_overflow_stops_the_channel_a_few_cycles_after_the_trigger():
    assert [is_on(f"put NR10, $07; {pulse(2047)}", cycles) for cycles in (5, 15)] == [True, False]


def test_sweep_raises_the_frequency_until_it_overflows():
    setup = f"put NR10, $11; {pulse(700)}"  # 1050 at tick 3, 1575 at tick 7, which checks 2362
    assert [is_on(setup, ticks * TICK) for ticks in (6, 8)] == [True, False]


def test_leaving_subtract_mode_after_using_it_stops_the_channel():
    assert not is_on(f"put NR10, $19; {pulse(700)}; wait 20; put NR10, $11", 5)


def outputs(setup, cycles, port="PCM12"):
    return [read_after(f"{RESTART} {setup}", each, port, "cgb", frames=8) for each in cycles]


def test_a_pulse_channel_starts_one_step_and_two_cycles_after_its_trigger():
    assert outputs(pulse(2040, duty=3), (9, 10)) == [0, 15]


def test_the_envelope_steps_on_every_eighth_tick():
    def volume(ticks):
        return max(outputs(pulse(2040, 3, 0xF1), [ticks * TICK + 500, ticks * TICK + 532]))

    assert [volume(ticks) for ticks in (7, 8, 15, 16)] == [15, 14, 14, 13]


def test_rewriting_a_still_rising_envelope_adds_one_to_the_volume():
    assert outputs(f"{pulse(1900, 3, 0x58)}; wait 150; put NR12, $58; put NR12, $58", [5]) == [7]


def test_the_wave_channel_skips_its_first_sample():
    assert outputs(wave(2040).replace("+ 0, 0", "+ 0, $A5"), (5, 6, 10), "PCM34") == [0, 5, 1]


def test_wave_ram_shows_the_playing_byte_on_the_color_and_seldom_on_the_original():
    program = f"{RESTART} {wave(1848)}; wait 500; ldh a, [WAVE + 9]"  # five samples in
    assert (result(program, "cgb"), result(program)) == (0x22, 0xFF)


def test_retriggering_the_wave_channel_mid_fetch_corrupts_wave_ram_on_the_original_only():
    def first_bytes(model):
        gb = boot(f"{RESTART} {wave(2047)}; wait 6; put NR34, $87; put NR30, 0", model)
        gb.run(2)
        return gb.memory[0xFF30:0xFF34].hex()

    assert (first_bytes("dmg"), first_bytes("cgb")) == ("8899aabb", "00112233")


@pytest.mark.parametrize(
    ("nr43", "delays"), [(0x18, (28, 28)), (0x09, (29, 28)), (0x0A, (53, 54))], ids=["0", "1", "2"]
)
def test_a_noise_divisor_counts_a_512_khz_clock_so_its_start_depends_on_phase(nr43, delays):
    # From SameSuite's channel_4_frequency_alignment.
    for nops, delay in zip((1, 2), delays, strict=True):
        setup = f"wait {nops}; put NR42, $F0; put NR43, {nr43}; put NR44, $80"
        assert outputs(setup, (delay - 1, delay), "PCM34") == [0, 0xF0]


def test_a_new_duty_is_heard_only_from_the_next_step():
    assert outputs(f"{pulse(1948, duty=3)}; wait 110; put NR11, 0", (5, 100)) == [15, 0]


def test_the_sweep_cannot_read_the_frequency_just_after_a_trigger():
    def survives(cycles_before_tick):
        setup = f"put NR10, $10; {pulse(0x3FF)}; wait {3 * TICK - 45 - cycles_before_tick}"
        return is_on(f"{setup}; put NR14, $87", 20, model="cgb")

    assert [survives(cycles) for cycles in (3, 2)] == [False, True]


def test_a_shift_of_0_pauses_the_sweeps_calculation():
    paused = f"put NR10, $07; {pulse(2047)}; put NR10, 0; wait 50"
    assert (is_on(paused, 5), is_on(f"{paused}; put NR10, $07", 12)) == (True, False)


def test_on_the_original_writing_nr10_carries_one_into_the_sweeps_sum():
    setup = f"put NR10, $01; {pulse(1365)}; wait 20; put NR10, $01"  # 1365 + 682 is just in range
    assert [is_on(setup, 5, model=model) for model in ("dmg", "cgb")] == [False, True]


def test_a_retriggered_wave_channel_first_plays_the_top_of_its_last_byte():
    samples = wave(1848).replace("+ 0, 0", "+ 0, $A5")
    assert outputs(f"{samples}; wait 120; ld a, $87; ldh [NR34], a", [10], "PCM34") == [0xA]


def test_a_second_trigger_within_two_microseconds_is_not_taken_in():
    start = f"{DOUBLE_SPEED} {RESTART} ld bc, NR14; {pulse(2040, duty=3)}"

    def first_heard(again):
        heard = (read_after(f"{start}; {again}", it, "PCM12", "cgb", 8) for it in range(10, 24))
        return list(heard).index(15)

    assert first_heard("ld [bc], a") == first_heard("wait 2")


def test_choosing_a_bit_of_the_noise_counter_that_is_set_clocks_the_generator():
    def level(shifts):
        # Bit 6 is set from 896 cycles to 1,792. The short sequence is first heard on step 7.
        toggles = "put NR43, $DF; put NR43, $6F;" * shifts
        setup = f"put NR42, $F0; put NR43, $DF; put NR44, $80; wait 1000; {toggles} nop"
        return outputs(setup, [5], "PCM34")[0]

    assert [level(shifts) for shifts in (6, 7)] == [0, 0xF0]


def test_at_double_speed_a_volume_changes_a_cycle_after_a_length_runs_out():
    def first_change(setup, tick, port, mask):
        around = range(2 * tick * TICK - 50, 2 * tick * TICK - 25)
        reads = [
            read_after(f"{DOUBLE_SPEED} {RESTART} {setup}", it, port, "cgb", 8) for it in around
        ]
        return [it & mask != reads[0] & mask for it in reads].index(True)

    length = first_change("put NR21, 63; put NR22, $F1; put NR23, 0; put NR24, $C0", 1, "NR52", 2)
    volume = first_change(
        "put NR21, $40; put NR22, $F1; put NR23, 0; put NR24, $80", 8, "PCM12", 255
    )
    assert volume == length + 1
