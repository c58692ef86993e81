/* The adventure's tiles and colours, and the backdrop that closing a box brings back. */
#include "adventure.h"

#define GRASS_GREEN RGB(11, 21, 11)
#define DRESSED(r, g, b) 0, RGB(3, 2, 5), RGB(r, g, b), RGB(31, 27, 22)

typedef struct { char cell; u8 tile, palette; } Look;

static const u16 background_colors[32] = {
    RGB(2, 2, 8), RGB(9, 8, 18), RGB(30, 22, 8), RGB(31, 31, 27),
    RGB(2, 7, 8), RGB(5, 14, 10), GRASS_GREEN, RGB(20, 27, 14),
    RGB(7, 4, 6), RGB(17, 11, 8), RGB(24, 18, 11), RGB(29, 26, 18),
    RGB(2, 3, 10), RGB(5, 11, 23), RGB(10, 19, 29), RGB(26, 30, 31),
    RGB(7, 2, 5), RGB(18, 5, 7), RGB(26, 10, 8), RGB(31, 22, 16),
    RGB(2, 2, 8), RGB(8, 8, 14), RGB(15, 14, 20), RGB(23, 23, 28),
    RGB(6, 4, 6), RGB(21, 12, 7), GRASS_GREEN, RGB(30, 26, 18),
    RGB(29, 9, 12), RGB(5, 14, 10), GRASS_GREEN, RGB(31, 29, 27),
};
static const u16 object_colors[32] = {
    DRESSED(28, 7, 8), DRESSED(7, 14, 29), DRESSED(9, 23, 7), DRESSED(18, 9, 25),
    DRESSED(20, 12, 6), 0, RGB(10, 5, 2), RGB(31, 20, 4), RGB(31, 30, 12),
    DRESSED(31, 14, 4), 0, RGB(2, 4, 12), RGB(8, 21, 30), RGB(27, 31, 31),
};
/* The cells that can be walked on come first. */
#define WALKABLE 11
static const Look looks[] = {
    {'.', GRASS, GREEN}, {':', PATH, WOOD}, {'_', FLOOR, WOOD}, {',', FLOWERS, BLOOM},
    {'w', TALL_GRASS, GREEN}, {';', CAVE_FLOOR, STONE}, {'=', PLANKS, WOOD}, {'D', DOOR, WOOD},
    {'m', MAT, RED}, {'C', CAVE_MOUTH, STONE}, {'s', STAIRS, STONE},
    {'T', TREE, GREEN}, {' ', DARK, UI}, {'*', STARS, UI}, {'R', ROCK, STONE}, {'~', WATER, BLUE},
    {'<', ROOF_LEFT, RED}, {'^', ROOF, RED}, {'>', ROOF_RIGHT, RED},
    {'[', ROOF_LEFT, BLUE}, {'-', ROOF, BLUE}, {']', ROOF_RIGHT, BLUE},
    {'(', DOME_LEFT, COPPER}, {')', DOME_RIGHT, COPPER}, {'W', WINDOW, WOOD},
    {'$', SHOP_SIGN, WOOD}, {'F', FENCE, COPPER}, {'x', CRYSTAL, BLUE}, {'|', WALL, WOOD},
    {'b', SHELF, WOOD}, {'B', BED, RED}, {'t', COUNTER, WOOD},
};

static const Look *backdrop[9][MAP_WIDTH];

void load_scenery(void) {
    show_screen(0);
    hide_objects();
    copy_tiles(SHARED_TILES, terrain_art, sizeof terrain_art);
    copy_tiles(OBJECT_TILES, sprites_art, sizeof sprites_art);
    set_colors(background_colors, object_colors);
}

static const Look *look_of(char cell) {
    const Look *look = looks;
    while (look->cell != cell) look++;
    return look;
}

u8 is_walkable(char cell) {
    return look_of(cell) < looks + WALKABLE;
}

void set_cell(u8 x, u8 y, char cell) {
    backdrop[y][x] = look_of(cell);
}

void restore(u8 x, u8 y, u8 width, u8 height) {
    static u8 tiles[20], palettes[20];
    for (; height; height--, y++) {
        const Look **row = backdrop[y >> 1];
        u8 *to = (u8 *)MAP + ((u16)y << 5) + x, half = (y & 1) << 1;
        for (u8 at = 0; at < 20; at += 2) {
            const Look *look = *row++;
            tiles[at + 1] = (tiles[at] = look->tile + half) + 1;
            palettes[at + 1] = palettes[at] = look->palette;
        }
        copy_tiles(to, tiles + x, width);
        if (!is_color) continue;
        VBK = 1;
        copy_tiles(to, palettes + x, width);
        VBK = 0;
    }
}
