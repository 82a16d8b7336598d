// Building elements. Strings always become text nodes, so no text is ever read as markup.

/** `h("a.big", { href }, "text")`. A property that starts with "--" is a CSS variable. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  put(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

/** Replace an element's children. Lists are flattened, and null and false are left out. */
export function put(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  const fragment = new DocumentFragment();
  for (const child of kept) fragment.append(child); // They can be too many to pass as arguments.
  element.replaceChildren(fragment);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return put(element, children);
}

export function icon(path) {
  const frame = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", frame, svg("path", { d: path }));
}

export function saveAs(name, blob) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Ask anew for all that comes from the server. An outlet sees to those inside it. */
export function updateOutlets(element) {
  element.querySelectorAll(".outlet:not(.outlet *)").forEach((one) => one.update?.());
}

/** `action`, put off until the calls to it pause. */
export function settled(action, milliseconds = 250) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
