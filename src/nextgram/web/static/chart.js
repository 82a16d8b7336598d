// Draws the server's Vega-Lite specs. Vega is large, so it loads with the first chart.

import { h, put } from "./dom.js";
import { number } from "./text.js";
import { hideTip, showTip } from "./tip.js";

let loading = null;

function loadVega() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Error("the chart library could not be loaded"));
    };
    document.head.append(h("script", { type: "module", src: "vega.js", onload: resolve, onerror }));
  });
  return loading;
}

function tooltip(_handler, event, _item, value) {
  if (!value || typeof value !== "object") return hideTip();
  const rows = Object.entries(value).map(([name, one]) => [
    h("dt", {}, name.replaceAll("_", " ")),
    h("dd", {}, typeof one === "number" && name !== "section" ? number(one, 1) : String(one)),
  ]);
  showTip(event.target, h("dl", {}, rows));
}

/** `fit` is the element whose width the chart takes; `pick` gets the datum of a clicked mark. */
export async function chart(spec, { fit, pick } = {}) {
  await loadVega();
  const size = fit && {
    width: Math.max(fit.clientWidth, 280),
    height: 260,
    autosize: { type: "fit-x", contains: "padding" },
  };
  const config = { ...spec.config, font: getComputedStyle(document.body).fontFamily };
  config.legend = { ...config.legend, orient: "top", columns: fit?.clientWidth < 500 ? 2 : 5 };
  config.axisX = { ...config.axisX, labelOverlap: "greedy", labelSeparation: 4 };
  const holder = h("div");
  // With `ast`, Vega interprets its expressions and needs no eval; CSS gives the colours.
  const options = { ast: true, renderer: "svg", actions: false, defaultStyle: false, tooltip };
  const plain = {
    ...spec,
    ...size,
    config,
    title: undefined,
    background: "transparent",
    padding: 4,
  };
  const { view } = await window.vegaEmbed(holder, plain, options);
  if (pick) view.addEventListener("click", (_, item) => item?.datum && pick(item.datum));
  return put(h(".chart", { role: "img", "aria-label": spec.title }), holder);
}
