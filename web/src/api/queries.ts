import { MutationCache, type Query, QueryCache, QueryClient } from "@tanstack/react-query";
import { showError } from "@/ui/toasts";
import { ApiError } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
    /** When it is read again: after any `change` (the default), also on agents' `activity`, or `never`. */
    queryMeta: { refresh?: "change" | "activity" | "never" };
    /** `quiet` means that the caller shows the error itself. */
    mutationMeta: { quiet?: boolean };
  }
}

export const SIGN_IN = "/sign-in";

function leaveIfSignedOut(error: unknown) {
  if (error instanceof ApiError && error.status === 401 && location.pathname !== SIGN_IN) {
    // A full load, so that nothing that was read stays in memory.
    location.assign(`${SIGN_IN}?${new URLSearchParams({ next: location.pathname + location.search + location.hash })}`);
  }
}

export const queries = new QueryClient({
  defaultOptions: {
    // The pulse says when to read again, also after an outage. A service on loopback needs no network.
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({
    onError(error, _variables, _context, mutation) {
      if (!mutation.meta?.quiet) showError(error);
    },
    onSettled: () => void refresh("change"),
  }),
});

/** Queries that were being read when news came, and so may have missed it. */
const overtaken = new WeakSet<Query>();

export function refresh(news: "change" | "activity"): Promise<void> {
  const stirred = queries.getQueryCache().findAll({
    predicate: ({ meta, state }) =>
      news === "change" ? meta?.refresh !== "never" || state.status === "error" : meta?.refresh === "activity",
  });
  return Promise.all(stirred.map(readAgain)).then(() => {});
}

/** Cancelling the read in flight would starve a slow query under steady news, so one more follows it. */
async function readAgain(query: Query): Promise<void> {
  if (query.state.fetchStatus === "fetching") {
    if (overtaken.has(query)) return;
    overtaken.add(query);
    await query.promise?.catch(() => {});
    overtaken.delete(query);
  }
  await queries.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
}
