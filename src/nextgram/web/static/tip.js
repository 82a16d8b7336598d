// The one tooltip, placed by what it is about.

import { h, put } from "./dom.js";

const MARGIN = 8;
const tip = h(".tip", { role: "tooltip", id: "tip", hidden: true });
document.body.append(tip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());

export function showTip(target, ...content) {
  put(tip, content).hidden = false;
  const box = target.getBoundingClientRect();
  const left = Math.min(
    box.left + (box.width - tip.offsetWidth) / 2,
    innerWidth - tip.offsetWidth - MARGIN,
  );
  const above = box.top - tip.offsetHeight - MARGIN;
  tip.style.left = `${Math.max(left, MARGIN) + scrollX}px`;
  tip.style.top = `${(above > 0 ? above : box.bottom + MARGIN) + scrollY}px`;
}

export function hideTip() {
  tip.hidden = true;
}
