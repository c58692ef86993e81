/* Walking about. */
#include "adventure.h"

#define STEP_FRAMES 8
#define STATUS_ROW 16

static const signed char step_x[] = {0, 0, -1, 1}, step_y[] = {1, -1, 0, 0};
static const u8 actor_looks[][2] = {
    {0, 0}, {ELDER, IN_PURPLE}, {SAGE, IN_BLUE}, {CINDER, IN_ORANGE}, {RIPPLE, IN_ICE},
    {SPRIG, IN_GREEN}, {VILLAGER, IN_BROWN}, {VILLAGER, IN_ORANGE}, {HERO_DOWN, IN_PURPLE},
    {SAGE, IN_GREEN}, {GLOOM, IN_PURPLE}, {SIGN, IN_BROWN}, {CHEST, IN_BROWN}, {BELL, IN_GOLD},
    {FALLEN_STAR, IN_GOLD},
};

static void draw_figure(u8 slot, u8 x, u8 y, u8 tile, u8 colors) {
    u8 mirror = colors & FLIPPED ? 1 : 0;
    for (u8 part = 0; part < 4; part++)
        place_object(slot + part, x + (part & 1) * 8, y + (part & 2) * 4, tile + (part ^ mirror), colors);
}

/* `behind` is how many pixels the hero still has to go to reach his cell. */
static void draw_hero(u8 behind) {
    static const u8 tiles[] = {HERO_DOWN, HERO_UP, HERO_SIDE, HERO_SIDE};
    u8 flipped = facing >= FACING_LEFT ? facing == FACING_LEFT : behind && (hero_y & 1);
    draw_figure(0, hero_x * 16 - step_x[facing] * behind, hero_y * 16 - step_y[facing] * behind,
                tiles[facing] + (behind > 6 ? 4 : 0), flipped ? IN_RED | FLIPPED : IN_RED);
}

static void hide_figure(u8 slot) {
    for (u8 part = 0; part < 4; part++) objects[slot + part].y = 0;
}

void draw_actors(void) {
    if (mode != EXPLORING) return;
    if (is_covered(hero_x, hero_y)) hide_figure(0);
    else draw_hero(0);
    for (u8 index = 0; index < sizeof actors / sizeof *actors; index++) {
        const Actor *actor = actors + index;
        const u8 *look = actor_looks[actor->who];
        if (index >= actor_count || is_covered(actor->x, actor->y)) hide_figure(4 + 4 * index);
        else draw_figure(4 + 4 * index, actor->x * 16, actor->y * 16, look[0], look[1]);
    }
}

void draw_status(void) {
    print(1, STATUS_ROW, map_names[map]);
    put_tile(15, STATUS_ROW, '$');
    print_number(16, STATUS_ROW, coins, 3, ' ');
    if (!companion.kind) return;
    print(1, STATUS_ROW + 1, kind_names[companion.kind]);
    draw_bar(8, STATUS_ROW + 1, &companion);
    put_tile(15, STATUS_ROW + 1, HEART);
    print_number(16, STATUS_ROW + 1, companion.hp, 3, ' ');
}

void show_map(void) {
    show_screen(0);
    hide_objects();
    mode = EXPLORING;
    load_map();
    for (u8 y = 0; y <= MAP_HEIGHT; y++)
        for (u8 x = 0; x < MAP_WIDTH; x++) set_cell(x, y, y < MAP_HEIGHT ? cells[y][x] : ' ');
    restore(0, 0, 20, 18);
    draw_status();
    draw_actors();
    show_screen(1);
}

static u8 actor_at(u8 x, u8 y) {
    for (const Actor *actor = actors; actor != actors + actor_count; actor++)
        if (actor->x == x && actor->y == y) return actor->who;
    return NOBODY;
}

static const Door *door_at(u8 x, u8 y) {
    for (const Door *door = doors; door != doors + door_count; door++)
        if (door->x == x && door->y == y) return door;
    return 0;
}

static void meet_wild_creature(void) {
    char cell = cells[hero_y][hero_x];
    if (cell == 'w' && random() < 48) fight(random() & 1 ? MOTH_KIND : SLIME_KIND, 2, 1);
    else if (cell == ';' && map == CAVE && random() < 20) fight(BAT_KIND, 3, 1);
}

static void walk(void) {
    u8 x = hero_x + step_x[facing], y = hero_y + step_y[facing];
    const Door *door = door_at(x, y);
    draw_hero(0);
    if (x >= MAP_WIDTH || y >= MAP_HEIGHT || !is_walkable(cells[y][x]) || actor_at(x, y)) return;
    if (door && !may_enter(door->map)) return;
    hero_x = x;
    hero_y = y;
    for (u8 behind = 16; behind;) {
        draw_hero(behind -= 16 / STEP_FRAMES);
        next_frame();
    }
    if (!door) {
        meet_wild_creature();
        return;
    }
    hero_x = door->to_x;
    hero_y = door->to_y;
    map = door->map;
    show_map();
}

static void interact(void) {
    u8 x = hero_x + step_x[facing], y = hero_y + step_y[facing];
    if (y < MAP_HEIGHT && cells[y][x] == 't') y += step_y[facing]; /* across a counter */
    talk_to(actor_at(x, y));
}

static void tidy_up(void) {
    load_actors();
    close_boxes();
    draw_status();
}

static void begin(void) {
    clear_adventure();
    enter_name();
    hero_x = hero_y = 2;
    coins = 30;
    show_map();
    say("Last night a star fell on the mountain.\fVega the stargazer is asking for you, %!");
}

void play_adventure(u8 continuing) {
    mode = continuing ? EXPLORING : NAMING;
    load_scenery();
    if (continuing) {
        load_adventure();
        show_map();
    } else begin();
    for (;;) {
        if (text_shown) tidy_up();
        prompt = FOR_A_STEP;
        do next_frame(); while (!(pressed & (A | START)) && !(held & (UP | DOWN | LEFT | RIGHT)));
        prompt = BUSY;
        if (pressed & START) {
            open_menu();
            tidy_up();
        } else if (pressed & A) interact();
        else {
            facing = held & DOWN ? FACING_DOWN : held & UP ? FACING_UP : held & LEFT ? FACING_LEFT : FACING_RIGHT;
            walk();
        }
    }
}
