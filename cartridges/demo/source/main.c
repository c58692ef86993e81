/* Starfall: the frame loop and the title screen. */
#include "game.h"

enum { ARCADE, ADVENTURE, LINK, CONTINUE };

u8 mode, held, pressed, ticks;
volatile u8 vblanks;
u16 seed;

static u8 read_row(u8 select) {
    u8 lines;
    P1 = select;
    /* The lines take a few cycles to settle. */
    lines = P1; lines = P1; lines = P1; lines = P1;
    return ~lines & 0x0F;
}

void begin_frame(void) {
    u8 before = held;
    held = read_row(0x20) << 4;
    held |= read_row(0x10);
    P1 = 0x30;
    pressed = held & ~before;
    ticks++;
    if (mode != PAUSED) play_music();
    if (mode == TITLE || mode == LOBBY) random(); /* so that the moment of starting decides the game */
    if (mode == TITLE) place_object(4, 132, 104 + (ticks >> 4 & 1), STAR, STAR_COLORS);
}

void next_frame(void) {
    u8 seen = vblanks;
    while (vblanks == seen) __asm__("halt");
    begin_frame();
}

void wait_frames(u8 frames) {
    while (frames--) next_frame();
}

u8 random(void) {
    seed = seed * 25173u + 13849u;
    return seed >> 8;
}

static u8 show_title(void) {
    static const char *const labels[] = {"ARCADE", "ADVENTURE", "LINK", "CONTINUE"};
    u8 choice, count = has_saved_adventure() ? 4 : 3;
    mode = TITLE;
    draw_night();
    for (u8 row = 4; row < 7; row++) paint(2, row, 16, LOGO_COLORS);
    put_picture(2, 4, LOGO, 16, 3);
    print(1, 0, "BEST");
    print_number(7, 0, best, 4, '0');
    place_catcher(0, 128, 0, CATCHER_COLORS);
    lay_out_menu(6, count == 4 ? 7 : 8, 9, 1, count);
    for (choice = 0; choice < count; choice++) print_option(choice, labels[choice]);
    show_screen(1);
    do choice = run_menu(FOR_A_CHOICE); while (choice == CANCELLED);
    chime(2);
    return choice;
}

void main(void) {
    load_best();
    start_screen();
    start_sound();
    IF = 0;
    IE = 9; /* VBlank and the cable */
    __asm__("ei");
    for (;;) {
        u8 choice = show_title();
        if (choice == ARCADE) play_arcade();
        else if (choice == LINK) play_linked();
        else play_adventure(choice == CONTINUE);
    }
}
