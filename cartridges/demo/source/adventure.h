/* What the parts of the adventure share. */
#pragma once

#include "game.h"

#define MAP_WIDTH 10
#define MAP_HEIGHT 8
#define LONGEST_NAME 7
#define FULL_CHARGES 5

enum { HOME, VILLAGE, OBSERVATORY, SHOP, MEADOW, POND, CAVE, SUMMIT };
enum { FACING_DOWN, FACING_UP, FACING_LEFT, FACING_RIGHT };
enum { NO_ITEM, POTION, TONIC, LANTERN, LOST_BELL, MOON_GEM, ITEMS };
enum { NO_KIND, CINDER_KIND, RIPPLE_KIND, SPRIG_KIND, MOTH_KIND, SLIME_KIND, BAT_KIND, GLOOM_KIND };
enum {
    NOBODY, GRAN, VEGA, CINDER_PET, RIPPLE_PET, SPRIG_PET, KEEPER, PIP, ROOK, FISHER, GLOOM_BOSS,
    A_SIGN, A_CHEST, A_BELL, THE_STAR,
};
enum {
    MET_GRAN = 0x01, OPENED_CHEST = 0x02, FOUND_BELL = 0x04, RETURNED_BELL = 0x08,
    MET_FISHER = 0x10, BEAT_ROOK = 0x20, BEAT_GLOOM = 0x40, FREED_STAR = 0x80,
};
enum { UI, GREEN, WOOD, BLUE, RED, STONE, COPPER, BLOOM };          /* background palettes */
enum { IN_RED, IN_BLUE, IN_GREEN, IN_PURPLE, IN_BROWN, IN_GOLD, IN_ORANGE, IN_ICE }; /* objects' */

typedef const char *Text;
typedef struct { u8 item, count; } Slot;
typedef struct { u8 kind, level, hp, max_hp, charges, experience; } Creature;
typedef struct { u8 who, x, y; } Actor;
typedef struct { u8 x, y, map, to_x, to_y; } Door;

/* save.c keeps these. */
extern char hero_name[LONGEST_NAME + 1];
extern u8 map, hero_x, hero_y, facing, flags, victories, bag_count;
extern u16 coins;
extern Creature companion;
extern Slot bag[ITEMS - 1];

/* maps.c */
extern char cells[MAP_HEIGHT][MAP_WIDTH];
extern u8 actor_count, door_count;
extern Actor actors[4];
extern Door doors[5];
extern const char *const map_names[];
void load_map(void);
void load_actors(void);

/* scenery.c */
void load_scenery(void);
void set_cell(u8 x, u8 y, char cell);
void restore(u8 x, u8 y, u8 width, u8 height);
u8 is_walkable(char cell);

/* field.c */
void show_map(void);
void draw_actors(void);
void draw_status(void);

/* boxes.c. In text, % is the hero, & the companion, @ the `subject` and # the `amount`. */
extern const char *speaker, *subject;
extern u8 amount, text_shown;
void draw_box(u8 x, u8 y, u8 width, u8 height);
u8 is_covered(u8 x, u8 y);
void close_boxes(void);
void tell(const char *text);
void say(const char *text);
void await_button(void);
void open_list(u8 width, u8 count);
void print_amount(u8 index, char sign, u8 number);
u8 pick(void);
u8 choose(u8 width, u8 count, const Text *labels);
u8 ask(const char *question);

/* naming.c */
void enter_name(void);

/* bag.c */
extern const char *const item_names[];
u8 count_of(u8 item);
void add_item(u8 item);
void remove_item(u8 item);
void receive(u8 item);
void earn(u8 count);
u8 use_item(u8 item);
void open_menu(void);
void open_shop(void);

/* battle.c */
enum { UNDECIDED, WON, LOST, FLED };
extern const char *const kind_names[];
extern const u8 kind_colors[];
void adopt(u8 kind);
void rest(void);
void draw_bar(u8 x, u8 y, const Creature *creature);
u8 fight(u8 kind, u8 level, u8 is_wild);

/* story.c */
void talk_to(u8 who);
u8 may_enter(u8 place);
