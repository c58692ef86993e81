// All text from the game or the agent goes in through textContent, and so stays text.

const POLL_MS = 250;
const CHARTS = {
  tiles: "Tiles", maps: "Maps", subgoals: "Subgoals",
  battles: "Battles", tokens: "Tokens", stuck_for: "Nothing new for",
};
const PAD = { "←": "left", "↑": "up", "↓": "down", "→": "right", A: "a", B: "b", Start: "start", Select: "select" };
const KEYS = {
  ArrowLeft: "left", ArrowUp: "up", ArrowDown: "down", ArrowRight: "right",
  x: "a", z: "b", Enter: "start", Backspace: "select",
};
const TILES = {
  "#": "#333950", ".": "#c9cbb8", '"': "#5fae6e", "~": "#4f86d9", "=": "#9b7a55",
  "@": "#ff6b6b", P: "#f2c266", S: "#d8b48a", I: "#d79cff", D: "#7cb7ff",
};
const CELL = 28;

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

let token = new URLSearchParams(location.hash.slice(1)).get("token") ?? sessionStorage.token;
let latest = null;
let shownStep = null; // null while live
let isActing = false;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function request(path, body) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  if (!body) return fetch(path, { headers });
  headers["content-type"] = "application/json";
  return fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
}

function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join("; ") || "none";
  if (value === null || typeof value !== "object") return String(value);
  return Object.entries(value).map(([name, each]) => `${name} ${inWords(each)}`).join(", ");
}

function showPairs(list, pairs, otherwise) {
  const rows = pairs.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  list.replaceChildren(...(rows.length || !otherwise ? rows : [element("dt", "", otherwise)]));
}

function drawMap({ left, top, rows }) {
  const canvas = $("map"), pen = canvas.getContext("2d"), columns = rows[0]?.length ?? 0;
  canvas.width = (columns + 1) * CELL;
  canvas.height = (rows.length + 1) * CELL;
  Object.assign(pen, { font: "600 14px system-ui", textAlign: "center", textBaseline: "middle" });
  const write = (text, x, y) => pen.fillText(text, (x + 0.5) * CELL, (y + 0.5) * CELL);
  pen.fillStyle = "#9aa1b9";
  for (let x = 0; x < columns; x++) write(left + x, x + 1, 0);
  rows.forEach((row, y) => {
    pen.fillStyle = "#9aa1b9";
    write(top + y, 0, y + 1);
    [...row].forEach((cell, x) => {
      pen.fillStyle = TILES[cell] ?? "#8d9076";
      pen.fillRect((x + 1) * CELL, (y + 1) * CELL, CELL - 1, CELL - 1);
      pen.fillStyle = "#12141c";
      if (!'#."~='.includes(cell)) write(cell, x + 1, y + 1);
    });
  });
}

function showSight({ screen, state, scene, map, recognised_text: recognised }) {
  $("screen").src = `data:image/png;base64,${screen}`;
  const fields = Object.entries(state).map(([name, value]) => [name, inWords(value)]);
  showPairs($("state"), fields, "Only the screen.");
  $("map-card").hidden = !map;
  if (map) {
    drawMap(map);
    $("map-name").textContent = `Map: ${scene.map_name}`;
    const things = map.things.map(({ name, tile }) => `${name} (${tile.join(", ")})`);
    const doors = Object.entries(map.doors).map(([name, tile]) => `to ${name} (${tile.join(", ")})`);
    $("nearby").textContent = [...things, ...doors].join(" · ");
  }
  $("scene-card").hidden = !(scene?.text || scene?.menu);
  $("scene-text").textContent = scene?.text ?? "";
  const option = (text, at) => element("span", at === scene.menu.cursor ? "badge good" : "badge", text);
  $("recognised-card").hidden = !recognised;
  $("recognised-text").textContent = recognised ?? "";
  $("options").replaceChildren(...(scene?.menu?.options ?? []).map(option));
}

function showFeed(lines) {
  const articles = lines.toReversed().map((line) => {
    const who = line.by === "human" ? " (a person)" : "";
    const heading = element("p", "",
      element("span", "quiet", `${line.step ?? "–"}${who}`),
      element("code", "", line.action ?? "the start"),
      element("span", line.status ?? "", line.status ?? ""));
    const article = element("article", "",
      heading,
      element("p", "reasoning", line.reasoning ?? ""),
      element("p", "quiet", line.detail ?? ""),
      element("p", "said", line.said?.join(" ") ?? ""));
    if (line.step !== undefined) article.onclick = () => scrubTo(line.step);
    return article;
  });
  $("feed").replaceChildren(...(articles.length ? articles : [element("p", "quiet", "Nothing yet.")]));
}

