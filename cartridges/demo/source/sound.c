/* A tune on channels 2 and 3, and effects on channels 1 and 4. */
#include "game.h"

#define FRAMES_PER_STEP 14

enum { REST, C4, D4, E4, G4, A4, C5, D5, E5, G5, A5 };

static const u16 periods[] = {0, 1547, 1602, 1650, 1714, 1750, 1798, 1825, 1849, 1881, 1899};
static const u8 melody[32] = {
    E5, REST, G5, E5, D5, REST, C5, REST, A4, REST, C5, D5, E5, REST, REST, REST,
    G5, REST, A5, G5, E5, REST, D5, C5, D5, REST, E5, D5, C5, REST, REST, REST,
};
static const u8 bass[8] = {C4, G4, A4, E4, C4, A4, G4, C4};

static u8 step, frames_left;

void start_sound(void) {
    NR52 = 0x80;
    NR50 = 0x77;
    NR51 = 0xFF;
    NR30 = 0;
    /* A triangle: up through the first eight bytes, and down through the rest. */
    for (u8 at = 0; at < 8; at++) {
        WAVE_RAM[at] = at * 0x22 + 0x01;
        WAVE_RAM[15 - at] = at * 0x22 + 0x10;
    }
    NR30 = 0x80;
}

void play_music(void) {
    if (frames_left--) return;
    frames_left = FRAMES_PER_STEP - 1;
    if (melody[step] != REST) {
        u16 period = periods[melody[step]];
        NR21 = 0x80;
        NR22 = 0x63;
        NR23 = period;
        NR24 = 0x80 | period >> 8;
    }
    if (!(step & 3)) {
        u16 period = periods[bass[step >> 2]]; /* the wave channel plays an octave lower */
        NR31 = 64;
        NR32 = 0x40;
        NR33 = period;
        NR34 = 0xC0 | period >> 8;
    }
    step = (step + 1) & 31;
}

void chime(u8 pitch) {
    u16 period = periods[E5 + pitch];
    NR10 = 0x27;
    NR11 = 0x40;
    NR12 = 0xC1;
    NR13 = period;
    NR14 = 0x80 | period >> 8;
}

void crash(void) {
    NR42 = 0xF2;
    NR43 = 0x64;
    NR44 = 0x80;
}
