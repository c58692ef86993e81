/* Star Duel: two catchers under one sky. Every rule treats them alike, so both consoles agree. */
#include "game.h"

#define RIVAL_OBJECT 20
#define OUT_OF_REACH 0xFF

u8 places[2], points[2], dazed[2], seconds_left;

static void draw_points(void) {
    print_number(5, 0, points[OURS], 2, '0');
    print_number(18, 0, points[THEIRS], 2, '0');
}

static void move_side(u8 side) {
    u8 x = places[side];
    if (dazed[side]) dazed[side]--;
    else if (keys[side] & LEFT) x = x > 2 ? x - 2 : 0;
    else if (keys[side] & RIGHT) x = x < 142 ? x + 2 : 144;
    places[side] = x;
    if (dazed[side] & 4) x = 200;
    place_catcher(side ? RIVAL_OBJECT : 0, x, keys[side] & (LEFT | RIGHT) && ticks & 4,
                  side ? GEM_COLORS | SECOND_SHADES : CATCHER_COLORS);
}

static void add_drop(void) {
    Drop *drop = free_drop();
    u8 luck = random();
    if (!drop) return;
    drop->kind = luck < 32 ? A_GEM : luck < 88 ? A_METEOR : A_STAR;
    drop->x = 4 + (random() * 145u >> 8);
    drop->y = 8;
    drop->fraction = 0;
    drop->speed = 18 + (random() & 7);
}

static u8 distance(Drop *drop, u8 side) {
    u8 across = drop->x + 6 - places[side];
    if (across > 20 || dazed[side]) return OUT_OF_REACH;
    return across > 10 ? across - 10 : 10 - across;
}

/* The nearer catcher takes it, or both do. */
static void contest(Drop *drop) {
    u8 distances[2];
    distances[OURS] = distance(drop, OURS);
    distances[THEIRS] = distance(drop, THEIRS);
    if ((distances[OURS] & distances[THEIRS]) == OUT_OF_REACH) return;
    for (u8 side = 0; side < 2; side++) {
        if (distances[side] > distances[!side]) continue;
        if (drop->kind == A_METEOR) dazed[side] = 60;
        else points[side] += drop->kind == A_GEM ? 3 : 1;
        if (side != OURS) continue;
        if (drop->kind == A_METEOR) crash();
        else chime(0);
    }
    drop->kind = A_SPARK;
    drop->speed = 8;
    draw_points();
}

void play_duel(void) {
    u8 frames = 0;
    clear_drops();
    draw_sky(4, 12);
    print(1, 0, "YOU");
    print(13, 0, "THEM");
    for (u8 side = 0; side < 2; side++) {
        places[side] = side == is_leader ? 112 : 32;
        points[side] = dazed[side] = 0;
    }
    draw_points();
    for (seconds_left = 15; seconds_left;) {
        Drop *drop = drops;
        if (!link_frame()) return;
        mode = DUEL;
        move_side(OURS);
        move_side(THEIRS);
        if (frames == 1 || frames == 21 || frames == 41) add_drop();
        for (u8 slot = FIRST_DROP_OBJECT; drop != drops + DROPS; drop++, slot += 2) {
            if (drop->kind == NOTHING) continue;
            if (fall(drop)) contest(drop);
            draw_drop(drop, slot);
        }
        if (++frames == 60) {
            frames = 0;
            seconds_left--;
        }
        if (frames < 2) print_number(9, 0, seconds_left, 2, ' ');
    }
    announce(6, points[OURS] > points[THEIRS] ? VICTORY : points[OURS] < points[THEIRS] ? DEFEAT : DRAW);
}
