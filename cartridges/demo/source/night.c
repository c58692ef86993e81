/* The landscape behind the title and the arcade mode. */
#include "game.h"

#define SKY(r, g, b) RGB(r, g, b), RGB(r + 8, g + 8, b + 10), RGB(24, 23, 22), RGB(31, 31, 27)

enum { HILL_COLORS = 4, GROUND_COLORS };
enum { HILLS_ROW = 13, GROUND_ROW = 16 };

static const u16 background_colors[32] = {
    SKY(1, 1, 6), SKY(2, 2, 9), SKY(4, 3, 11), SKY(7, 4, 13),
    RGB(11, 6, 15), RGB(5, 5, 13), RGB(2, 7, 9), 0,
    RGB(2, 7, 9), RGB(6, 4, 6), RGB(4, 12, 9), RGB(9, 20, 11),
    RGB(2, 2, 9), RGB(14, 4, 12), RGB(31, 18, 5), RGB(31, 29, 12),
    RGB(1, 1, 6), 0, RGB(31, 7, 11), RGB(31, 24, 25),
};
static const u16 object_colors[32] = {
    0, RGB(9, 4, 4), RGB(28, 15, 9), RGB(31, 29, 25),
    0, RGB(20, 10, 2), RGB(31, 20, 4), RGB(31, 30, 12),
    0, RGB(3, 12, 24), RGB(8, 24, 31), RGB(26, 31, 31),
    0, RGB(16, 3, 3), RGB(31, 11, 3), RGB(14, 11, 12),
};
static const u8 sky_colors[HILLS_ROW] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
static const u8 twinkles[][2] = {
    {2, 2}, {7, 1}, {11, 3}, {19, 5}, {0, 6}, {5, 5}, {13, 7}, {17, 8},
    {2, 9}, {8, 9}, {1, 12}, {18, 11}, {12, 11}, {5, 3}, {13, 1},
};

void draw_sky(u8 first_row, u8 last_row) {
    for (u8 y = first_row; y <= last_row; y++) {
        fill(0, y, 20, ' ');
        paint(0, y, 20, sky_colors[y]);
    }
    for (u8 index = 0; index < sizeof twinkles / 2; index++) {
        u8 y = twinkles[index][1];
        if (y >= first_row && y <= last_row) put_tile(twinkles[index][0], y, TWINKLES + index % 3);
    }
    if (first_row <= 1) put_picture(15, 1, MOON, 3, 3);
}

void draw_night(void) {
    hide_objects();
    set_colors(background_colors, object_colors);
    draw_sky(0, HILLS_ROW - 1);
    for (u8 x = 0; x < 20; x += 10) put_picture(x, HILLS_ROW, HILLS, 10, 3);
    for (u8 x = 0; x < 20; x += 2) put_picture(x, GROUND_ROW, GROUND, 2, 2);
    for (u8 y = HILLS_ROW; y < 18; y++) paint(0, y, 20, y < GROUND_ROW ? HILL_COLORS : GROUND_COLORS);
}
