// Building elements. Text always goes in as text, because titles and labels come from users.

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 3 5 8l5.5 5 1.2-1.3L7.7 8l4-3.7z",
  play: "M4 2.5v11L13.5 8z",
  pause: "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
  forward: "M5.5 3 11 8l-5.5 5-1.2-1.3L8.3 8l-4-3.7z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
  save: "M7 2h2v5h3l-4 4-4-4h3zM2 12h12v2H2z",
  expand: "M2 2h5v2H4v3H2zM9 2h5v5h-2V4H9zM2 9h2v3h3v2H2zM12 9h2v5H9v-2h3z",
};

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function iconButton(icon, label, onclick) {
  const button = element("button", { className: "icon", onclick });
  setIcon(button, icon, label);
  return button;
}

export function setIcon(button, icon, label) {
  if (button.title === label) return;
  button.title = button.ariaLabel = label;
  button.innerHTML = `<svg viewBox="0 0 16 16"><path d="${ICONS[icon]}"/></svg>`;
}

// `options` are [value, text] pairs.
export function dropDown(label, options, chosen, onChoose) {
  const choices = options.map(([value, text]) => element("option", { value }, text));
  const select = element("select", { title: label, ariaLabel: label }, ...choices);
  select.value = chosen;
  select.onchange = () => onChoose(select.value);
  return select;
}

export function checkBox(label, checked, onToggle) {
  const box = element("input", {
    type: "checkbox",
    checked,
    onchange: () => onToggle(box.checked),
  });
  return element("label", {}, box, label);
}
