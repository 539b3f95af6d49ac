import { Badge, ScrollArea, Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { client } from "@/api/client";
import { everyItem, useAgents } from "@/api/directory";
import { Empty } from "@/ui/Empty";
import { duration, money, nearTime, short, spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import type { OfTask } from "./slots/types";

const COLORS: Record<string, string> = { completed: "green", failed: "red" };
const HEADINGS = ["Run", "Agent", "Result", "Started", "Took", "Tokens", "Cost"];

export function Runs({ task: { key } }: OfTask) {
  const agents = useAgents().data;
  const query = useQuery({
    queryKey: ["runs", key],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/runs", { params: { path: { key }, query } })),
    meta: { refresh: "activity" },
  });
  return (
    <Loaded query={query}>
      {(runs) =>
        runs.length === 0 ? (
          <Empty icon={History} title="No runs" hint="Each attempt shows here, with its tokens and cost." />
        ) : (
          <ScrollArea flex={1} viewportProps={{ tabIndex: 0 }}>
            <Table horizontalSpacing="md" borderColor="var(--line)" tabularNums style={{ whiteSpace: "nowrap" }}>
              <Table.Thead c="dimmed">
                <Table.Tr>
                  {HEADINGS.map((heading) => (
                    <Table.Th key={heading} fw={500}>
                      {heading}
                    </Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {runs.toReversed().map(({ id, number, agent_id, result, started_at, seconds, usage }) => (
                  <Table.Tr key={id}>
                    <Table.Td>{number}</Table.Td>
                    <Table.Td>{agents?.find((agent) => agent.id === agent_id)?.name ?? "–"}</Table.Td>
                    <Table.Td>
                      <Badge color={COLORS[result ?? ""] ?? "gray"} miw="max-content">
                        {spoken(result ?? "in progress")}
                      </Badge>
                    </Table.Td>
                    <Table.Td>{nearTime(started_at)}</Table.Td>
                    <Table.Td>{duration(seconds)}</Table.Td>
                    <Table.Td title={`${short(usage.input_tokens)} in, ${short(usage.output_tokens)} out`}>
                      {short(usage.tokens)}
                    </Table.Td>
                    <Table.Td>{usage.cost_usd === null ? "Unknown" : money(usage.cost_usd)}</Table.Td>
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          </ScrollArea>
        )
      }
    </Loaded>
  );
}
