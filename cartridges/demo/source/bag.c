/* Items, the start menu and the shop. */
#include <string.h>

#include "adventure.h"

#define MOST_COINS 999
#define MOST_OF_A_KIND 9
#define POTION_HP 20
#define FOR_SALE 3 /* the first items */

const char *const item_names[] = {"", "Potion", "Tonic", "Lantern", "Bell", "Gem"};
static const u8 prices[] = {0, 20, 16, 60, 0, 100}; /* the shop pays half */

static Slot *slot_of(u8 item) {
    Slot *slot = bag;
    while (slot != bag + bag_count && slot->item != item) slot++;
    return slot;
}

u8 count_of(u8 item) {
    Slot *slot = slot_of(item);
    return slot == bag + bag_count ? 0 : slot->count;
}

void add_item(u8 item) {
    Slot *slot = slot_of(item);
    if (slot == bag + bag_count) {
        bag_count++;
        slot->item = item;
        slot->count = 0;
    }
    if (slot->count < MOST_OF_A_KIND) slot->count++;
}

void remove_item(u8 item) {
    Slot *slot = slot_of(item);
    if (--slot->count) return;
    bag_count--;
    memmove(slot, slot + 1, (u8 *)(bag + bag_count) - (u8 *)slot);
}

void receive(u8 item) {
    add_item(item);
    chime(2);
    speaker = 0;
    subject = item_names[item];
    say("% got a @!");
}

void earn(u8 count) {
    amount = count;
    coins += count;
    if (coins > MOST_COINS) coins = MOST_COINS;
}

/* Returns whether it was used up. */
u8 use_item(u8 item) {
    static const char *const remarks[] = {
        "", "& is not hurt.", "& is full of power.", "It will light the way through caves.",
        "Someone must be missing it.", "A shop would pay well for this.",
    };
    u8 missing = companion.max_hp - companion.hp;
    if (item <= TONIC && !companion.kind) say("Nobody here needs that.");
    else if (item == POTION && missing) {
        amount = missing < POTION_HP ? missing : POTION_HP;
        companion.hp += amount;
        remove_item(item);
        chime(1);
        say("& got back # health.");
        return 1;
    } else if (item == TONIC && companion.charges < FULL_CHARGES) {
        companion.charges = FULL_CHARGES;
        remove_item(item);
        chime(1);
        say("&'s power is back.");
        return 1;
    } else say(remarks[item]);
    return 0;
}

static u8 pick_from_bag(const char *question) {
    u8 choice;
    if (!bag_count) {
        say("The bag is empty.");
        return NO_ITEM;
    }
    tell(question);
    open_list(11, bag_count);
    for (u8 index = 0; index < bag_count; index++) {
        print_option(index, item_names[bag[index].item]);
        print_amount(index, 'x', bag[index].count);
    }
    choice = pick();
    return choice == CANCELLED ? NO_ITEM : bag[choice].item;
}

static void open_bag(void) {
    u8 item = pick_from_bag("Use which item?");
    if (item) use_item(item);
}

static void show_companion(void) {
    if (!companion.kind) {
        say("You have no companion yet.");
        return;
    }
    tell("& looks up at you.");
    draw_box(6, 4, 14, 8);
    print(7, 5, kind_names[companion.kind]);
    print_number(print(15, 5, "Lv"), 5, companion.level, 2, ' ');
    draw_bar(7, 7, &companion);
    print_number(14, 7, companion.hp, 2, ' ');
    print_number(print(16, 7, "/"), 7, companion.max_hp, 2, ' ');
    print_number(print(7, 9, "Power     "), 9, companion.charges, 2, ' ');
    print_number(print(7, 10, "Wins     "), 10, victories, 3, ' ');
    await_button();
}

void open_menu(void) {
    static const Text labels[] = {"Bag", "Friend", "Save", "Close"};
    u8 choice = choose(6, 4, labels);
    if (choice == 0) open_bag();
    else if (choice == 1) show_companion();
    else if (choice == 2 && ask("Save your adventure?")) {
        save_adventure();
        chime(2);
        say("Saved.");
    }
}

static void buy(void) {
    u8 item;
    amount = coins > 99 ? 99 : coins;
    tell(coins > 99 ? "What will it be?" : "You have # coins. What will it be?");
    open_list(11, FOR_SALE);
    for (u8 index = 0; index < FOR_SALE; index++) {
        print_option(index, item_names[index + 1]);
        print_amount(index, '$', prices[index + 1]);
    }
    item = pick() + 1; /* CANCELLED becomes NO_ITEM */
    if (!item) return;
    subject = item_names[item];
    if (coins < prices[item]) say("You can't afford that.");
    else if (count_of(item) == (item == LANTERN ? 1 : MOST_OF_A_KIND)) say("You have enough of those.");
    else {
        coins -= prices[item];
        add_item(item);
        chime(1);
        say("One @. Thank you!");
    }
}

static void sell(void) {
    u8 item = pick_from_bag("What have you got?");
    if (!item) return;
    amount = prices[item] / 2;
    if (!amount) say("That isn't yours to sell.");
    else if (ask("I can pay # coins. Deal?")) {
        earn(amount);
        remove_item(item);
        chime(1);
    }
}

void open_shop(void) {
    static const Text labels[] = {"Buy", "Sell", "Leave"};
    const char *greeting = "Welcome! How can I help?";
    for (;; greeting = "Anything else?") {
        u8 choice;
        tell(greeting);
        choice = choose(5, 3, labels);
        if (choice == 0) buy();
        else if (choice == 1) sell();
        else return;
    }
}
