/* The cable and the lobby. Both consoles play the same game, and swap buttons once a frame. */
#include "game.h"

enum { READY = 0x80, NOBODY = 0xFF }; /* buttons and invitations have the top bit clear */
enum { BUSY_PORT = 0x80, OWN_CLOCK = 0x01 };
enum { PATIENCE = 120 }; /* frames */

u8 is_leader, verdict;
u8 keys[2], new_keys[2];

static u8 queued; /* the buttons that go out next */

static void listen(u8 byte) {
    SB = byte;
    SC = BUSY_PORT;
}

static u8 await_byte(void) {
    u8 began = vblanks;
    while (SC & BUSY_PORT) {
        if ((u8)(vblanks - began) > PATIENCE) return NOBODY;
        /* With interrupts held back, the byte cannot end between the test and the halt. */
        __asm__("di");
        if (SC & BUSY_PORT) __asm__("halt\n nop");
        __asm__("ei");
    }
    return SB;
}

static u8 send(u8 byte) {
    SB = byte;
    SC = BUSY_PORT | OWN_CLOCK;
    return await_byte();
}

static void note_keys(u8 side, u8 byte) {
    u8 now = byte << 4 | byte >> 4;
    new_keys[side] = now & ~keys[side];
    keys[side] = now;
}

/* Each side's buttons count one frame late. The leader's clock paces the other console. */
u8 link_frame(void) {
    u8 ours = queued, theirs = NOBODY;
    if (is_leader) {
        for (u8 tries = PATIENCE; tries && theirs == NOBODY; tries--) {
            next_frame();
            theirs = send(ours);
        }
    } else {
        theirs = await_byte();
        begin_frame();
    }
    queued = held >> 4 | (held & (A | B)) << 4;
    if (!is_leader) listen(queued);
    note_keys(OURS, ours);
    note_keys(THEIRS, theirs);
    return theirs != NOBODY;
}

void announce(u8 row, u8 result) {
    static const char *const words[] = {"", "  YOU WIN!  ", "  YOU LOSE  ", "   A DRAW   "};
    verdict = result;
    print(4, row, words[result]);
    chime(2);
    for (u8 frames = 60; link_frame();) {
        if (frames) frames--;
        else if ((new_keys[OURS] | new_keys[THEIRS]) & A) return;
    }
}

u8 is_invited(void) {
    return mode == LOBBY && !(SC & BUSY_PORT);
}

/* Returns an invitation: six bits of luck, and which game. Whoever chooses first leads. */
static u8 await_invitation(void) {
    for (;;) {
        u8 choice, invitation;
        listen(READY);
        choice = run_menu(FOR_A_CHOICE);
        is_leader = !is_invited();
        if (!is_leader) {
            if (SB < READY) return SB;
        } else if (choice == CANCELLED) {
            return NOBODY;
        } else {
            invitation = random() & 0x7E | choice;
            if (send(invitation) == READY) return invitation;
            print(1, 12, " NOBODY ANSWERED. ");
        }
    }
}

void play_linked(void) {
    for (;;) {
        u8 invitation;
        mode = LOBBY;
        verdict = 0;
        show_screen(0);
        draw_night();
        print(2, 4, "OPEN THIS PAGE ON");
        print(4, 5, "BOTH CONSOLES");
        lay_out_menu(6, 8, 10, 1, 2);
        print_option(0, "STAR DUEL");
        print_option(1, "FOUR STARS");
        show_screen(1);
        invitation = await_invitation();
        if (invitation == NOBODY) break;
        mode = JOINING;
        seed = invitation;
        queued = keys[OURS] = keys[THEIRS] = 0;
        /* The other console looks at its port only once a frame. */
        if (is_leader) wait_frames(2);
        else listen(0);
        if (invitation & 1) play_four();
        else play_duel();
    }
    SC = 0;
}
