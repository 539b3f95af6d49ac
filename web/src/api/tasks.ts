import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api, client, ofTask, type Routes, type Schemas } from "./client";

export type Task = Schemas["TaskView"];
export type Card = Schemas["ListedCard"];
export type Column = Schemas["Column"];
export type CardFilter = NonNullable<Routes["/tasks"]["get"]["parameters"]["query"]>;

export const CARDS = "cards";

export const useTask = (key: string) =>
  api.useQuery("get", "/tasks/{key}", ofTask(key), { meta: { refresh: "activity" } });

/** The cards that fit a filter, a page at a time. */
export function useCards(filter: CardFilter, enabled = true) {
  const query = useInfiniteQuery({
    queryKey: [CARDS, filter],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(client.GET("/tasks", { params: { query: { limit: 30, ...filter, cursor } }, signal })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    placeholderData: keepPreviousData,
    meta: { refresh: (filter.column ?? "in_progress") === "in_progress" ? "activity" : "change" },
    enabled,
  });
  const cards = useMemo(() => query.data?.pages.flatMap((page) => page.items) ?? [], [query.data]);
  return { cards, query };
}
