// Showing numbers, tokens and spans. The server counts code points, and strings here count UTF-16.

const NAMES = { "<s>": "start", "</s>": "end", "<unk>": "unknown" };

export const number = (value, digits = 0) =>
  value === null ? "∞" : value.toLocaleString("en", { maximumFractionDigits: digits });

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(share) {
  const digits = { style: "percent", maximumSignificantDigits: share < 0.995 ? 2 : 3 };
  return share && share < 1e-6 ? "<0.0001%" : share.toLocaleString("en", digits);
}

export const isMarker = (token) => Object.hasOwn(NAMES, token);

export const spelt = (token) =>
  isMarker(token) ? NAMES[token] : token.replaceAll(" ", "␣").replaceAll("\n", "↵");

/** `text` in pieces, with `wrap(piece, span)` for each span. Spans that overlap share the text. */
export function marked(text, spans, wrap) {
  const points = Array.from(text);
  const pieces = [];
  let done = 0;
  for (const span of spans) {
    const start = Math.max(span.start, done);
    if (span.end <= start && span.start < span.end) continue;
    pieces.push(points.slice(done, start).join(""));
    pieces.push(wrap(points.slice(start, span.end).join(""), span));
    done = Math.max(span.end, start);
  }
  return [...pieces, points.slice(done).join("")];
}

/** The server's spans, with offsets that a string here understands. */
export function inUnits(text, spans) {
  const offsets = [0];
  for (const point of text) offsets.push(offsets.at(-1) + point.length);
  return spans.map((span) => ({ ...span, start: offsets[span.start], end: offsets[span.end] }));
}

/** The items of a list with commas between. */
export const listed = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
