// All text from the game or the agent goes in as text nodes, and so stays text.

export const $ = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const inPlainWords = (name) => name.replaceAll("_", " ");

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const shown = new WeakMap();

/** Draws only when the value has changed, since drawing loses a selection, a scroll and a click. */
export function update(parent, value, children) {
  const key = JSON.stringify(value);
  if (shown.get(parent) === key) return;
  shown.set(parent, key);
  parent.replaceChildren(...children(value));
}

export const setText = (parent, text) => update(parent, text ?? "", (it) => [it]);

export function showPairs(list, pairs, otherwise) {
  update(list, [pairs, otherwise], () => {
    const rows = pairs.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
    return rows.length || !otherwise ? rows : [element("dt", "", otherwise)];
  });
}
