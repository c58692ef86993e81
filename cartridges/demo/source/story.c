/* What everyone says and does. */
#include "adventure.h"

static void gran(void) {
    speaker = "Gran";
    if (!(flags & MET_GRAN)) {
        flags |= MET_GRAN;
        say("Off to see Vega, %? Take this with you.");
        receive(POTION);
    } else if (!companion.kind) say("Vega lives under the copper dome.");
    else if (ask("Shall I look after & for a while?")) {
        rest();
        chime(1);
        say("There. Good as new!");
    }
}

static void vega(void) {
    speaker = "Vega";
    if (flags & FREED_STAR) say("Every star is back in its place. Well done, %.");
    else if (companion.kind) say("The cave past the meadow leads to the summit.\fYou will need a lantern.");
    else say("Gloom has caught the fallen star!\fYou can't face it alone. Choose one of these three.");
}

static void offer_companion(u8 kind) {
    static const char *const offers[] = {
        "Cinder's fire scorches leaves. Take Cinder?",
        "Ripple's water drowns fire. Take Ripple?",
        "Sprig's leaves drink water. Take Sprig?",
    };
    speaker = "Vega";
    if (companion.kind) say("That one will stay and keep me company.");
    else if (ask(offers[kind - CINDER_KIND])) {
        adopt(kind);
        chime(2);
        speaker = 0;
        say("& joins %!");
    }
}

static void pip(void) {
    speaker = "Pip";
    if (flags & RETURNED_BELL) say("Ding, ding! I'll never drop it again.");
    else if (!count_of(LOST_BELL)) say("I lost my bell by the pond, down south.");
    else if (ask("That's my bell! May I have it back?")) {
        flags |= RETURNED_BELL;
        remove_item(LOST_BELL);
        earn(40);
        chime(2);
        say("Thank you! Here are my # coins.");
    } else say("Oh. Please think it over.");
}

static void fisher(void) {
    speaker = "Fisher";
    if (flags & MET_FISHER) say("Hush, or they won't bite.");
    else if (ask("Do you think fish can see the stars?")) {
        flags |= MET_FISHER;
        say("So do I. Here, from one dreamer to another.");
        receive(TONIC);
    } else say("Look at the pond, and think again.");
}

static void rook(void) {
    speaker = "Rook";
    if (flags & BEAT_ROOK) say("Go on, then. Mind the bats.");
    else if (!ask("Nobody enters the cave until they beat me. Ready?")) say("I thought not.");
    else if (fight(companion.kind % 3u + CINDER_KIND, 4, 0) == WON) {
        flags |= BEAT_ROOK;
        speaker = "Rook";
        say("Fairly won. The way is yours.");
    }
}

static void gloom(void) {
    speaker = "Gloom";
    say("The star is mine, and the night stays dark!");
    if (fight(GLOOM_KIND, 8, 0) != WON) return;
    flags |= BEAT_GLOOM;
    load_actors();
    say("Gloom melts away. Something glimmers behind it.");
}

static void free_star(void) {
    flags |= FREED_STAR;
    mode = ENDING;
    chime(2);
    for (u8 frames = 0; frames < 64; frames++) {
        for (u8 slot = 4; slot < 8; slot++) if (frames & 1 && objects[slot].y) objects[slot].y--;
        next_frame();
    }
    say("The star climbs back into the sky.\f% and & have saved the night. * THE END *");
    mode = EXPLORING;
}

void talk_to(u8 who) {
    switch (who) {
    case GRAN: gran(); break;
    case VEGA: vega(); break;
    case CINDER_PET: case RIPPLE_PET: case SPRIG_PET: offer_companion(who - CINDER_PET + CINDER_KIND); break;
    case KEEPER: speaker = "Keeper"; open_shop(); break;
    case PIP: pip(); break;
    case ROOK: rook(); break;
    case FISHER: fisher(); break;
    case GLOOM_BOSS: gloom(); break;
    case A_SIGN: say("DUSKDALE. East: the meadow. South: the pond."); break;
    case A_CHEST: flags |= OPENED_CHEST; receive(MOON_GEM); break;
    case A_BELL: flags |= FOUND_BELL; receive(LOST_BELL); break;
    case THE_STAR: free_star(); break;
    }
}

u8 may_enter(u8 place) {
    if (place == MEADOW && !companion.kind) say("The meadow isn't safe without a companion.");
    else if (place == CAVE && !count_of(LANTERN)) say("It is too dark to go in without a lantern.");
    else return 1;
    return 0;
}
