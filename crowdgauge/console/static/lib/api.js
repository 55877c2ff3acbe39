// The server's API. Its types are generated from the server's own models, in api-types.d.ts.

/** @import { Gets, Posts } from "./api-types.d.ts" */
/** @typedef {Record<string, string | number | boolean | undefined>} Query */

const TIMEOUT_MS = 60_000;

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if no answer came @param {string} [field] the one at fault */
  constructor(message, status = 0, field = undefined) {
    super(message);
    this.status = status;
    this.field = field;
  }
}

/** @param {unknown} error */
export const asRefusal = (error) =>
  error instanceof Refusal ? error : new Refusal(error instanceof Error ? error.message : String(error));

/** Relative, so that the console works under a proxy's path. @param {string} path @param {Query} query */
export function apiUrl(path, query = {}) {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return `api/${path}?${new URLSearchParams(given)}`;
}

/** @param {string} url @param {RequestInit} options @param {number} timeoutMs */
async function request(url, options, timeoutMs) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
    throw new Refusal("crowdgauge does not answer.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.detail ?? `The server answered ${response.status}.`, response.status, body.field);
}

/** @template {keyof Gets} Path @param {Path} path @param {Query} query @returns {Promise<Gets[Path]>} */
export async function get(path, query = {}, timeoutMs = TIMEOUT_MS) {
  return (await request(apiUrl(path, query), {}, timeoutMs)).json();
}

/**
 * @template {keyof Posts} Path
 * @param {Path} path @param {Query} query @param {object} body @returns {Promise<Posts[Path]>}
 */
export async function post(path, query = {}, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await request(apiUrl(path, query), options, TIMEOUT_MS);
  return response.status === 204 ? /** @type {any} */ (undefined) : response.json();
}

/** @param {string} path @param {Query} query @returns {Promise<Blob | undefined>} */
export async function getPicture(path, query, timeoutMs = TIMEOUT_MS) {
  const response = await request(apiUrl(path, query), {}, timeoutMs);
  return response.status === 204 ? undefined : response.blob();
}
