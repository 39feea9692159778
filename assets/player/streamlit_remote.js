// Hands a page's small, frequent changes to the player that streamlit.js mounted under the same key.

export default function ({ data: { key, options } }) {
  const slot = ((window.nowcastSlots ??= {})[key] ??= {});
  if (JSON.stringify(slot.options) === JSON.stringify(options)) return;
  slot.options = options;
  slot.player?.setOptions(options);
}
