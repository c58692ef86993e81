/* Tiles, text, colours and objects. */
#include <string.h>

#include "game.h"

Object __at(0xC000) objects[40];
u8 is_color;

static const u16 *background_colors, *object_colors;

/* Video memory is free in modes 0 and 1, and stays so through the mode 2 that follows. */
static void put_byte(volatile u8 *at, u8 value) __naked {
    (void)at; (void)value;
    __asm
        ld b, a
        di
    1$: ldh a, (0x41)
        and #2
        jr nz, 1$
        ld a, b
        ld (de), a
        reti
    __endasm;
}

void copy_tiles(u8 *to, const u8 *from, u16 size) {
    if (LCDC & 0x80) while (size--) put_byte(to++, *from++);
    else memcpy(to, from, size);
}

void put_tile(u8 x, u8 y, u8 tile) {
    put_byte(MAP + ((u16)y << 5) + x, tile);
}

void put_picture(u8 x, u8 y, u8 tile, u8 width, u8 height) {
    for (u8 row = 0; row < height; row++)
        for (u8 column = 0; column < width; column++) put_tile(x + column, y + row, tile++);
}

void fill(u8 x, u8 y, u8 width, u8 tile) {
    volatile u8 *at = MAP + ((u16)y << 5) + x;
    while (width--) put_byte(at++, tile);
}

void paint(u8 x, u8 y, u8 width, u8 palette) {
    if (!is_color) return;
    VBK = 1;
    fill(x, y, width, palette);
    VBK = 0;
}

u8 print(u8 x, u8 y, const char *text) {
    while (*text) put_tile(x++, y, *text++);
    return x;
}

void print_number(u8 x, u8 y, u16 number, u8 digits, char padding) {
    static const u16 places[] = {0, 1, 10, 100, 1000};
    for (; digits; digits--) {
        char digit = '0';
        for (; number >= places[digits]; digit++) number -= places[digits];
        if (digit != '0' || digits == 1) padding = '0';
        put_tile(x++, y, digit == '0' ? padding : digit);
    }
}

void set_colors(const u16 *background, const u16 *object) {
    background_colors = background;
    object_colors = object;
}

/* A hidden screen is all night, so that it can be redrawn unseen. */
void show_screen(u8 visible) {
    next_frame();
    BGP = visible ? 0x1B : 0xFF;
    OBP0 = visible ? 0x2C : 0xFF;
    OBP1 = visible ? 0x4C : 0xFF;
    if (!is_color) return;
    BCPS = OCPS = 0x80;
    for (u8 at = 0; at < 64; at++) {
        put_byte((u8 *)0xFF69, ((const u8 *)background_colors)[visible ? at : at & 1]);
        put_byte((u8 *)0xFF6B, visible ? ((const u8 *)object_colors)[at] : 0);
    }
}

void start_screen(void) {
    /* Switching the LCD off outside VBlank can damage an original's screen. */
    while (LCDC & 0x80 && LY != 145) {}
    LCDC = 0;
    copy_tiles(FONT_TILES, font_art, sizeof font_art);
    copy_tiles(SHARED_TILES, arcade_art, sizeof arcade_art);
    draw_night();
    LCDC = 0x83;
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