function showCharts() {
  const { series, metrics } = latest, steps = Math.max(metrics.steps, 1);
  $("charts").replaceChildren(...Object.entries(CHARTS).map(([name, label]) => {
    const highest = Math.max(...series[name], latest.full_scale[name] ?? 0, 1);
    const points = series[name].map((value, at) => `${series.steps[at] / steps},${1 - value / highest}`);
    const x = shownStep / steps;
    const marker = shownStep === null ? [] : [shape("line", { x1: x, x2: x, y1: 0, y2: 1 })];
    const figure = count(metrics[name]) + (name === "subgoals" ? ` of ${latest.full_scale.subgoals}` : "");
    return element("div", "", element("span", "quiet", label), element("b", "", figure),
      shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        shape("polyline", { points: points.join(" ") }), ...marker));
  }));
  const kinds = Object.entries(metrics.actions).map(([name, times]) => `${name} ${count(times)}`);
  $("figures").textContent = [
    `${count(Math.round(metrics.seconds))} s`, `${count(metrics.frames)} frames`,
    `${count(metrics.map_changes)} map changes`, `${count(metrics.invalid)} invalid`, ...kinds,
  ].join(" · ");
}

function showHeader() {
  const { observation, metrics, driver, title, task } = latest, { ending } = observation;
  document.title = $("title").textContent = task ? `${title}: ${task}` : title;
  $("goal").textContent = observation.goal;
  const doing = { agent: ["playing", "good"], human: ["taken over", "warn"], nobody: ["paused", "warn"] };
  const badges = [
    ending ? [`over: ${ending.replace("_", " ")}`, metrics.success ? "good" : "bad"] : doing[driver],
    [`sees: ${observation.level}`, ""],
    ...(metrics.stuck ? [["stuck", "bad"]] : []),
    ...metrics.not_comparable_because.map((why) => [`not comparable: ${why}`, "warn"]),
  ];
  $("badges").replaceChildren(...badges.map(([text, mood]) => element("span", `badge ${mood}`, text)));
  $("pause").textContent = driver === "nobody" ? "Resume" : "Pause";
  $("take-over").textContent = driver === "human" ? "Hand back" : "Take over";
  $("pause").disabled = $("take-over").disabled = Boolean(ending);
  $("controls").hidden = driver !== "human" || Boolean(ending);
}

function showTimeLine() {
  const last = latest.observation.id;
  $("scrub").max = last;
  $("scrub").value = shownStep ?? last;
  $("position").value = `${count(shownStep ?? last)} of ${count(last)}`;
  $("live").setAttribute("aria-pressed", shownStep === null);
  showCharts();
}

function show() {
  const { objectives, notes, assumptions } = latest.observation;
  showHeader();
  showTimeLine();
  $("objectives").replaceChildren(...objectives.map((text) => element("li", "", text)));
  const guesses = Object.entries(assumptions).map(([topic, text]) => [`${topic} (assumed)`, text]);
  showPairs($("notes"), [...Object.entries(notes), ...guesses], objectives.length ? "" : "None yet.");
  if (shownStep === null) {
    showSight(latest.observation);
    showFeed(latest.feed);
  }
}

async function scrubTo(step) {
  shownStep = step;
  showTimeLine();
  const past = await (await request(`watch/${step}`)).json();
  if (shownStep === step) {
    showSight(past);
    showFeed([past]);
  }
}

function goLive() {
  shownStep = null;
  show();
}

async function refresh() {
  let trouble = "";
  try {
    const response = await request(`watch?after=${latest?.version ?? ""}`);
    $("sign-in").hidden = response.status !== 401;
    if (response.status === 200) {
      latest = await response.json();
      show();
    } else if (!response.ok) {
      trouble = response.status === 401 ? "This server needs its token." : (await response.json()).detail;
    }
  } catch {
    trouble = "The server is not answering. This is the last that it sent.";
  }
  $("trouble").textContent = trouble;
  $("trouble").hidden = !trouble;
  document.querySelector("main").hidden = !latest;
}

async function toggle(driver) {
  await request("driver", { driver: latest.driver === driver ? "agent" : driver });
  document.activeElement.blur(); // or Enter, which is start, would click the button again
  await refresh();
}

async function act(action) {
  if (isActing) return;
  isActing = true;
  try {
    const reply = await (await request("human/action", { action })).json();
    $("answer").textContent = [reply.action, reply.status, reply.detail].filter(Boolean).join(": ");
  } finally {
    isActing = false;
  }
  shownStep = null;
  await refresh();
}

function keepToken() {
  if (token) sessionStorage.token = token;
  history.replaceState(null, "", location.pathname);
}

$("pause").onclick = () => toggle("nobody");
$("take-over").onclick = () => toggle("human");
$("scrub").oninput = () => scrubTo($("scrub").valueAsNumber);
$("live").onclick = goLive;
$("pad").append(...Object.entries(PAD).map(([label, name]) => {
  const button = element("button", "", label);
  button.ariaLabel = name;
  button.onclick = () => act(`press(${name})`);
  return button;
}));
$("typing").onsubmit = (event) => {
  event.preventDefault();
  act($("typed").value);
};
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token = $("token").value.trim();
  keepToken();
};
document.onkeydown = (event) => {
  const isOurs = !event.ctrlKey && !event.metaKey && !event.altKey && event.target.tagName !== "INPUT";
  if (latest?.driver === "human" && isOurs && KEYS[event.key]) {
    event.preventDefault();
    act(`press(${KEYS[event.key]})`);
  }
};

keepToken();
for (;;) {
  await refresh();
  await new Promise((wake) => setTimeout(wake, document.hidden ? 8 * POLL_MS : POLL_MS));
}
