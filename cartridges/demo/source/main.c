/* Starfall: the frame loop, the title screen and the saved best score. */
#include "game.h"

#define SAVE_MARK 0x5346

u8 mode, held, pressed, ticks;
volatile u8 vblanks;
u16 best, seed;

static volatile struct { u16 mark, best, complement; } __at(0xA000) save;

static u8 read_row(u8 select) {
    u8 lines;
    P1 = select;
    /* The lines take a few cycles to settle. */
    lines = P1; lines = P1; lines = P1; lines = P1;
    return ~lines & 0x0F;
}

void next_frame(void) {
    u8 before = held, seen = vblanks;
    while (vblanks == seen) __asm__("halt");
    held = read_row(0x20) << 4;
    held |= read_row(0x10);
    P1 = 0x30;
    pressed = held & ~before;
    ticks++;
    if (mode != PAUSED) play_music();
}

u8 random(void) {
    seed = seed * 25173u + 13849u;
    return seed >> 8;
}

static void load_best(void) {
    RAM_ENABLE = 0x0A;
    if (save.mark == SAVE_MARK && save.complement == (u16)~save.best) best = save.best;
    RAM_ENABLE = 0;
}

void keep_best(u16 points) {
    if (points <= best) return;
    best = points;
    RAM_ENABLE = 0x0A;
    save.mark = SAVE_MARK;
    save.best = best;
    save.complement = ~best;
    RAM_ENABLE = 0;
}

static void show_title(void) {
    mode = TITLE;
    hide_objects();
    draw_sky(0, 12);
    for (u8 row = 4; row < 7; row++) paint(2, row, 16, LOGO_COLORS);
    put_picture(2, 4, LOGO, 16, 3);
    print(5, 11, "BEST");
    print_number(11, 11, best);
    draw_catcher(72, 0);
    ticks = 0;
    do {
        if (!(ticks & 31)) print(4, 9, ticks & 32 ? "            " : "PRESS  START");
        place_object(4, 76, 104 + (ticks >> 4 & 1), STAR, STAR_COLORS);
        next_frame();
        random(); /* so that the moment of starting decides the game */
    } while (!(pressed & (START | A)));
    chime(2);
}

void main(void) {
    load_best();
    start_screen();
    start_sound();
    IF = 0;
    IE = 1;
    __asm__("ei");
    for (;;) {
        show_title();
        play_arcade();
    }
}
