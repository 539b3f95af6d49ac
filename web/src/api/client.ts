import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { components, paths } from "./schema";

export const API = "/api/v1";
export type Schemas = components["schemas"];
export type Routes = { [Path in keyof paths as Path extends `${typeof API}${infer Rest}` ? Rest : never]: paths[Path] };

/** A problem document, or with status 0 a request that got no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly faults: Schemas["Fault"][] = [],
  ) {
    super(detail);
  }
}

const NO_ANSWER = "Stoker did not answer. Try again once it is back: nothing will be done twice.";

/** The idempotency key of each POST whose outcome is unknown. Sending the same again reuses it. */
const unanswered = new Map<string, string>();

async function send(request: Request): Promise<Response> {
  const isFile = request.body !== null && request.headers.get("Content-Type") !== "application/json";
  const asked = request.method === "POST" && !isFile ? `${request.url} ${await request.clone().text()}` : null;
  if (asked) {
    // randomUUID exists only over https and on loopback.
    const key = unanswered.get(asked) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    unanswered.set(asked, key);
    request.headers.set("Idempotency-Key", key);
  }
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError(0, NO_ANSWER);
  });
  if (!response.ok && response.headers.get("Content-Type") !== "application/problem+json") {
    throw new ApiError(0, `${NO_ANSWER} A proxy answered ${response.status} in its place.`);
  }
  if (asked) unanswered.delete(asked);
  if (response.ok) return response;
  const problem: Schemas["Problem"] = await response.json();
  throw new ApiError(response.status, problem.detail, problem.errors ?? []);
}

/** Calls throw an ApiError when they are refused. */
export const client = createFetchClient<Routes>({ baseUrl: API, fetch: send });
export const api = createQueryHooks(client);

/** The body of a call's answer. */
export async function answer<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body;
}

/** The options for a route that names a task. */
export const ofTask = (key: string) => ({ params: { path: { key } } });
export const ofObjective = (objective_id: string) => ({ params: { path: { objective_id } } });
