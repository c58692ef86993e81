/* What the parts of the game share. Every variable starts at zero: start.s sets no other value. */
#pragma once

#include "art.h"
#include "hardware.h"

/* main.c */
enum { TITLE, PLAYING, PAUSED, GAME_OVER, NAMING, EXPLORING, BATTLE, ENDING, LOBBY, JOINING, DUEL, FOUR };
extern u8 mode, held, pressed, ticks;
extern volatile u8 vblanks;
extern u16 seed;
void begin_frame(void);
void next_frame(void);
void wait_frames(u8 frames);
u8 random(void);

/* save.c */
extern u16 best;
void load_best(void);
void keep_best(u16 points);
u8 has_saved_adventure(void);
void load_adventure(void);
void save_adventure(void);
void clear_adventure(void);

/* screen.c */
typedef struct { u8 y, x, tile, attributes; } Object;
enum { SECOND_SHADES = 0x10, FLIPPED = 0x20 };
extern Object __at(0xC000) objects[40];
extern u8 is_color;
void start_screen(void);
void copy_tiles(u8 *to, const u8 *from, u16 size);
void set_colors(const u16 *background, const u16 *object);
void show_screen(u8 visible);
void put_tile(u8 x, u8 y, u8 tile);
void put_picture(u8 x, u8 y, u8 tile, u8 width, u8 height);
void fill(u8 x, u8 y, u8 width, u8 tile);
void paint(u8 x, u8 y, u8 width, u8 palette);
u8 print(u8 x, u8 y, const char *text);
void print_number(u8 x, u8 y, u16 number, u8 digits, char padding);
void place_object(u8 slot, u8 x, u8 y, u8 tile, u8 colors);
void hide_objects(void);

/* night.c */
enum { CATCHER_COLORS, STAR_COLORS, GEM_COLORS, METEOR_COLORS };
enum { LOGO_COLORS = 6, HEART_COLORS };
void draw_night(void);
void draw_sky(u8 first_row, u8 last_row);

/* sound.c */
void start_sound(void);
void play_music(void);
void chime(u8 pitch);
void crash(void);

/* boxes.c: what the game is waiting for, and menus. */
enum { BUSY, FOR_A_STEP, FOR_TEXT, FOR_A_CHOICE, FOR_A_LETTER };
enum { CANCELLED = 0xFF };
extern u8 prompt, cursor;
void lay_out_menu(u8 x, u8 y, u8 width, u8 columns, u8 count);
void print_option(u8 index, const char *label);
u8 run_menu(u8 kind);

/* arcade.c */
#define DROPS 8
enum { NOTHING, A_STAR, A_GEM, A_METEOR, A_SPARK };
enum { FIRST_DROP_OBJECT = 4 };
typedef struct {
    u8 kind, x, y, fraction;
    u8 speed; /* in sixteenths of a pixel a frame; for a spark, the frames it has left */
} Drop;
extern Drop drops[DROPS];
void place_catcher(u8 slot, u8 x, u8 stepping, u8 colors);
void clear_drops(void);
Drop *free_drop(void);
u8 fall(Drop *drop);
void draw_drop(Drop *drop, u8 slot);
void play_arcade(void);

/* link.c, duel.c and four.c. Each console sees the game from its own side. */
enum { OURS, THEIRS };
enum { VICTORY = 1, DEFEAT, DRAW };
extern u8 is_leader, keys[2], new_keys[2];
u8 is_invited(void);
u8 link_frame(void);
void announce(u8 row, u8 result);
void play_linked(void);
void play_duel(void);
void play_four(void);

/* field.c */
void play_adventure(u8 continuing);
