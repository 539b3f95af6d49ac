/** A package's way in and out, with how far it has got. */

import { API, ApiError, client, type Routes, type Schemas } from "@/api/client";

/** With no total, the service is at work and nothing is moving yet. */
export interface Headway {
  label: string;
  done?: number;
  total?: number;
}

type Report = (headway: Headway) => void;
export type ImportQuery = NonNullable<Routes["/imports"]["post"]["parameters"]["query"]>;
export type Imported = Schemas["TaskView"] | Schemas["ImportedObjective"];

const KEEP_LINK_MS = 60_000;

/** Saves the answer as a file. Returns what the service left out of it. */
export async function save(request: Promise<{ response: Response }>, name: string, report: Report) {
  report({ label: "Packing" });
  const { response } = await request;
  const total = Number(response.headers.get("Content-Length"));
  let done = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      done += chunk.length;
      report({ label: "Downloading", done, total });
      stream.enqueue(chunk);
    },
  });
  // A browser keeps a large blob on disk.
  const blob = await new Response(response.body?.pipeThrough(counter)).blob().catch(() => {
    throw new ApiError(0, "The download broke off. Export it again.");
  });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_LINK_MS);
  return { size: blob.size, notes: JSON.parse(response.headers.get("Stoker-Notes") ?? "[]") as string[] };
}

/** The idempotency key of each upload whose outcome is unknown. */
const unanswered = new Map<string, string>();

/** fetch cannot tell how much of a body has been sent. */
export async function upload(file: File, query: ImportQuery, report: Report, signal: AbortSignal): Promise<Imported> {
  const { project_id, mode } = query;
  await client.GET("/imports/check", { params: { query: { size: file.size, project_id, mode } }, signal });
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const url = `${API}/imports?${new URLSearchParams(given)}`;
  const asked = `${url} ${file.name} ${file.size} ${file.lastModified}`;
  const key = unanswered.get(asked) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unanswered.set(asked, key);
  const request = new XMLHttpRequest();
  await new Promise((ended) => {
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("Content-Type", "application/zip");
    request.setRequestHeader("Idempotency-Key", key);
    request.upload.onprogress = ({ loaded }) => report({ label: "Uploading", done: loaded, total: file.size });
    request.upload.onload = () => report({ label: "Checking and applying" });
    request.onloadend = ended;
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
  if (!request.response) throw new ApiError(0, "Stoker did not answer. Import it again: it will not be made twice.");
  unanswered.delete(asked);
  if (request.status >= 400) throw new ApiError(request.status, request.response.detail);
  return request.response;
}
