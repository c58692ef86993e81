// The map that the agent is shown, and the places that it has visited.

import { $, element, setText, update } from "./dom.js";
import { read } from "./server.js";

const TILES = {
  "#": "#333950", ".": "#c9cbb8", '"': "#5fae6e", "~": "#4f86d9", "=": "#9b7a55",
  "@": "#ff6b6b", P: "#f2c266", S: "#d8b48a", I: "#d79cff", D: "#7cb7ff",
};
const CELL = 28, QUIET = "#9aa1b9", INK = "#12141c", TRAIL = "#ff6b6b", MARKER = "#ffffff";

/** Returns a pen that draws on a tile, by the map's own coordinates. */
function draw(canvas, left, top, rows) {
  const pen = canvas.getContext("2d"), columns = Math.max(0, ...rows.map((row) => row.length));
  canvas.width = (columns + 1) * CELL;
  canvas.height = (rows.length + 1) * CELL;
  const every = Math.ceil(Math.max(columns, rows.length) / 16);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  const middle = (x, y) => [(x - left + 1.5) * CELL, (y - top + 1.5) * CELL];
  const write = (text, x, y, colour, size = 14) => {
    Object.assign(pen, { fillStyle: colour, font: `600 ${size}px system-ui` });
    pen.fillText(text, ...middle(x, y));
  };
  const fill = (x, y, colour, size = CELL - 1) => {
    pen.fillStyle = colour;
    pen.fillRect(...middle(x, y).map((at) => at - size / 2), size, size);
  };
  const labelSize = every > 1 ? 22 : 14;
  for (let x = left; x < left + columns; x++) if (x % every === 0) write(x, x, top - 1, QUIET, labelSize);
  rows.forEach((row, down) => {
    const y = top + down;
    if (y % every === 0) write(y, left - 1, y, QUIET, labelSize);
    [...row].forEach((cell, across) => {
      if (cell !== " ") fill(left + across, y, TILES[cell] ?? "#8d9076");
      if (!'#."~= '.includes(cell)) write(cell, left + across, y, INK);
    });
  });
  return { fill, write };
}

export function showLocalMap(scene, map) {
  // It stays, dimmed, through a menu or a battle, so that the page does not jump.
  $("map-card").classList.toggle("past", !map);
  if (!map) return;
  $("map-card").hidden = false;
  draw($("map"), map.left, map.top, map.rows);
  setText($("map-name"), `Map: ${scene.map_name}`);
  const things = map.things.map(({ name, tile }) => `${name} (${tile.join(", ")})`);
  const doors = Object.entries(map.doors).map(([name, tile]) => `to ${name} (${tile.join(", ")})`);
  setText($("nearby"), [...things, ...doors].join(" · "));
}

let lastTrail = [], requests = 0;

/** `trail` is where the shown action went. The tiles are all that have been seen by now. */
export async function showAtlas(trail = lastTrail) {
  const [here, ...player] = (lastTrail = trail).at(-1) ?? [""], own = ++requests;
  const atlas = await read(`watch/atlas?place=${encodeURIComponent($("places").value || here)}`);
  if (!atlas || own !== requests) return;
  $("atlas-card").hidden = !atlas.places.length;
  if (!$("places").options.length) $("places").add(new Option("This place", ""));
  for (const name of atlas.places.slice($("places").options.length - 1)) $("places").add(new Option(name, name));
  const seen = atlas.rows.filter((row) => row.trim()), top = atlas.rows.findIndex((row) => row.trim());
  const left = seen.length && Math.min(...seen.map((row) => row.search(/\S/)));
  const { fill, write } = draw($("atlas"), left, top, atlas.rows.slice(top).map((row) => row.slice(left)));
  for (const [place, x, y] of trail) if (place === atlas.name) fill(x, y, TRAIL, CELL / 3);
  if (here === atlas.name) {
    fill(...player, TILES["@"]);
    write("@", ...player, INK);
  }
  const markers = Object.entries(atlas.markers);
  markers.forEach(([, tile], at) => {
    fill(...tile, MARKER, CELL - 8);
    write(at + 1, ...tile, INK);
  });
  setText($("atlas-name"), `Visited: ${atlas.name}`);
  update($("markers"), markers, () => markers.map(([label, tile]) => element("li", "", `${label} (${tile.join(", ")})`)));
  setText($("ways"), Object.keys(atlas.ways).map((name) => `to ${name}`).join(" · "));
}

$("places").onchange = () => showAtlas();
