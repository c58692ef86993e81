/* Tiles, text, colours and objects. */
#include <string.h>

#include "game.h"

#define RGB(r, g, b) ((r) | (g) << 5 | (b) << 10)
#define SKY(r, g, b) RGB(r, g, b), RGB(r + 8, g + 8, b + 10), RGB(24, 23, 22), RGB(31, 31, 27)

enum { HILL_COLORS = 4, GROUND_COLORS };
enum { HILLS_ROW = 13, GROUND_ROW = 16 };

Object __at(0xC000) objects[40];
u8 is_color;

static const u16 background_colors[] = {
    SKY(1, 1, 6), SKY(2, 2, 9), SKY(4, 3, 11), SKY(7, 4, 13),
    RGB(11, 6, 15), RGB(5, 5, 13), RGB(2, 7, 9), 0,
    RGB(2, 7, 9), RGB(6, 4, 6), RGB(4, 12, 9), RGB(9, 20, 11),
    RGB(2, 2, 9), RGB(14, 4, 12), RGB(31, 18, 5), RGB(31, 29, 12),
    RGB(1, 1, 6), 0, RGB(31, 7, 11), RGB(31, 24, 25),
};
static const u16 object_colors[] = {
    0, RGB(9, 4, 4), RGB(28, 15, 9), RGB(31, 29, 25),
    0, RGB(20, 10, 2), RGB(31, 20, 4), RGB(31, 30, 12),
    0, RGB(3, 12, 24), RGB(8, 24, 31), RGB(26, 31, 31),
    0, RGB(16, 3, 3), RGB(31, 11, 3), RGB(14, 11, 12),
};
static const u8 sky_colors[HILLS_ROW] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
static const u8 twinkles[][2] = {
    {2, 2}, {7, 1}, {11, 3}, {19, 5}, {0, 6}, {5, 5}, {13, 7}, {17, 8},
    {2, 9}, {8, 8}, {1, 12}, {18, 11}, {12, 12}, {5, 3}, {13, 1},
};

void put_tile(u8 x, u8 y, u8 tile) {
    volatile u8 *cell = MAP + ((u16)y << 5) + x;
    /* Video memory is free in modes 0 and 1, and stays so through the mode 2 that follows. */
    __asm__("di");
    while (STAT & 2) {}
    *cell = tile;
    __asm__("ei");
}

void put_picture(u8 x, u8 y, u8 tile, u8 width, u8 height) {
    for (u8 row = 0; row < height; row++)
        for (u8 column = 0; column < width; column++) put_tile(x + column, y + row, tile++);
}

void paint(u8 x, u8 y, u8 width, u8 palette) {
    if (!is_color) return;
    VBK = 1;
    while (width--) put_tile(x++, y, palette);
    VBK = 0;
}

void print(u8 x, u8 y, const char *text) {
    for (; *text; text++) put_tile(x++, y, *text == ' ' ? BLANK : LETTERS + *text - 'A');
}

void print_number(u8 x, u8 y, u16 number) {
    static const u16 places[] = {1000, 100, 10, 1};
    for (u8 place = 0; place < 4; place++) {
        u8 digit = DIGITS;
        for (; number >= places[place]; digit++) number -= places[place];
        put_tile(x++, y, digit);
    }
}

void draw_sky(u8 first_row, u8 last_row) {
    for (u8 y = first_row; y <= last_row; y++) {
        for (u8 x = 0; x < 20; x++) put_tile(x, y, BLANK);
        paint(0, y, 20, sky_colors[y]);
    }
    for (u8 index = 0; index < sizeof twinkles / 2; index++) {
        u8 y = twinkles[index][1];
        if (y >= first_row && y <= last_row) put_tile(twinkles[index][0], y, TWINKLES + index % 3);
    }
    if (first_row <= 1) put_picture(15, 1, MOON, 3, 3);
}

static void draw_land(void) {
    for (u8 x = 0; x < 20; x += 10) put_picture(x, HILLS_ROW, HILLS, 10, 3);
    for (u8 x = 0; x < 20; x += 2) put_picture(x, GROUND_ROW, GROUND, 2, 2);
    for (u8 y = HILLS_ROW; y < 18; y++) paint(0, y, 20, y < GROUND_ROW ? HILL_COLORS : GROUND_COLORS);
}

void start_screen(void) {
    /* Switching the LCD off outside VBlank can damage an original's screen. */
    while (LCDC & 0x80 && LY != 145) {}
    LCDC = 0;
    memcpy(TILES, art, sizeof art);
    BGP = 0x1B; /* the night is colour 0 */
    OBP0 = 0x2C;
    if (is_color) {
        BCPS = OCPS = 0x80;
        for (u8 at = 0; at < sizeof background_colors; at++) BCPD = ((u8 *)background_colors)[at];
        for (u8 at = 0; at < sizeof object_colors; at++) OCPD = ((u8 *)object_colors)[at];
    }
    draw_sky(0, HILLS_ROW - 1);
    draw_land();
    LCDC = 0x93;
}

void place_object(u8 slot, u8 x, u8 y, u8 tile, u8 colors) {
    Object *object = objects + slot;
    object->y = y + 16;
    object->x = x + 8;
    object->tile = tile;
    object->attributes = colors;
}

void hide_objects(void) {
    for (u8 slot = 0; slot < 40; slot++) objects[slot].y = 0;
}
