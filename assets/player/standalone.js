// The player in a page of its own, such as a case review.

import { element } from "./dom.js";
import { Player } from "./player.js";

export function mountLoop(host, { name, style }, base64) {
  const shadow = host.attachShadow({ mode: "open" });
  shadow.append(element("style", {}, style));
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const player = new Player(shadow);
  player.load(bytes);
  (window.nowcastLoops ??= {})[name] = player;
}
