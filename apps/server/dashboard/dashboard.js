// Follows the run, and shows one step of it: the newest, or one that was chosen.

import { showControls, whenAPersonActs } from "./controls.js";
import { $, count, setText, update } from "./dom.js";
import { entryParts, markInFeed, showFeed, whenStepIsChosen } from "./feed.js";
import { showAtlas } from "./maps.js";
import { fetchMotion, playMotion, stopMotion } from "./motion.js";
import { showCharts, showHeader, showNotes, showSight } from "./panels.js";
import { keepToken, read, request } from "./server.js";

const WAIT_SECONDS = 2, RETRY_MS = 1000;
const MOST_BEHIND = 3; // steps, beyond which it skips to the newest

let latest = null, isAnswering = true;
let chosenStep = null; // null while live
let shownStep = null; // of the picture. Its number is shown only with it.
let isReplaying = false, isShowing = false;

const lastStep = () => latest.observation.id;
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

function showTimeLine() {
  $("scrub").max = lastStep();
  $("scrub").value = (isAnswering ? chosenStep : null) ?? shownStep ?? 0;
  $("position").value = `${count(shownStep ?? 0)} of ${count(lastStep())}`;
  $("live").setAttribute("aria-pressed", chosenStep === null);
  setText($("live"), latest.is_stored || latest.observation.ending || latest.stop ? "End" : "Live");
  $("replay").setAttribute("aria-pressed", isReplaying);
  showCharts(latest, chosenStep === null ? null : shownStep);
  markInFeed(chosenStep === null ? null : shownStep);
}

function showStep(line) {
  shownStep = line.step;
  showSight(line);
  update($("now"), [line.step, line.action, line.reasoning], () => entryParts(line));
  if (line.trail) showAtlas(line.trail);
  showTimeLine();
}

function nextStep() {
  if (chosenStep !== null) return chosenStep;
  const behind = lastStep() - shownStep;
  return shownStep !== null && behind > 0 && behind <= MOST_BEHIND ? shownStep + 1 : lastStep();
}

/** The newest step came with the overview, so it can be shown when the server has gone. */
function newestLine() {
  return { ...latest.feed.findLast((it) => it.step === lastStep()), ...latest.observation, step: lastStep() };
}

async function catchUp() {
  if (isShowing) return;
  isShowing = true;
  for (let step; (step = nextStep()) !== shownStep;) {
    const choice = chosenStep;
    const [line, motion] = await Promise.all([read(`watch/${step}`), fetchMotion(step, isReplaying)]);
    if (choice !== chosenStep) continue;
    if (!line) {
      chosenStep = shownStep === lastStep() || choice === null ? null : shownStep;
      isReplaying = false;
      if (chosenStep === null) showStep(newestLine());
      break;
    }
    const playing = playMotion(motion, () => choice === null && lastStep() > step);
    showStep(line);
    await playing;
    if (isReplaying && chosenStep === step) {
      await pause(motion ? 150 : 600);
      if (isReplaying && chosenStep === step) chosenStep = step < lastStep() ? step + 1 : null;
      isReplaying &&= chosenStep !== null;
    }
  }
  isShowing = false;
  showTimeLine();
}

function choose(step, thenReplay = false) {
  [chosenStep, isReplaying] = [step, thenReplay];
  stopMotion();
  if (step === null && shownStep !== lastStep()) showStep(newestLine());
  catchUp();
}

function takeIn(run) {
  const birth = (it) => it?.version.split("-")[0], isAnotherServer = birth(run) !== birth(latest);
  latest = run;
  showNotes(run.observation);
  showFeed(run.feed, isAnotherServer);
  if (isAnotherServer) {
    [chosenStep, isReplaying] = [null, false];
    $("places").replaceChildren();
    showStep(newestLine());
    showAtlas(run.observation.scene?.map_name ? [[run.observation.scene.map_name, ...run.observation.scene.position]] : []);
  }
  showTimeLine();
  catchUp();
}

function farewell() {
  const isOver = latest?.observation.ending || latest?.stop;
  if (isOver) return `The server has closed. To look through this run, give its folder, ${latest.folder}, to gbcore view.`;
  return "The server is not answering. This is the last that it sent.";
}

/** The server answers when there is news, so even a hidden page, whose timers crawl, keeps up. */
async function poll() {
  let trouble = "";
  try {
    const response = await request(`watch?after=${latest?.version ?? ""}&wait=${isAnswering ? WAIT_SECONDS : 0}`);
    $("sign-in").hidden = response.status !== 401;
    if (response.status === 200) takeIn(await response.json());
    else if (!response.ok) trouble = response.status === 401 ? "This server needs its token." : (await response.json()).detail;
  } catch (cause) {
    trouble = farewell();
    if (!["TypeError", "TimeoutError", "AbortError"].includes(cause.name)) reportError(cause);
  }
  isAnswering = !trouble;
  setText($("trouble"), trouble);
  $("trouble").hidden = !trouble;
  document.querySelector("main").hidden = !latest;
  if (latest) {
    showHeader(latest, isAnswering);
    showControls(latest.driver, isAnswering && !latest.is_stored && !latest.observation.ending);
  }
}

$("scrub").oninput = () => choose($("scrub").valueAsNumber);
$("live").onclick = () => choose(null);
$("replay").onclick = () => {
  if (isReplaying) choose(shownStep);
  else choose(shownStep < lastStep() ? shownStep + 1 : 0, true);
};
whenStepIsChosen(choose);
whenAPersonActs(() => chosenStep === null || choose(null));
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  keepToken($("token").value.trim());
};

keepToken(new URLSearchParams(location.hash.slice(1)).get("token"));
for (;;) {
  await poll();
  if (!isAnswering) await pause(RETRY_MS);
}
