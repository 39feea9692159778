// Draws a review's charts, and lets them and its times move the loop of scans.

const { charts, config } = JSON.parse(document.getElementById("charts").textContent);
const font = { family: getComputedStyle(document.body).fontFamily, color: "#39424f" };

document.querySelectorAll(".chart").forEach(async (host, index) => {
  const { figure, moves } = charts[index];
  const { data, layout } = JSON.parse(figure);
  await Plotly.newPlot(host, data, { ...layout, font }, config);
  if (!moves) return;
  host.on("plotly_click", ({ points: [{ x }] }) => {
    const [day, clock = "00:00"] = x.split(/[ T]/); // plotly leaves out midnight, and the zone
    window.nowcastLoops[moves].seek(`${day}T${clock.slice(0, 8)}Z`);
  });
});

for (const button of document.querySelectorAll(".seek")) {
  button.addEventListener("click", () => {
    window.nowcastLoops.scans.seek(button.dataset.time);
    document.getElementById("scans").scrollIntoView();
  });
}
