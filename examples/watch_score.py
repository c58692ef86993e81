"""Hears of every point scored in the demo game, and gives the player endless lives."""

from gbcore import GameBoy, Hit

gb = GameBoy("demo")
gb.run(30)
gb.press("start")
gb.run(30)


def scored(hit: Hit) -> None:
    print(f"frame {gb.frame}: score {hit.old} -> {hit.new}, written at ${hit.pc:04X}")


def undo(hit: Hit) -> None:
    gb.memory[hit.address] = hit.old


gb.watch("score", scored, on="change")
gb.watch("lives", undo, on="change")
gb.run(1800, render=False)
print("lives:", gb.memory["lives"])
