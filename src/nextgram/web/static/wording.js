// The server's errors and notes in the page's words. It marks each option that it names.

const OPTION = /\ufdd0(\w+)(?:=([^\ufdd1]*))?\ufdd1/g;
/** The labels of the controls, where they are not just the option's name. */
const LABELS = {
  by: "Divide by",
  column: "Text column",
  count: "Texts",
  date: "Date column",
  header: "First row",
  include: "Words to include",
  keep_licence: "Keep licences",
  lowercase: "Ignore letter case",
  query: "Search for",
  smooth: "Smoothing",
  split: "One item a line",
  stop_words: "Skip common English words",
  tokenizer: "Tokens",
  where: "Only rows where",
};

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function spell(_, keyword, value) {
  const label = `“${LABELS[keyword] ?? capital(keyword.replaceAll("_", " "))}”`;
  if (keyword === "header" && value) value = value === "False" ? "Data" : "Column names";
  return value === undefined || keyword === "split" ? label : `${label} set to ${value}`;
}

export function sentence(message) {
  const text = message.replace(OPTION, spell);
  const startsWithFile = /^\S+\.\w/.test(text);
  return (startsWithFile ? text : capital(text)) + (/[.?]$/.test(text) ? "" : ".");
}
