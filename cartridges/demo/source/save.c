/* The battery save: the arcade's best score, and an adventure. */
#include <string.h>

#include "adventure.h"

#define SAVE_MARK 0x5346
#define KEPT(variable) {(u8 *)&variable, sizeof variable}

u16 best, coins;
char hero_name[LONGEST_NAME + 1];
u8 map, hero_x, hero_y, facing, flags, victories, bag_count;
Creature companion;
Slot bag[ITEMS - 1];

static volatile struct { u16 mark, best, complement; } __at(0xA000) record;
static volatile struct { u16 mark, sum; u8 data[48]; } __at(0xA010) saved;

static const struct { u8 *at, size; } kept[] = {
    KEPT(hero_name), KEPT(map), KEPT(hero_x), KEPT(hero_y), KEPT(facing), KEPT(flags),
    KEPT(victories), KEPT(coins), KEPT(companion), KEPT(bag_count), KEPT(bag),
};
#define PARTS (sizeof kept / sizeof *kept)

void load_best(void) {
    RAM_ENABLE = 0x0A;
    if (record.mark == SAVE_MARK && record.complement == (u16)~record.best) best = record.best;
    RAM_ENABLE = 0;
}

void keep_best(u16 points) {
    if (points <= best) return;
    best = points;
    RAM_ENABLE = 0x0A;
    record.mark = SAVE_MARK;
    record.best = best;
    record.complement = ~best;
    RAM_ENABLE = 0;
}

static u16 checksum(void) {
    u16 sum = 0;
    for (u8 at = 0; at < sizeof saved.data; at++) sum += sum + saved.data[at];
    return sum;
}

u8 has_saved_adventure(void) {
    u8 is_whole;
    RAM_ENABLE = 0x0A;
    is_whole = saved.mark == SAVE_MARK && saved.sum == checksum();
    RAM_ENABLE = 0;
    return is_whole;
}

static void transfer(u8 saving) {
    u8 *data = (u8 *)saved.data;
    for (u8 part = 0; part < PARTS; data += kept[part++].size) {
        if (saving) memcpy(data, kept[part].at, kept[part].size);
        else memcpy(kept[part].at, data, kept[part].size);
    }
}

void load_adventure(void) {
    RAM_ENABLE = 0x0A;
    transfer(0);
    RAM_ENABLE = 0;
}

void save_adventure(void) {
    RAM_ENABLE = 0x0A;
    transfer(1);
    saved.mark = SAVE_MARK;
    saved.sum = checksum();
    RAM_ENABLE = 0;
}

void clear_adventure(void) {
    for (u8 part = 0; part < PARTS; part++) memset(kept[part].at, 0, kept[part].size);
}
