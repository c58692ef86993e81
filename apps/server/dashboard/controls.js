// Pausing, taking over, and a person's own actions, which are sent one after another.

import { $, element, setText } from "./dom.js";
import { request } from "./server.js";

const PAD = { up: "↑", left: "←", right: "→", down: "↓", b: "B", a: "A", select: "Select", start: "Start" };
const KEYS = {
  arrowleft: "left", arrowup: "up", arrowdown: "down", arrowright: "right",
  x: "a", z: "b", enter: "start", backspace: "select",
};
const LONGEST_ACTION_MS = 60_000;

const queue = [];
let driver = "agent", onAction;

async function send(action) {
  try {
    const response = await request("human/action", { body: { action }, patience: LONGEST_ACTION_MS });
    const reply = await response.json();
    setText($("answer"), [reply.action, reply.status, reply.detail].filter(Boolean).join(": "));
  } catch {
    setText($("answer"), `${action}: no answer.`);
    queue.length = 1; // the rest were meant to follow it
  }
}

async function act(action) {
  onAction();
  if (queue.push(action) > 1) return;
  for (; queue.length; queue.shift()) await send(queue[0]);
}

function toggle(wanted) {
  document.activeElement.blur(); // or Enter, which is start, would click the button again
  request("driver", { body: { driver: driver === wanted ? "agent" : wanted } }).catch(() => {});
}

export function showControls(now, canBeDriven) {
  driver = now;
  setText($("pause"), driver === "nobody" ? "Resume" : "Pause");
  setText($("take-over"), driver === "human" ? "Hand back" : "Take over");
  $("pause").disabled = $("take-over").disabled = !canBeDriven;
  $("controls").hidden = driver !== "human" || !canBeDriven;
}

export function whenAPersonActs(listener) {
  onAction = listener;
}

$("pause").onclick = () => toggle("nobody");
$("take-over").onclick = () => toggle("human");
$("pad").append(...Object.entries(PAD).map(([name, label]) => {
  const button = element("button", `pad-${name}`, label);
  button.ariaLabel = name;
  button.onclick = () => act(`press(${name})`);
  return button;
}));
$("typing").onsubmit = (event) => {
  event.preventDefault();
  act($("typed").value);
};
document.onkeydown = (event) => {
  const isTyping = event.target.matches("#typed, #token"), button = KEYS[event.key?.toLowerCase()];
  if ($("controls").hidden || isTyping || !button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A held key repeats faster than the game moves, and would go on after it was let go.
  if (!(event.repeat && queue.length)) act(`press(${button})`);
};
