// Saving the view as a PNG that says what it shows.

import { element } from "./dom.js";
import { INK, fillBox, shortened, sizedContext, textWidth, write } from "./paint.js";
import { clockText } from "./words.js";

const TITLE_HEIGHT = 30;

export function savePicture({ canvas, data, index, preferences }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const sheet = element("canvas");
  const context = sizedContext(sheet, width, height + TITLE_HEIGHT);
  fillBox(context, INK.page, 0, 0, width, height + TITLE_HEIGHT);
  context.drawImage(canvas, 0, TITLE_HEIGHT, width, height);
  const time = data.times[index];
  const clock = `${data.clock} ${clockText(data, time, preferences.zoneFor(data))}`;
  const when = data.realTimes ? clock : `${clock} (placeholder time)`;
  const title = shortened(context, data.title, width - textWidth(context, when, 15) - 30, 15, 600);
  write(context, title, 7, 16, { size: 15, weight: 600 });
  write(context, when, width - 7, 16, { size: 15, align: "right" });
  const stamp = new Date(time).toISOString().slice(0, 16).replace(/[-:]/g, "");
  sheet.toBlob((blob) => {
    const href = URL.createObjectURL(blob);
    element("a", { href, download: `nowcast-${stamp}Z.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}
