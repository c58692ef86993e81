/* Turn-based battles. Fire beats leaf, leaf beats water and water beats fire. */
#include "adventure.h"

#define HIGHEST_LEVEL 20
#define PORTRAIT_TILE 96 /* the foe's 16 object tiles, and then the companion's */

enum { FIRE, WATER_ELEMENT, LEAF, SHADOW };
enum { TACKLE, POWER, BAG, RUN };

const char *const kind_names[] = {"", "Cinder", "Ripple", "Sprig", "Moth", "Slime", "Bat", "Gloom"};
const u8 kind_colors[] = {0, IN_ORANGE, IN_ICE, IN_GREEN, IN_GREEN, IN_BLUE, IN_RED, IN_PURPLE};
static const u8 elements[] = {0, FIRE, WATER_ELEMENT, LEAF, LEAF, WATER_ELEMENT, FIRE, SHADOW};
static const u8 beaten_by[] = {WATER_ELEMENT, LEAF, FIRE, SHADOW};
static const char *const power_names[] = {"Flame", "Splash", "Thorn"};

Creature foe;
u8 outcome;

void rest(void) {
    companion.hp = companion.max_hp;
    if (companion.kind) companion.charges = FULL_CHARGES;
}

void adopt(u8 kind) {
    companion.kind = kind;
    companion.level = 3;
    companion.max_hp = 26;
    rest();
}

void draw_bar(u8 x, u8 y, const Creature *creature) {
    u8 pixels = (creature->hp * 48u + creature->max_hp - 1) / creature->max_hp;
    for (u8 tile = 0; tile < 6; tile++) {
        u8 filled = pixels < 8 ? pixels : 8;
        put_tile(x + tile, y, BAR + filled);
        pixels -= filled;
    }
}

static void draw_health(const Creature *creature) {
    u8 x = creature == &foe ? 1 : 9, y = creature == &foe ? 1 : 9;
    print(x, y, kind_names[creature->kind]);
    print_number(print(x + 7, y, "L"), y, creature->level, 2, ' ');
    draw_bar(x, y + 1, creature);
    put_tile(x + 7, y + 1, HEART);
    print_number(x + 8, y + 1, creature->hp, 2, ' ');
}

/* `shift` moves it sideways; a large one takes it off the screen. */
static void draw_portrait(const Creature *creature, u8 shift) {
    u8 first = creature == &foe ? 0 : 16, x = (first ? 16 : 112) + shift, y = first ? 58 : 22;
    for (u8 part = 0; part < 16; part++)
        place_object(first + part, shift == 200 ? 200 : x + (part & 3) * 8, y + (part & 12) * 2,
                     PORTRAIT_TILE + first + part, kind_colors[creature->kind]);
}

static void set_stage(void) {
    u8 outdoors = map == MEADOW;
    for (u8 frames = 0; frames < 12; frames++) {
        SCX = frames & 2;
        next_frame();
    }
    SCX = 0;
    show_screen(0);
    mode = BATTLE;
    close_boxes();
    hide_objects();
    for (u8 y = 0; y < 9; y++)
        for (u8 x = 0; x < MAP_WIDTH; x++)
            set_cell(x, y, y == 0 ? '*' : y == 1 ? (outdoors ? 'T' : 'R') : outdoors ? '.' : ';');
    restore(0, 0, 20, 18);
    copy_tiles(OBJECT_TILES + PORTRAIT_TILE * 16, portraits + (foe.kind - 1) * 256, 256);
    copy_tiles(OBJECT_TILES + PORTRAIT_TILE * 16 + 256, portraits + (companion.kind - 1) * 256, 256);
    draw_box(0, 0, 12, 4);
    draw_box(8, 8, 12, 4);
    draw_health(&foe);
    draw_health(&companion);
    draw_portrait(&foe, 0);
    draw_portrait(&companion, 0);
    show_screen(1);
}

