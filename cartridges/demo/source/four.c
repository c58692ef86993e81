/* Four Stars: take turns to drop pieces into columns, and line up four. */
#include <string.h>

#include "game.h"

#define COLUMNS 7
#define ROWS 6
#define BOARD_COLORS(dark, light) RGB(1, 1, 6), RGB(7, 7, 17), dark, light

enum { EMPTY, OUR_PIECE, THEIR_PIECE };

u8 board[ROWS][COLUMNS]; /* from the top */
u8 column, is_our_turn;

static const u16 colors[32] = {
    BOARD_COLORS(0, RGB(31, 31, 27)),
    BOARD_COLORS(RGB(28, 15, 3), RGB(31, 29, 12)),
    BOARD_COLORS(RGB(6, 17, 29), RGB(22, 30, 31)),
};

/* Row -1 is above the board. */
static void draw_cell(signed char row, u8 at, u8 piece) {
    u8 x = 3 + 2 * at, y = 5 + 2 * row;
    if (row < 0 && piece == EMPTY) {
        fill(x, y, 2, ' ');
        fill(x, y + 1, 2, ' ');
    } else {
        put_picture(x, y, SOCKET + 4 * piece, 2, 2);
    }
    paint(x, y, 2, piece);
    paint(x, y + 1, 2, piece);
}

static u8 run_length(signed char row, signed char down, signed char right) {
    u8 piece = board[row][column], length = 0;
    for (signed char at = column + right; (u8)(row += down) < ROWS && (u8)at < COLUMNS; at += right) {
        if (board[row][at] != piece) break;
        length++;
    }
    return length;
}

static u8 makes_four(u8 row) {
    for (signed char right = -1; right <= 1; right++)
        if (run_length(row, 1, right) + run_length(row, -1, -right) >= 3) return 1;
    return run_length(row, 0, 1) + run_length(row, 0, -1) >= 3;
}

/* Returns whether the other console is still there. A full column takes no piece. */
static u8 choose_column(u8 side) {
    column = COLUMNS / 2;
    print(4, 1, side == OURS ? " YOUR  TURN " : " THEIR TURN ");
    draw_cell(-1, column, side + 1);
    while (link_frame()) {
        u8 before = column, pressed_now = new_keys[side];
        is_our_turn = side == OURS;
        if (pressed_now & A) {
            if (board[0][column] == EMPTY) return 1;
            crash();
        }
        if (pressed_now & LEFT && column) column--;
        if (pressed_now & RIGHT && column < COLUMNS - 1) column++;
        if (column == before) continue;
        draw_cell(-1, before, EMPTY);
        draw_cell(-1, column, side + 1);
    }
    return 0;
}

void play_four(void) {
    u8 side = is_leader ? OURS : THEIRS;
    show_screen(0);
    set_colors(colors, colors);
    memset(board, EMPTY, sizeof board);
    for (u8 y = 0; y < 18; y++) {
        fill(0, y, 20, ' ');
        paint(0, y, 20, 0);
    }
    for (u8 cell = 0; cell < ROWS * COLUMNS; cell++) draw_cell(cell / COLUMNS, cell % COLUMNS, EMPTY);
    show_screen(1);
    mode = FOUR;
    for (u8 turn = 0; turn < ROWS * COLUMNS; turn++, side = !side) {
        signed char row = -1;
        u8 is_there = choose_column(side);
        is_our_turn = 0;
        for (; is_there && row < ROWS - 1 && board[row + 1][column] == EMPTY; row++) {
            draw_cell(row, column, EMPTY);
            draw_cell(row + 1, column, side + 1);
            is_there = link_frame();
        }
        if (!is_there) return;
        board[row][column] = side + 1;
        chime(side);
        if (makes_four(row)) {
            announce(1, side == OURS ? VICTORY : DEFEAT);
            return;
        }
    }
    announce(1, DRAW);
}
