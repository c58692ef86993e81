/* The arcade mode: catch stars and gems, and dodge meteors. */
#include "game.h"

#define CATCHER_Y 115
#define HIGHEST_SCORE 9999

u16 score;
u8 lives, level, catcher_x;
Drop drops[DROPS];

static u8 until_drop, shielded, dropped;

void place_catcher(u8 slot, u8 x, u8 stepping, u8 colors) {
    u8 tile = stepping ? CATCHER_STEP : CATCHER;
    for (u8 part = 0; part < 4; part++)
        place_object(slot + part, x + (part & 1) * 8, CATCHER_Y + (part & 2) * 4, tile + part, colors);
}

static void draw_status(void) {
    print_number(7, 0, score, 4, '0');
    for (u8 heart = 0; heart < 3; heart++) put_tile(16 + heart, 0, heart < lives ? HEART : ' ');
}

static void move_catcher(void) {
    u8 speed = held & A ? 3 : 2;
    if (held & LEFT) catcher_x = catcher_x > speed ? catcher_x - speed : 0;
    if (held & RIGHT) catcher_x = catcher_x < 144 - speed ? catcher_x + speed : 144;
    if (shielded) shielded--;
    SCX = shielded > 78 ? shielded & 1 : 0;
    place_catcher(0, shielded & 4 ? 200 : catcher_x, held & (LEFT | RIGHT) && ticks & 4, CATCHER_COLORS);
}

void clear_drops(void) {
    for (u8 index = 0; index < DROPS; index++) drops[index].kind = NOTHING;
    hide_objects();
}

Drop *free_drop(void) {
    for (Drop *drop = drops; drop != drops + DROPS; drop++)
        if (drop->kind == NOTHING) return drop;
    return 0;
}

static void add_drop(void) {
    Drop *drop = free_drop();
    u8 luck = random();
    if (!drop) return;
    drop->kind = luck < 24 ? A_GEM : luck < 104 + 4 * level ? A_METEOR : A_STAR;
    drop->x = 4 + (random() * 145u >> 8);
    /* Some meteors are aimed, so that standing still is never safe. */
    if (drop->kind == A_METEOR && luck & 1) drop->x = catcher_x + 4;
    drop->y = 8;
    drop->speed = 14 + 2 * level + (random() & 7);
    if (!(++dropped & 15) && level < 12) level++;
}

static void catch(Drop *drop) {
    if (drop->kind == A_METEOR) {
        if (shielded) return;
        lives--;
        shielded = 90;
        crash();
    } else {
        score += drop->kind == A_GEM ? 5 : 1;
        if (score > HIGHEST_SCORE) score = HIGHEST_SCORE;
        chime(drop->kind == A_GEM ? 2 : 0);
    }
    drop->kind = A_SPARK;
    drop->speed = 8;
    draw_status();
}

/* Returns whether it is now as low as a catcher's basket. */
u8 fall(Drop *drop) {
    if (drop->kind == A_SPARK) {
        if (!--drop->speed) drop->kind = NOTHING;
        return 0;
    }
    drop->fraction += drop->speed;
    drop->y += drop->fraction >> 4;
    drop->fraction &= 15;
    if (drop->y <= CATCHER_Y + 10) return drop->y > CATCHER_Y - 7;
    drop->kind = NOTHING;
    return 0;
}

void draw_drop(Drop *drop, u8 slot) {
    static const u8 tiles[] = {0, STAR, GEM, METEOR, SPARK};
    static const u8 colors[] = {0, STAR_COLORS, GEM_COLORS, METEOR_COLORS, STAR_COLORS};
    objects[slot].y = objects[slot + 1].y = 0;
    if (drop->kind == NOTHING) return;
    place_object(slot, drop->x, drop->y, tiles[drop->kind], colors[drop->kind]);
    if (drop->kind == A_METEOR)
        place_object(slot + 1, drop->x, drop->y - 8, TRAIL, METEOR_COLORS | (ticks & 4) << 3);
}

static void pause(void) {
    mode = PAUSED;
    print(7, 7, "PAUSED");
    do next_frame(); while (!(pressed & START));
    draw_sky(7, 7);
    mode = PLAYING;
}

static void show_game_over(void) {
    mode = GAME_OVER;
    SCX = 0;
    hide_objects();
    print(5, 6, "GAME  OVER");
    if (score > best) print(6, 8, "NEW BEST");
    keep_best(score);
    wait_frames(60);
    do next_frame(); while (!(pressed & (START | A)));
}

void play_arcade(void) {
    score = level = shielded = dropped = 0;
    lives = 3;
    mode = PLAYING;
    catcher_x = 72;
    until_drop = 30;
    clear_drops();
    draw_sky(4, 12);
    print(1, 0, "SCORE");
    paint(16, 0, 3, HEART_COLORS);
    draw_status();
    while (lives) {
        Drop *drop = drops;
        next_frame();
        if (pressed & START) pause();
        move_catcher();
        if (!--until_drop) {
            until_drop = 40 - 2 * level;
            add_drop();
        }
        for (u8 slot = FIRST_DROP_OBJECT; drop != drops + DROPS; drop++, slot += 2) {
            if (drop->kind == NOTHING) continue;
            if (fall(drop) && (u8)(drop->x + 6 - catcher_x) <= 20) catch(drop);
            draw_drop(drop, slot);
        }
    }
    show_game_over();
}
