// Reading JSON strictly, against the JSON Schemas of the formats.

class Misshapen extends Error {}

const SCHEMAS = JSON.parse(document.getElementById("schemas").textContent);

const DATE = /^\d{4}-\d\d-\d\d/.source;
const TIME = /\d\d:\d\d(:\d\d(\.\d+)?)?/.source;
const FORMATS = {
  date: new RegExp(`${DATE}$`),
  time: new RegExp(`^${TIME}$`),
  "date-time": new RegExp(`${DATE}T${TIME}(Z|[+-]\\d\\d:\\d\\d)$`),
};

/** The value, with its defaults filled in. `shape` is "Record", "Evidence" or "Bundle". */
function readJson(text, shape) {
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Misshapen("it is not JSON");
  }
  checkSpelling(text);
  return conform(value, SCHEMAS[shape], "it");
}

/** Refuse what JSON.parse lets through, and what other readers could take differently. */
function checkSpelling(json) {
  const keysOfOpenObjects = [];
  const tokens = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]|\d[.eE]/g;
  for (const [token, string, colon] of json.matchAll(tokens)) {
    if (token === "{") keysOfOpenObjects.push(new Set());
    else if (token === "}") keysOfOpenObjects.pop();
    else if (!string) throw new Misshapen("it has a number that is not written as an integer");
    else if (colon) {
      const key = JSON.parse(string);
      if (keysOfOpenObjects.at(-1).has(key)) throw new Misshapen(`it has the key ${string} twice`);
      keysOfOpenObjects.at(-1).add(key);
    }
  }
}

function conform(value, schema, name) {
  const must = (holds) => {
    if (!holds) throw new Misshapen(`${name} does not fit the format`);
  };
  const between = (size, least = -Infinity, most = Infinity) => must(least <= size && size <= most);
  if (schema.$ref) return conform(value, SCHEMAS[schema.$ref.split("/").at(-1)], name);
  if (schema.discriminator) {
    const { mapping } = schema.discriminator;
    if (typeof value?.type !== "string" || !Object.hasOwn(mapping, value.type)) {
      throw new Misshapen("it holds an event that this verifier does not know: get a newer one");
    }
    return conform(value, { $ref: mapping[value.type] }, name);
  }
  if (schema.anyOf) return conformToAny(value, schema.anyOf, name);
  if ("const" in schema) must(value === schema.const);
  if (schema.enum) must(schema.enum.includes(value));
  switch (schema.type) {
    case "null":
      must(value === null);
      break;
    case "boolean":
      must(typeof value === "boolean");
      break;
    case "integer":
      must(Number.isSafeInteger(value));
      between(value, schema.minimum, schema.maximum);
      break;
    case "string":
      must(typeof value === "string" && value.isWellFormed());
      between([...value].length, schema.minLength, schema.maxLength);
      if (schema.pattern) must(new RegExp(schema.pattern).test(value));
      if (schema.format) must(FORMATS[schema.format].test(value));
      if (schema.format?.startsWith("date")) must(!Number.isNaN(Date.parse(value)));
      break;
    case "array":
      must(Array.isArray(value));
      between(value.length, schema.minItems, schema.maxItems);
      return value.map((item, i) => conform(item, schema.prefixItems?.[i] ?? schema.items, name));
    case "object":
      must(typeof value === "object" && value !== null && !Array.isArray(value));
      between(Object.keys(value).length, schema.minProperties);
      return conformFields(value, schema);
  }
  return value;
}

function conformToAny(value, [schema, ...others], name) {
  try {
    return conform(value, schema, name);
  } catch (error) {
    if (!others.length) throw error;
    return conformToAny(value, others, name);
  }
}

function conformFields(value, { properties = {}, required = [], additionalProperties }) {
  const fields = Object.create(null);
  for (const [key, item] of Object.entries(value)) {
    const schema = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (!schema) throw new Misshapen(`it has the unknown key "${key.slice(0, 40)}"`);
    fields[key] = conform(item, schema, key);
  }
  for (const key in properties) {
    if (key in fields) continue;
    if (required.includes(key)) throw new Misshapen(`it has no ${key}`);
    fields[key] = properties[key].default ?? null;
  }
  return fields;
}

/** Whether two JSON values are equal. A key that is left out counts as null. */
function same(a = null, b = null) {
  if (a === null || b === null || typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys({ ...a, ...b }).every((key) => same(a[key], b[key]));
}

function readRecord(line) {
  const record = readJson(line, "Record");
  for (const instant of [record.at, (record.paper ?? record).at]) {
    const year = Number(instant.slice(0, 4));
    if (year < 1970 || year > 2999) throw new Misshapen(`it is dated in the year ${year}`);
  }
  return record;
}

function unreadable(lineNumber, error) {
  if (!(error instanceof Misshapen)) throw error;
  const message = `Line ${lineNumber} of the records cannot be read: ${error.message}.`;
  return finding("unreadable_record", message);
}
