/* What the parts of the game share. Every variable starts at zero: start.s sets no other value. */
#pragma once

#include "art.h"
#include "hardware.h"

/* main.c */
enum { TITLE, PLAYING, PAUSED, GAME_OVER };
extern u8 mode, held, pressed, ticks;
extern u16 best;
void next_frame(void);
u8 random(void);
void keep_best(u16 points);

/* screen.c */
typedef struct { u8 y, x, tile, attributes; } Object;
enum { CATCHER_COLORS, STAR_COLORS, GEM_COLORS, METEOR_COLORS };
enum { LOGO_COLORS = 6, HEART_COLORS };
extern Object __at(0xC000) objects[40];
extern u8 is_color;
void start_screen(void);
void put_tile(u8 x, u8 y, u8 tile);
void put_picture(u8 x, u8 y, u8 tile, u8 width, u8 height);
void paint(u8 x, u8 y, u8 width, u8 palette);
void print(u8 x, u8 y, const char *text);
void print_number(u8 x, u8 y, u16 number);
void draw_sky(u8 first_row, u8 last_row);
void place_object(u8 slot, u8 x, u8 y, u8 tile, u8 colors);
void hide_objects(void);

/* sound.c */
void start_sound(void);
void play_music(void);
void chime(u8 pitch);
void crash(void);

/* arcade.c */
void draw_catcher(u8 x, u8 stepping);
void play_arcade(void);