static void strike(Creature *target, u8 damage) {
    amount = damage < target->hp ? damage : target->hp;
    target->hp -= amount;
    crash();
    for (u8 shake = 0; shake < 4; shake++) {
        draw_portrait(target, shake & 1 ? 0 : 3);
        wait_frames(2);
    }
    draw_health(target);
    if (!target->hp) draw_portrait(target, 200);
}

static void attack(u8 with_power) {
    u8 damage = companion.level + 2 + random() % 3u, ours = elements[companion.kind];
    const char *text = "& tackles for # damage.";
    if (with_power) {
        companion.charges--;
        text = "& uses @ for # damage.";
        if (beaten_by[elements[foe.kind]] == ours) {
            damage *= 2;
            text = "& uses @ for #. A great hit!";
        } else if (beaten_by[ours] != elements[foe.kind]) damage += damage / 2;
    }
    strike(&foe, damage);
    subject = power_names[ours];
    say(text);
}

static u8 use_from_bag(void) {
    u8 choice;
    tell("");
    lay_out_menu(2, 14, 11, 1, 2);
    for (u8 item = POTION; item <= TONIC; item++) {
        print_option(item - POTION, item_names[item]);
        print_amount(item - POTION, 'x', count_of(item));
    }
    choice = run_menu(FOR_A_CHOICE);
    if (choice == CANCELLED) return 0;
    if (count_of(POTION + choice)) return use_item(POTION + choice);
    say("You have none left.");
    return 0;
}

/* Returns whether the turn was spent. */
static u8 take_turn(u8 is_wild) {
    tell("");
    lay_out_menu(2, 14, 8, 2, 4);
    print_option(TACKLE, "Tackle");
    print_option(POWER, power_names[elements[companion.kind]]);
    print_amount(POWER, ' ', companion.charges);
    print_option(BAG, "Bag");
    print_option(RUN, "Run");
    switch (run_menu(FOR_A_CHOICE)) {
    case TACKLE:
        attack(0);
        return 1;
    case POWER:
        if (!companion.charges) {
            say("& has no power left.");
            return 0;
        }
        attack(1);
        return 1;
    case BAG:
        return use_from_bag();
    case RUN:
        if (is_wild && random() < 192) outcome = FLED;
        say(outcome ? "You got away." : is_wild ? "It cuts you off!" : "There's no running from this one!");
        return is_wild;
    }
    return 0;
}

static void win(void) {
    outcome = WON;
    if (victories < 255) victories++;
    earn(3 * foe.level);
    chime(2);
    say("You won, and found # coins!");
    if (companion.level == HIGHEST_LEVEL) return;
    companion.experience += foe.level;
    if (companion.experience < companion.level + 1) return;
    companion.experience = 0;
    amount = ++companion.level;
    companion.max_hp += 4;
    companion.hp += 4;
    draw_health(&companion);
    say("& grew to level #!");
}

static void lose(void) {
    outcome = LOST;
    say("& is worn out.\fYou hurry home, dropping coins.");
    coins /= 2;
    rest();
    map = HOME;
    hero_x = hero_y = 2;
    facing = FACING_DOWN;
}

u8 fight(u8 kind, u8 level, u8 is_wild) {
    outcome = UNDECIDED;
    foe.kind = kind;
    foe.level = level;
    foe.hp = foe.max_hp = is_wild ? 6 + 3 * level : 7 * level;
    set_stage();
    subject = kind_names[kind];
    say(is_wild ? "A wild @ jumps out!" : "@ wants to fight!");
    while (!outcome) {
        if (!take_turn(is_wild) || outcome) continue;
        if (!foe.hp) {
            win();
            break;
        }
        draw_health(&companion);
        strike(&companion, level / 2 + 1 + (random() & 1));
        subject = kind_names[kind];
        say("@ strikes for # damage.");
        if (!companion.hp) lose();
    }
    show_screen(0);
    close_boxes();
    show_map();
    return outcome;
}
