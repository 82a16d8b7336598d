// Changing a person's text as typing would, so that Ctrl+Z takes it back.

/** Put `text` in place of a range of a text box. It gets an "input" event, and the focus. */
export function edit(box, start, end, text) {
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  // Deprecated, but nothing else adds to the browser's own history of edits.
  if (!document.execCommand("insertText", false, text)) {
    box.setRangeText(text, start, end, "end");
    box.dispatchEvent(new Event("input"));
  }
}

/** The one range, from `start` to `end` of `before`, that became `text` in `after`. */
export function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}
