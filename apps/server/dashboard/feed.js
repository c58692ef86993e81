// The history, newest first. An entry is made once, and none moves while someone is reading.

import { $, count, element, setText } from "./dom.js";
import { read } from "./server.js";

const MOST_ENTRIES = 300, PAGE = 30;

const list = $("feed");
let newest = [], isHovered = false, onChoice, generation = 0;

const numberOf = (article) => Number(article.dataset.number);
const onlyInvalid = () => $("only-invalid").checked;
const isWanted = (line) => !onlyInvalid() || line.kind === "refusal";

export function entryParts(line) {
  const who = line.by === "human" ? " (a person)" : "";
  return [
    element("p", "",
      element("span", "quiet", `${line.step ?? "–"}${who}`),
      element("code", "", line.action ?? "the start"),
      element("span", line.status ?? "", line.status ?? "")),
    element("p", "reasoning", line.reasoning ?? ""),
    element("p", "quiet", line.detail ?? ""),
    element("p", "said", line.said?.join(" ") ?? ""),
  ];
}

function entry(line) {
  const article = element("article", "", ...entryParts(line));
  article.dataset.number = line.number;
  if (line.step !== undefined) {
    article.dataset.step = line.step;
    article.tabIndex = 0;
    article.onclick = () => getSelection().isCollapsed && onChoice(line.step);
    article.onkeydown = (event) => event.key === "Enter" && onChoice(line.step);
  }
  return article;
}

// All that is wanted up to this number is listed, as far back as the list goes.
let listedTo = -1;

function append(lines) {
  list.append(...lines.toReversed().map(entry));
  $("older").hidden = lines.length < PAGE || lines[0].number === 0;
}

async function listAnew() {
  const own = ++generation, last = newest.at(-1)?.number ?? -1;
  const lines = onlyInvalid() ? await read(`watch/history?before=${last + 1}&invalid=true`) : newest;
  if (!lines || own !== generation) return;
  list.replaceChildren();
  append(lines);
  listedTo = last;
  takeInNews(true);
}

async function showOlder() {
  const own = generation, oldest = list.lastElementChild;
  const lines = await read(`watch/history?before=${numberOf(oldest)}&invalid=${onlyInvalid()}`);
  if (lines && own === generation && oldest === list.lastElementChild) append(lines);
}

function takeInNews(isAskedFor = false) {
  const waiting = (newest.at(-1)?.number ?? -1) - listedTo;
  const isBeingRead = list.children.length && (isHovered || $("scroller").scrollTop > 0);
  $("newer").disabled = isAskedFor || !isBeingRead || waiting <= 0;
  setText($("newer"), $("newer").disabled ? "Up to date" : `${count(waiting)} newer`);
  if (!$("newer").disabled || !waiting) return;
  if (waiting < 0 || waiting > newest.length) return listAnew();
  list.prepend(...newest.slice(-waiting).filter(isWanted).toReversed().map(entry));
  listedTo += waiting;
  while (list.children.length > MOST_ENTRIES) {
    list.lastElementChild.remove();
    $("older").hidden = false;
  }
}

export function showFeed(lines, isAnotherServer) {
  newest = lines;
  if (isAnotherServer) listAnew();
  else takeInNews();
}

export function markInFeed(step) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  list.querySelector(`[data-step="${step}"]`)?.setAttribute("aria-current", "step");
}

export function whenStepIsChosen(show) {
  onChoice = show;
}

$("scroller").onpointerenter = () => (isHovered = true);
$("scroller").onpointerleave = (event) => {
  isHovered = false;
  if (event.pointerType === "mouse") takeInNews(); // a finger leaves before its click
};
$("scroller").onscroll = () => takeInNews();
$("newer").onclick = () => {
  $("scroller").scrollTop = 0;
  takeInNews(true);
};
$("older").onclick = showOlder;
$("only-invalid").onchange = listAnew;
