import { Code } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import type { TaskEvent } from "../transcript/EventWindow";
import { uncoloured } from "../transcript/wording";

const LINES = 6;

/** The end of what an image build or a set-up has printed so far. */
export function StageLog({ taskKey: key }: { taskKey: string }) {
  const { data: newestFirst = [] } = useQuery({
    queryKey: ["stage-log", key],
    queryFn: async () => {
      const query = { type: ["stage" as const, "log" as const], order: "newest" as const, limit: LINES };
      const { data } = await client.GET("/tasks/{key}/events", { params: { path: { key }, query } });
      return (data as { items: TaskEvent[] }).items;
    },
    meta: { refresh: "activity" },
    gcTime: 0,
  });
  const begun = newestFirst.findIndex(({ type }) => type === "stage");
  const lines = newestFirst.slice(0, begun < 0 ? LINES : begun).reverse();
  return (
    lines.length > 0 && (
      <Code
        block
        aria-label="Latest output"
        role="log"
        c="dimmed"
        bg="var(--sunken)"
        mb="xs"
        style={{ overflow: "hidden" }}
      >
        {lines.map(({ seq, text }) => (
          <div key={seq} style={{ overflow: "hidden", textOverflow: "ellipsis" }}>
            {uncoloured(text ?? "")
              .split("\r")
              .findLast(Boolean)
              ?.slice(0, 300) ?? " "}
          </div>
        ))}
      </Code>
    )
  );
}
