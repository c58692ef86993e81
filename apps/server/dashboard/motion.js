// Plays an action's pictures over its last one.

import { $ } from "./dom.js";
import { request } from "./server.js";

const WIDTH = 160, HEIGHT = 144, FRAME_MS = 1000 / 59.73;
const LONGEST_MS = 2000, PATIENCE_MS = 3000;

const canvas = $("motion"), pen = canvas.getContext("2d");
const wantsStills = matchMedia("(prefers-reduced-motion: reduce)");
let playing = null;

/** Null if it has none, or if nobody would see it. */
export async function fetchMotion(step, isAskedFor = false) {
  if (document.hidden || (wantsStills.matches && !isAskedFor)) return null;
  try {
    const response = await request(`watch/${step}/motion`, { patience: PATIENCE_MS });
    if (response.status !== 200) return null;
    const strip = await createImageBitmap(await response.blob());
    return { strip, framesApart: Number(response.headers.get("frames-apart")) };
  } catch {
    return null;
  }
}

export function stopMotion() {
  playing = null;
  canvas.hidden = true;
}

/** At the game's own pace, or faster if it is long or `isHurried` says that more is waiting. */
export async function playMotion(motion, isHurried = () => false) {
  if (!motion) return stopMotion();
  const pictures = motion.strip.height / HEIGHT;
  const eachMs = Math.min(motion.framesApart * FRAME_MS, LONGEST_MS / pictures);
  playing = motion;
  canvas.hidden = false;
  for (let at = 0; at < pictures && playing === motion && !document.hidden; at++) {
    pen.drawImage(motion.strip, 0, at * HEIGHT, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT);
    await new Promise((wake) => setTimeout(wake, isHurried() ? eachMs / 3 : eachMs));
  }
  motion.strip.close();
  if (playing === motion) stopMotion();
}
