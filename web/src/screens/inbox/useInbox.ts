import { client, type Schemas } from "@/api/client";
import { useProjectId } from "@/ui/address";
import { usePages } from "../usePages";

export type Item = Schemas["InboxItem"];

export function useInbox(everyone = false) {
  const project_id = useProjectId();
  return usePages(["inbox", project_id, everyone], (cursor, signal) =>
    client.GET("/inbox", { params: { query: { project_id, everyone, cursor, limit: 50 } }, signal }),
  );
}

/** It reads what the screen opens with, so that opens at once. */
export function InboxCount() {
  const { items, query } = useInbox();
  return items.length > 0 && `${items.length}${query.hasNextPage ? "+" : ""}`;
}
