/* The adventure's places. scenery.c says what each character is. */
#include <string.h>

#include "adventure.h"

char cells[MAP_HEIGHT][MAP_WIDTH];
u8 actor_count, door_count;
Actor actors[4];
Door doors[5];

const char *const map_names[] = {
    "Home", "Village", "Observatory", "Shop", "Meadow", "Pond", "Cave", "Summit",
};

static const char *const layouts[] = {
    "          "
    " |b|||b|| "
    " B______t "
    " ________ "
    " _tt_____ "
    " ________ "
    " ___m____ "
    "          ",

    "<^>T()T[-]"
    "WDW,WDTWD$"
    "T:...:..:T"
    "T:::::::::"
    "T,..:...,T"
    "T..,:..,.T"
    "TFF.:.FFFT"
    "TTTT:TTTTT",

    " *  *   * "
    " bb||||bb "
    " ________ "
    " ________ "
    " ________ "
    " t______t "
    " ___m____ "
    "          ",

    "          "
    " |bb||bb| "
    " __t__t__ "
    " __tttt__ "
    " ________ "
    " t______t "
    " ___m____ "
    "          ",

    "TTTRRRCRRT"
    "TTwwwT:.RT"
    "T,www.:.,T"
    ":::::::.~~"
    "T..www.w~~"
    "T,wwwwww.T"
    "TTwwwTTTTT"
    "TTTTTTTTTT",

    "TTTT:TTTTT"
    "T,..:..,.T"
    "T..~=~~..T"
    "T.~~=~~~.T"
    "T.~~=~~~.T"
    "T.~~~~~,.T"
    "T,.~~~TTTT"
    "TTTTTTTTTT",

    "RRRRRRRRsR"
    "Rx;;;;RR;R"
    "R;;RR;;;;R"
    "R;RRxRRRRR"
    "R;;;;;;RxR"
    "RRRxRR;;;R"
    "RRRRRR;RRR"
    "RRRRRRsRRR",

    "* * ** * *"
    " * *;;* * "
    "* R;;;;R *"
    " RR;;;;RR "
    "RRx;;;;xRR"
    "RRRR;;RRRR"
    "RRRR;RRRRR"
    "RRRRsRRRRR",
};

static const struct { u8 from; Door door; } all_doors[] = {
    {HOME, {4, 6, VILLAGE, 1, 2}},
    {VILLAGE, {1, 1, HOME, 4, 5}}, {VILLAGE, {5, 1, OBSERVATORY, 4, 5}}, {VILLAGE, {8, 1, SHOP, 4, 5}},
    {VILLAGE, {9, 3, MEADOW, 1, 3}}, {VILLAGE, {4, 7, POND, 4, 1}},
    {OBSERVATORY, {4, 6, VILLAGE, 5, 2}},
    {SHOP, {4, 6, VILLAGE, 8, 2}},
    {MEADOW, {0, 3, VILLAGE, 8, 3}}, {MEADOW, {6, 0, CAVE, 6, 6}},
    {POND, {4, 0, VILLAGE, 4, 6}},
    {CAVE, {6, 7, MEADOW, 6, 1}}, {CAVE, {8, 0, SUMMIT, 4, 6}},
    {SUMMIT, {4, 7, CAVE, 8, 1}},
};

/* An actor is there once the flags in `after` are set, and until one in `until` is. */
static const struct { u8 map, after, until; Actor actor; } cast[] = {
    {HOME, 0, 0, {GRAN, 6, 3}},
    {VILLAGE, 0, 0, {A_SIGN, 3, 4}}, {VILLAGE, 0, 0, {PIP, 6, 5}},
    {OBSERVATORY, 0, 0, {VEGA, 2, 2}}, {OBSERVATORY, 0, 0, {CINDER_PET, 4, 2}},
    {OBSERVATORY, 0, 0, {RIPPLE_PET, 6, 2}}, {OBSERVATORY, 0, 0, {SPRIG_PET, 8, 2}},
    {SHOP, 0, 0, {KEEPER, 4, 2}},
    {MEADOW, 0, BEAT_ROOK, {ROOK, 6, 1}}, {MEADOW, BEAT_ROOK, 0, {ROOK, 7, 1}},
    {MEADOW, 0, OPENED_CHEST, {A_CHEST, 8, 5}},
    {POND, 0, 0, {FISHER, 4, 4}}, {POND, 0, FOUND_BELL, {A_BELL, 8, 5}},
    {SUMMIT, 0, BEAT_GLOOM, {GLOOM_BOSS, 4, 2}}, {SUMMIT, BEAT_GLOOM, FREED_STAR, {THE_STAR, 4, 1}},
};

void load_actors(void) {
    u8 taken = companion.kind ? CINDER_PET + companion.kind - CINDER_KIND : NOBODY;
    actor_count = 0;
    for (u8 index = 0; index < sizeof cast / sizeof *cast; index++) {
        u8 after = cast[index].after;
        if (cast[index].map != map || (flags & after) != after || flags & cast[index].until) continue;
        if (cast[index].actor.who != taken) memcpy(actors + actor_count++, &cast[index].actor, sizeof(Actor));
    }
}

void load_map(void) {
    memcpy(cells, layouts[map], sizeof cells);
    door_count = 0;
    for (u8 index = 0; index < sizeof all_doors / sizeof *all_doors; index++)
        if (all_doors[index].from == map) memcpy(doors + door_count++, &all_doors[index].door, sizeof(Door));
    load_actors();
}
