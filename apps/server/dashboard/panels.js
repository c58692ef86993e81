// The header, the charts, the notes, and what one step showed.

import { $, count, element, inPlainWords, setText, shape, showPairs, update } from "./dom.js";
import { showLocalMap } from "./maps.js";

const CHARTS = {
  tiles: "Tiles", maps: "Maps", subgoals: "Subgoals",
  battles: "Battles", tokens: "Tokens", stuck_for: "Nothing new for",
};
const DOING = { agent: ["playing", "good"], human: ["taken over", "warn"], nobody: ["paused", "warn"] };
const REASONS = {
  success: "The goal was reached.",
  time_limit: "The task's steps ran out.",
  step_budget: "The agent has used its budget of actions.",
  token_budget: "The agent has used its budget of tokens.",
  no_valid_action: "The agent gave no valid action for too many turns in a row.",
  interrupted: "The agent was interrupted.",
  error: "The agent could not go on.",
};

function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join("; ") || "none";
  if (value === null || typeof value !== "object") return String(value);
  return Object.entries(value).map(([name, each]) => `${name} ${inWords(each)}`).join(", ");
}

export function showSight({ screen, state, scene, map, recognised_text: recognised }) {
  $("screen").src = `data:image/png;base64,${screen}`;
  showPairs($("state"), Object.entries(state).map(([name, value]) => [name, inWords(value)]), "Only the screen.");
  showLocalMap(scene, map);
  $("scene-card").hidden = !(scene?.text || scene?.menu);
  setText($("scene-text"), scene?.text);
  update($("options"), scene?.menu ?? { options: [] }, ({ options, cursor }) =>
    options.map((text, at) => element("span", at === cursor ? "badge good" : "badge", text)));
  $("recognised-card").hidden = !recognised;
  setText($("recognised-text"), recognised);
}

export function showCharts({ series, metrics, full_scale: fullScale }, markedStep) {
  const steps = Math.max(metrics.steps, 1), x = markedStep / steps;
  $("charts").replaceChildren(...Object.entries(CHARTS).map(([name, label]) => {
    const highest = Math.max(...series[name], fullScale[name] ?? 0, 1);
    const points = series[name].map((value, at) => `${series.steps[at] / steps},${1 - value / highest}`);
    const marker = markedStep === null ? [] : [shape("line", { x1: x, x2: x, y1: 0, y2: 1 })];
    const figure = count(metrics[name]) + (name === "subgoals" ? ` of ${fullScale.subgoals}` : "");
    return element("div", "", element("span", "quiet", label), element("b", "", figure),
      shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        shape("polyline", { points: points.join(" ") }), ...marker));
  }));
  const kinds = Object.entries(metrics.actions).map(([name, times]) => `${name} ${count(times)}`);
  setText($("figures"), [
    ...(metrics.cost === null ? [] : [`$${metrics.cost.toFixed(metrics.cost < 1 ? 4 : 2)}`]),
    `${count(Math.round(metrics.seconds))} s`, `${count(metrics.frames)} frames`,
    `${count(metrics.map_changes)} map changes`, `${count(metrics.invalid)} invalid`, ...kinds,
  ].join(" · "));
}

function standing({ observation: { ending }, metrics, stop, driver, is_stored: isStored }, isAnswering) {
  if (ending) return [`over: ${inPlainWords(ending)}`, metrics.success ? "good" : "bad"];
  if (stop) return [`stopped: ${inPlainWords(stop.why)}`, "bad"];
  if (!isAnswering) return ["no connection", "bad"];
  return isStored ? ["unfinished", "warn"] : DOING[driver];
}

export function showHeader(run, isAnswering) {
  const { observation, metrics, stop, title, task } = run, why = observation.ending ?? stop?.why;
  setText($("title"), (document.title = task ? `${title}: ${task}` : title));
  setText($("goal"), observation.goal);
  const badges = [
    standing(run, isAnswering),
    [`sees: ${observation.level}`, ""],
    ...(metrics.stuck ? [["stuck", "bad"]] : []),
    ...metrics.not_comparable_because.map((cause) => [`not comparable: ${cause}`, "warn"]),
  ];
  update($("badges"), badges, () => badges.map(([text, mood]) => element("span", `badge ${mood}`, text)));
  $("drivers").hidden = run.is_stored || Boolean(observation.ending);
  $("ending").hidden = !why;
  $("ending").className = metrics.success ? "good" : "warn";
  if (why) {
    const reason = metrics.gave_up ? `The task was lost: ${metrics.gave_up}.` : REASONS[why];
    const detail = observation.ending ? "" : stop.detail;
    const words = [reason ?? `It ended: ${inPlainWords(why)}.`, detail, `Actions taken: ${count(metrics.steps)}.`];
    setText($("ending"), words.filter(Boolean).join(" "));
  }
}

export function showNotes({ objectives, notes, assumptions }) {
  update($("objectives"), objectives, () => objectives.map((text) => element("li", "", text)));
  const guesses = Object.entries(assumptions).map(([topic, text]) => [`${topic} (assumed)`, text]);
  showPairs($("notes"), [...Object.entries(notes), ...guesses], objectives.length ? "" : "None yet.");
}
