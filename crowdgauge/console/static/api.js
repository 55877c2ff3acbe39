// The server's API. A refusal becomes an Error with its message and status.

export async function request(path, query = {}, body = undefined, timeoutMs = 20000) {
  const options = { signal: AbortSignal.timeout(timeoutMs) };
  if (body !== undefined) {
    Object.assign(options, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  }
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options);
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
    throw Object.assign(new Error(detail), { status: response.status });
  }
  if (response.status === 204) return null;
  return response.headers.get("Content-Type").startsWith("image/") ? response.blob() : response.json();
}

// A form's submit handler that shows a refusal in the form's own error line.
export const submitting = (action) => async (event) => {
  event.preventDefault();
  const form = event.currentTarget;
  const error = form.querySelector(".error");
  error.textContent = "";
  try {
    await action(Object.fromEntries(new FormData(form)));
  } catch (refusal) {
    error.textContent = refusal.message;
  }
};
