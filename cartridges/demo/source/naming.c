/* The naming screen. */
#include "adventure.h"

#define COLUMNS 9
#define DONE 26 /* the key after Z */

static void draw_name(u8 length) {
    for (u8 at = 0; at < LONGEST_NAME; at++) put_tile(8 + at, 5, at < length ? hero_name[at] : '_');
}

void enter_name(void) {
    u8 length = 0;
    for (u8 y = 0; y < 9; y++)
        for (u8 x = 0; x < MAP_WIDTH; x++) set_cell(x, y, y == 0 ? '*' : ' ');
    restore(0, 0, 20, 18);
    print(1, 2, "What is your name?");
    draw_box(0, 7, 20, 9);
    lay_out_menu(2, 9, 1, COLUMNS, DONE + 1);
    for (u8 key = 0; key <= DONE; key++)
        put_tile(2 + key % COLUMNS * 2, 9 + key / COLUMNS * 2, key == DONE ? '=' : 'A' + key);
    print(1, 16, "B:erase START:done");
    for (u8 part = 0; part < 4; part++)
        place_object(part, 40 + (part & 1) * 8, 32 + (part & 2) * 4, HERO_DOWN + part, IN_RED);
    show_screen(1);
    for (;;) {
        u8 key;
        draw_name(length);
        key = run_menu(FOR_A_LETTER);
        if (key == CANCELLED) {
            if (length) hero_name[--length] = 0;
        } else if (key == DONE || pressed & START) break;
        else if (length < LONGEST_NAME) hero_name[length++] = 'A' + key;
    }
    if (!length) for (; length < 4; length++) hero_name[length] = "NOVA"[length];
    chime(2);
    show_screen(0);
    close_boxes();
}
