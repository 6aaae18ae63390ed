// A source's table with filters and an order, and the XQuery that they come to.

import { call } from "./calls.js";
import { button, make } from "./dom.js";
import { numericColumns } from "./results.js";

const COMPARISON = /^(<=|>=|!=|<|>|=)\s*(.+)$/;
const NUMBER = /^-?\d+(\.\d+)?$/;
const RECORDS = "/*/*";
const ARROWS = { ascending: " ↑", descending: " ↓" };

const literal = (text) => `"${text.replaceAll("&", "&amp;").replaceAll('"', '""')}"`;

/** The names of the parameters that a query must give. */
export const needed = ({ parameters }) =>
  parameters.filter((each) => !("default" in each)).map(({ name }) => name);

export function documentOf(entry) {
  const values = needed(entry).map(
    (name, at) => `${at ? ' || "&amp;' : "?"}${name}=" || encode-for-uri($${name})`,
  );
  return `doc("${entry.name}${values.join("") || '"'})`;
}

/** The path from a source's document to its records. A feed has them further down than its root's children. */
export async function findRecords(entry) {
  if (entry.ruled || entry.kind === "view" || needed(entry).length) return RECORDS;
  const query = `(${documentOf(entry)}//(rss/channel/item | *:feed/*:entry | *:RDF/*:item))[1] ! local-name()`;
  // A source that cannot be read says so when its records are asked for.
  const answer = await call("query", { query }).catch(() => null);
  return answer?.items ? `//*:${answer.xml.text}` : RECORDS;
}

/** The query for a source's records. `filters` are what the user typed, by column. */
export function queryFor(entry, { records = RECORDS, filters = {}, sorted, direction, numeric = [] } = {}) {
  const typeOf = (column) => entry.fields.find(({ path }) => path === column)?.type ?? "";
  // Without a schema of ours, the fields may be in any namespace.
  const steps = (column) =>
    entry.namespace || !entry.fields.length ? column.replace(/(^|\/)(?!@)/g, "$1*:") : column;
  const tests = Object.entries(filters).filter(([, text]) => text.trim());
  // A column that no schema types would be sorted as text, with 10 before 9.
  const cast = !typeOf(sorted) && numeric.includes(sorted) ? " ! number()" : "";
  const order = direction === "ascending" ? "ascending empty greatest" : direction;
  return [
    ...needed(entry).map((name) => `declare variable $${name} external;`),
    `for $record in ${documentOf(entry)}${records}`,
    ...tests.map(([column, text]) => `where $record/${steps(column)}${testOf(text.trim(), typeOf(column))}`),
    ...(sorted ? [`order by ($record/${steps(sorted)})[1]${cast} ${order}`] : []),
    "return $record",
  ].join("\n");
}

/** A filter is words to look for, or a comparison such as `< 20`. A bare number is one for a numeric field. */
function testOf(text, type) {
  const isNumeric = type === "integer" || type === "decimal";
  const [, operator, value] =
    text.match(COMPARISON) ?? (isNumeric && NUMBER.test(text) ? [text, "=", text] : []);
  if (!operator) return `[contains(lower-case(string()), ${literal(text.toLowerCase())})]`;
  if (!NUMBER.test(value) || type.startsWith("date")) return `[string() ${operator} ${literal(value)}]`;
  return isNumeric ? ` ${operator} ${value}` : `[number() ${operator} ${value}]`;
}

/** A table with the columns that have been `browsed` so far, so that none moves or goes with a filter. */
export function arrange(table, browsed) {
  if (table.problem) return table;
  browsed.numeric ??= numericColumns(table);
  browsed.columns = [...new Set([...browsed.columns, ...table.columns])];
  const places = browsed.columns.map((name) => table.columns.indexOf(name));
  return {
    ...table,
    columns: browsed.columns,
    rows: table.rows.map((row) => places.map((at) => row[at] ?? [])),
  };
}

/** Gives a function that makes a column's head. Its controls change `browsed`, and then call `changed`. */
export function headings(browsed, changed) {
  const made = new Map();

  function sort(column) {
    const isAgain = browsed.sorted === column;
    browsed.sorted = isAgain && browsed.direction === "descending" ? null : column;
    browsed.direction = isAgain ? "descending" : "ascending";
    changed();
  }

  function controlsOf(column) {
    const filter = make("input", {
      type: "text",
      ariaLabel: `Filter ${column}`,
      placeholder: "Filter",
      size: 6,
    });
    filter.title = "Words to look for, or a comparison such as < 20 or >= 2024-06";
    filter.value = browsed.filters[column] ?? "";
    filter.onchange = () => {
      browsed.filters[column] = filter.value;
      changed();
    };
    return [button("", () => sort(column), { ariaLabel: `Sort by ${column}` }), filter];
  }

  return (column) => {
    if (!made.has(column)) made.set(column, controlsOf(column));
    made.get(column)[0].textContent = column + (browsed.sorted === column ? ARROWS[browsed.direction] : "");
    return made.get(column);
  };
}
