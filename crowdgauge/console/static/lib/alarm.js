// The sound and the flash of a new alert. A browser plays nothing until someone has clicked or typed on the page.

import { useEffect, useRef, useState } from "preact/hooks";

/** @typedef {"critical" | "warning"} Tone */

const NOTES_HZ = { critical: [880, 660, 880, 660], warning: [660, 520] };
const REPEAT_MS = { critical: 8000, warning: 60_000 };
const NOTE_S = 0.2;
const FLASH_MS = 1000; // well under the three a second that can set off a seizure
const audio = new AudioContext();
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => audio.resume());

/** @param {Tone} tone */
function play(tone) {
  NOTES_HZ[tone].forEach((frequency, index) => {
    const start = audio.currentTime + index * NOTE_S;
    const [note, volume] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.4, start).exponentialRampToValueAtTime(0.01, start + NOTE_S);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + NOTE_S);
  });
}

/**
 * Sounds at once for a cause that is new, and again and again while any is left. Muting lasts as long as the tab.
 * @param {string[]} causes @param {Tone} tone
 */
export function useAlarm(causes, tone) {
  const [muted, setMuted] = useState(sessionStorage.getItem("muted") === "true");
  const last = useRef({ causes: new Set(), time: 0 });
  const blocked = audio.state !== "running";
  useEffect(() => {
    if (muted || blocked) return;
    const due = performance.now() - last.current.time > REPEAT_MS[tone];
    if (causes.some((cause) => due || !last.current.causes.has(cause))) {
      play(tone);
      last.current.time = performance.now();
    }
    last.current.causes = new Set(causes);
  });

  function toggle() {
    const next = !muted && !blocked;
    sessionStorage.setItem("muted", String(next));
    setMuted(next);
    if (!next) play("warning");
  }
  return { silent: muted || blocked, toggle };
}

/**
 * One switch for all that flashes: it keeps them in step, and costs far less than an animation on each.
 * @param {boolean} flashing
 */
export function useFlash(flashing) {
  useEffect(() => {
    const steady = matchMedia("(prefers-reduced-motion: reduce)");
    const switchOver = () => document.body.classList.toggle("lit-up", steady.matches || undefined);
    const timer = flashing ? setInterval(switchOver, FLASH_MS / 2) : undefined;
    return () => clearInterval(timer);
  }, [flashing]);
}
