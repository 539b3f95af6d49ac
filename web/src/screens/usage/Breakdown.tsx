import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { client } from "@/api/client";
import { isQuestion } from "@/tasks/allowed";
import { money, short } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { TaskLink } from "@/ui/TaskLink";
import { usePages } from "../usePages";
import { amountOf, hours, type Line, type Measure } from "./measures";
import { Panel } from "./Panel";

interface Props {
  by: "agent" | "model" | "project" | "task";
  scope: { project_id?: string; since?: string };
  measure: Measure;
}

/** Who used the most, as bars against the first. */
export function Breakdown({ by, scope, measure }: Props) {
  const asked = { ...scope, by, order: measure };
  const { items, query } = usePages(["usage", by, asked], (cursor, signal) =>
    client.GET("/usage", { params: { query: { ...asked, cursor, limit: cursor ? 30 : 6 } }, signal }),
  );
  const most = Math.max(...items.map((line) => amountOf(line, measure))) || 1;
  return (
    <Panel title={`By ${by}`}>
      <Loaded query={query}>
        {() => (
          <Stack component="ul" gap="xs" m={0} p={0}>
            {items.map((line) => (
              <Stack component="li" key={line.group} gap={4}>
                <Group gap="xs" wrap="nowrap">
                  <Text truncate flex={1}>
                    <Name by={by} line={line} />
                  </Text>
                  <Text size="xs" c="dimmed" flex="none">
                    {measure === "cost" ? tokens(line) : cost(line)} · {hours(line.seconds)}
                  </Text>
                  <Text fw={500} flex="none" miw={48} ta="right">
                    {measure === "cost" ? cost(line) : short(line.usage.tokens)}
                  </Text>
                </Group>
                <Progress aria-hidden size={4} color="indigo.6" value={(100 * amountOf(line, measure)) / most} />
              </Stack>
            ))}
          </Stack>
        )}
      </Loaded>
      {query.hasNextPage && (
        <Button variant="subtle" color="gray" fullWidth mt="xs" onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Panel>
  );
}

const tokens = (line: Line) => `${short(line.usage.tokens)} tokens`;

function cost({ usage, known_cost_usd }: Line): string {
  if (usage.cost_usd !== null) return money(usage.cost_usd);
  return known_cost_usd ? `≥ ${money(known_cost_usd)}` : "No price";
}

function Name({ by, line: { group, name } }: { by: Props["by"]; line: Line }) {
  if (by === "model") return group;
  if (by !== "task") return name ?? `A deleted ${by}`;
  return (
    <>
      <Text span c="dimmed" mr={8}>
        {group}
      </Text>
      {name ? (
        <TaskLink task={group} c="inherit">
          {name}
        </TaskLink>
      ) : isQuestion(group) ? (
        "A question to a lead"
      ) : (
        "A deleted task"
      )}
    </>
  );
}
