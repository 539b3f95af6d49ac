import { useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer } from "@/api/client";
import type { Page } from "@/api/directory";

/** A list, a page at a time. What was read stays on screen while only the last part of `key` changes. */
export function usePages<Item>(
  key: unknown[],
  read: (cursor: string | undefined, signal: AbortSignal) => Promise<{ data?: Page<Item> }>,
) {
  const list = JSON.stringify(key.slice(0, -1));
  const query = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam, signal }) => answer(read(pageParam, signal)),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    placeholderData: (before, earlier) =>
      JSON.stringify(earlier?.queryKey.slice(0, -1)) === list ? before : undefined,
  });
  const items = useMemo(() => query.data?.pages.flatMap((page) => page.items) ?? [], [query.data]);
  return { items, query };
}
