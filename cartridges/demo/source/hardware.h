/* The registers that the game uses. */
#pragma once

typedef unsigned char u8;
typedef unsigned int u16;

#define RGB(r, g, b) ((r) | (g) << 5 | (b) << 10)
#define PORT(name, low) static volatile __sfr __at(low) name

PORT(P1, 0x00);
PORT(SB, 0x01); PORT(SC, 0x02);
PORT(IF, 0x0F);
PORT(NR10, 0x10); PORT(NR11, 0x11); PORT(NR12, 0x12); PORT(NR13, 0x13); PORT(NR14, 0x14);
PORT(NR21, 0x16); PORT(NR22, 0x17); PORT(NR23, 0x18); PORT(NR24, 0x19);
PORT(NR30, 0x1A); PORT(NR31, 0x1B); PORT(NR32, 0x1C); PORT(NR33, 0x1D); PORT(NR34, 0x1E);
PORT(NR42, 0x21); PORT(NR43, 0x22); PORT(NR44, 0x23);
PORT(NR50, 0x24); PORT(NR51, 0x25); PORT(NR52, 0x26);
PORT(LCDC, 0x40); PORT(STAT, 0x41); PORT(SCX, 0x43); PORT(LY, 0x44);
PORT(BGP, 0x47); PORT(OBP0, 0x48); PORT(OBP1, 0x49);
PORT(VBK, 0x4F);
PORT(BCPS, 0x68); PORT(BCPD, 0x69); PORT(OCPS, 0x6A); PORT(OCPD, 0x6B);
PORT(IE, 0xFF);

#define RAM_ENABLE (*(volatile u8 *)0x1000)
#define OBJECT_TILES ((u8 *)0x8000)
#define SHARED_TILES ((u8 *)0x8800) /* numbers 128 to 255, for objects and the background */
#define FONT_TILES ((u8 *)0x9000)
#define MAP ((volatile u8 *)0x9800)
#define WAVE_RAM ((volatile u8 *)0xFF30)

enum { A = 1, B = 2, SELECT = 4, START = 8, RIGHT = 16, LEFT = 32, UP = 64, DOWN = 128 };
