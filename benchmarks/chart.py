"""Draws the manual's chart: `gbcore bench --json | python benchmarks/chart.py > chart.svg`."""

import json
import sys
from html import escape

PANELS = {
    "agent": "Agent mode / PyBoy",
    "picture": "Picture mode / PyBoy",
    "play": "Play mode / Gambatte",
    "vector": "64 environments / PyBoy",
}
LEFT, TOP, ROW, PANEL, BAR_SPACE = 115, 34, 22, 190, 140

report = json.load(sys.stdin)
longest = max(game["ratio"] for name in PANELS for game in report[name]["games"])
unit = BAR_SPACE / longest
labels = [game["game"] for game in report["agent"]["games"]] + ["Geometric mean"]
bottom = TOP + ROW * len(labels)

print(
    f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + PANEL * len(PANELS)}" '
    f'height="{bottom + 22}" font-family="sans-serif" font-size="12">'
    '<rect width="100%" height="100%" fill="white"/>'
)
for row, label in enumerate(labels):
    print(
        f'<text x="{LEFT - 8}" y="{TOP + ROW * row + 13}" text-anchor="end">{escape(label)}</text>'
    )
for column, (name, title) in enumerate(PANELS.items()):
    left = LEFT + PANEL * column
    print(f'<text x="{left}" y="20" font-weight="bold">{title}</text>')
    for row, game in enumerate([*report[name]["games"], report[name]["geometric_mean"]]):
        y, width = TOP + ROW * row, game["ratio"] * unit
        color = "#7c8fd6" if "game" in game else "#e08a1e"
        print(f'<rect x="{left}" y="{y}" width="{width:.1f}" height="17" fill="{color}"/>')
        print(f'<text x="{left + width + 4:.1f}" y="{y + 13}">{game["ratio"]:.1f}x</text>')
    level = f"{left + unit:.1f}"
    print(f'<line x1="{level}" x2="{level}" y1="{TOP - 4}" y2="{bottom}" stroke="black"/>')
    print(f'<text x="{level}" y="{bottom + 14}" text-anchor="middle">1x</text>')
print("</svg>")
