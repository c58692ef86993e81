/* Text boxes and menus. */
#include <string.h>

#include "adventure.h"

#define TEXT_TOP 12
#define LINE_LENGTH 18
#define MOST_BOXES 4

enum { AS_A_MENU = 2 }; /* of `text_shown`, while the text box holds options */

typedef struct { u8 x, y, width, height; } Box;

u8 prompt, cursor, amount, text_shown;
/* Option n is `menu_width` tiles wide, in column n % `menu_columns`. Rows are two tiles apart. */
u8 menu_x, menu_y, menu_width, menu_columns, menu_count;
const char *speaker, *subject;

static Box boxes[MOST_BOXES];
static u8 box_count;
static char page[80];

void draw_box(u8 x, u8 y, u8 width, u8 height) {
    Box *box = boxes + box_count++;
    box->x = x; box->y = y; box->width = width; box->height = height;
    draw_actors();
    for (u8 row = 0; row < height; row++) {
        u8 left = FRAME + (row == 0 ? 0 : row == height - 1 ? 6 : 3);
        put_tile(x, y + row, left);
        fill(x + 1, y + row, width - 2, left == FRAME + 3 ? ' ' : left + 1);
        put_tile(x + width - 1, y + row, left + 2);
        paint(x, y + row, width, UI);
    }
}

u8 is_covered(u8 x, u8 y) {
    for (Box *box = boxes; box != boxes + box_count; box++)
        if ((u8)(2 * x + 1 - box->x) <= box->width && (u8)(2 * y + 1 - box->y) <= box->height) return 1;
    return 0;
}

static void close_box(void) {
    Box *box = boxes + --box_count;
    restore(box->x, box->y, box->width, box->height);
    if (box->y == TEXT_TOP) text_shown = 0;
    draw_actors();
}

void close_boxes(void) {
    while (box_count) close_box();
    speaker = 0;
}

static char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    return end;
}

/* Fills `page`, and returns the rest of the text. */
static const char *read_page(const char *text) {
    char *end = page;
    for (; *text && *text != '\f'; text++) {
        if (*text == '%') end = append(end, hero_name);
        else if (*text == '&') end = append(end, kind_names[companion.kind]);
        else if (*text == '@') end = append(end, subject);
        else if (*text != '#') *end++ = *text;
        else {
            if (amount >= 10) *end++ = '0' + amount / 10u;
            *end++ = '0' + amount % 10u;
        }
    }
    *end = 0;
    return text;
}

static void clear_text(void) {
    if (!text_shown) draw_box(0, TEXT_TOP, 20, 6);
    else for (u8 y = 2; y < 5; y++) fill(1, TEXT_TOP + y, LINE_LENGTH, ' ');
    fill(1, TEXT_TOP, LINE_LENGTH, FRAME + 1);
    if (speaker) print(2, TEXT_TOP, speaker);
    text_shown = 1;
}

static void type_page(void) {
    u8 x = 0, y = TEXT_TOP + 2;
    clear_text();
    for (const char *at = page; *at; at++) {
        u8 word = 1;
        if (*at == ' ') while (at[word] > ' ') word++;
        if (x + word > LINE_LENGTH) {
            x = 0;
            y++;
            continue;
        }
        put_tile(++x, y, *at);
        if (!(x & 3)) next_frame();
    }
}

void await_button(void) {
    put_tile(17, 17, MORE);
    prompt = FOR_TEXT;
    do next_frame(); while (!(pressed & (A | B)));
    prompt = BUSY;
    put_tile(17, 17, FRAME + 7);
}

/* Shows text a page of three lines at a time, and leaves the last page up without waiting. */
void tell(const char *text) {
    for (;;) {
        text = read_page(text);
        type_page();
        if (!*text++) return;
        await_button();
    }
}

void say(const char *text) {
    tell(text);
    await_button();
}

void lay_out_menu(u8 x, u8 y, u8 width, u8 columns, u8 count) {
    if (y > TEXT_TOP) text_shown = AS_A_MENU;
    menu_x = x; menu_y = y; menu_width = width; menu_columns = columns; menu_count = count;
    cursor = 0;
}

static u8 option_x(u8 index) { return menu_x + index % menu_columns * (u8)(menu_width + 1); }
static u8 option_y(u8 index) { return menu_y + index / menu_columns * 2; }

void print_option(u8 index, const char *label) {
    print(option_x(index), option_y(index), label);
}

void print_amount(u8 index, char sign, u8 number) {
    u8 digits = number < 10 ? 1 : 2, x = option_x(index) + menu_width - digits, y = option_y(index);
    put_tile(x - 1, y, sign);
    print_number(x, y, number, digits, ' ');
}

u8 run_menu(u8 kind) {
    for (;;) {
        u8 x = option_x(cursor) - 1, y = option_y(cursor), column = cursor % menu_columns;
        u8 confirm = mode == EXPLORING || mode == BATTLE ? A : A | START;
        put_tile(x, y, '>');
        prompt = kind;
        do next_frame(); while (!pressed && !is_invited());
        prompt = BUSY;
        put_tile(x, y, ' ');
        if (is_invited()) return CANCELLED;
        if (pressed & confirm) return cursor;
        if (pressed & (B | START)) return CANCELLED;
        if (pressed & UP && cursor >= menu_columns) cursor -= menu_columns;
        else if (pressed & DOWN && cursor + menu_columns < menu_count) cursor += menu_columns;
        else if (pressed & LEFT && column) cursor--;
        else if (pressed & RIGHT && column + 1 < menu_columns && cursor + 1 < menu_count) cursor++;
    }
}

/* A list at the right, above the text box. `pick` closes it. */
void open_list(u8 width, u8 count) {
    u8 height = 2 * count + 1;
    draw_box(17 - width, TEXT_TOP - height, width + 3, height);
    lay_out_menu(19 - width, TEXT_TOP + 1 - height, width, 1, count);
}

u8 pick(void) {
    u8 choice = run_menu(FOR_A_CHOICE);
    close_box();
    return choice;
}

u8 choose(u8 width, u8 count, const Text *labels) {
    open_list(width, count);
    for (u8 index = 0; index < count; index++) print_option(index, labels[index]);
    return pick();
}

u8 ask(const char *question) {
    static const Text answers[] = {"Yes", "No"};
    tell(question);
    return choose(3, 2, answers) == 0;
}
