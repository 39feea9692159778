// The player as a Streamlit component. Streamlit calls this again whenever anything near it changes.

import { Player } from "./player.js";

const LEAST_HEIGHT = 380;
const BOTTOM_MARGIN = 6;
const GLIMPSE = 52; // of whatever follows the loop, so that the user knows to scroll
const PAGE = '[data-testid="stMainBlockContainer"]';

export default function ({ data, parentElement, setTriggerValue }) {
  const split = data.indexOf(10); // a line of JSON, then the loop
  const { key, ...fixed } = JSON.parse(new TextDecoder().decode(data.subarray(0, split)));
  // Kept on the window, because Streamlit may replace the element; streamlit_remote.js shares it.
  const slot = ((window.nowcastSlots ??= {})[key] ??= {});
  if (slot.parent !== parentElement) {
    slot.release?.();
    mount(slot, parentElement, fixed);
  }
  slot.player.report = setTriggerValue;
  if (!sameBytes(slot.bytes, data)) {
    slot.bytes = data;
    slot.player.load(data.subarray(split + 1), slot.player.position ?? slot.position);
    if (slot.options) slot.player.setOptions(slot.options);
  }
  return slot.release;
}

function mount(slot, parent, { autoplay, height, leave }) {
  const player = new Player(parent, { autoplay });
  player.options = { seek: slot.sought };
  const fit = () => (player.root.style.height = `${height ?? heightLeft(player.root, leave)}px`);
  const observer = new ResizeObserver(fit);
  observer.observe(player.host.closest(PAGE) ?? document.body);
  window.addEventListener("resize", fit);
  fit();
  const release = () => {
    if (slot.player !== player) return;
    const kept = { position: player.position, sought: player.options.seek };
    Object.assign(slot, kept, { player: null, parent: null, bytes: null, options: null });
    observer.disconnect();
    window.removeEventListener("resize", fit);
    player.destroy();
  };
  Object.assign(slot, { player, parent, release });
}

// The rest of the first screen. A loop that starts below it gets most of a screen instead.
function heightLeft(root, leave) {
  const page = (root.getRootNode().host?.closest(PAGE) ?? document.body).getBoundingClientRect();
  const { top, bottom } = root.getBoundingClientRect();
  const margin = page.bottom - bottom > 2 * GLIMPSE ? GLIMPSE : BOTTOM_MARGIN;
  const left = window.innerHeight - (top - page.top) - Math.max(margin, leave);
  return Math.floor(
    left > 0.3 * window.innerHeight ? Math.max(left, LEAST_HEIGHT) : 0.75 * window.innerHeight,
  );
}

function sameBytes(a, b) {
  if (a?.length !== b.length) return false;
  for (let i = 0; a !== b && i < b.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
