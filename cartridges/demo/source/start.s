; Interrupt vectors, start-up, and the OAM DMA routine.

	.module	start
	.globl	_main, _objects, _is_color, _vblanks

	.area	_HEADER (ABS)

	.org	0x40
	jp	vblank

	.org	0x58		; a byte on the cable only wakes the CPU
	reti

	.org	0x100
	nop
	jp	start

	.org	0x150
start:
	di
	ld	sp, #0xE000
	ld	e, a		; the boot ROM leaves 0x11 here on a Color
	ld	hl, #0xC000
clear:
	xor	a
	ld	(hl+), a
	ld	a, h
	cp	#0xC8
	jr	nz, clear
	ld	a, e
	cp	#0x11
	jr	nz, copy_dma
	ld	(_is_color), a
copy_dma:
	ld	hl, #dma
	ld	c, #0x80
next_byte:
	ld	a, (hl+)
	ldh	(c), a
	inc	c
	ld	a, c
	cp	#0x80 + dma_end - dma
	jr	nz, next_byte
	jp	_main

vblank:
	push	af
	push	hl
	call	0xFF80
	ld	hl, #_vblanks
	inc	(hl)
	pop	hl
	pop	af
	reti

; Runs from high RAM, the only memory that the CPU can reach during the transfer.
dma:
	ld	a, #>_objects
	ldh	(0x46), a
	ld	a, #40
wait:
	dec	a
	jr	nz, wait
	ret
dma_end:

; The order of the areas, which the linker takes from the first file.
	.area	_CODE
	.area	_HOME
	.area	_DATA
