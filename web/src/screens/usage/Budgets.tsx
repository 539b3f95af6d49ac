import { Group, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { client, type Schemas } from "@/api/client";
import { everyItem, useAgent, useAgents, useProjects } from "@/api/directory";
import { useProjectId } from "@/ui/address";
import { money, short } from "@/ui/format";
import { TaskLink } from "@/ui/TaskLink";
import { hours } from "./measures";
import { Panel } from "./Panel";

type Budget = Schemas["BudgetView"];

const SPANS = { run: "each run", task: "each task", day: "today", month: "this month", total: "in all" };
const LIMITS = [
  ["cost_usd", "Cost", money],
  ["tokens", "Tokens", short],
  ["seconds", "Time", hours],
] as const;

/** All of them, or those of the chosen project and its agents. */
export function useBudgets(): Budget[] {
  const [chosen, agents] = [useProjectId(), useAgents().data];
  const { data = [] } = useQuery({
    queryKey: ["every budget"],
    queryFn: () => everyItem((query) => client.GET("/budgets", { params: { query } })),
  });
  const members = agents?.filter(({ project_ids }) => chosen && project_ids.includes(chosen)).map(({ id }) => id);
  return data.filter(
    ({ project_id, agent_id }) => !chosen || project_id === chosen || members?.includes(agent_id ?? ""),
  );
}

export function Budgets({ budgets }: { budgets: Budget[] }) {
  return (
    <Panel title="Budgets">
      {budgets.length === 0 ? (
        <Text c="dimmed">None is set. An administrator sets them in Settings.</Text>
      ) : (
        <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }} spacing="xl" verticalSpacing="md">
          {budgets.map((budget) => (
            <Meters key={budget.id} budget={budget} />
          ))}
        </SimpleGrid>
      )}
    </Panel>
  );
}

function Meters({ budget }: { budget: Budget }) {
  const project = useProjects().data?.find(({ id }) => id === budget.project_id);
  const owner = useAgent(budget.agent_id)?.name ?? project?.name ?? budget.task;
  const span = budget.task && budget.per === "task" ? "with its children" : SPANS[budget.per];
  return (
    <Stack gap={4}>
      <Text>
        <Text span fw={500} mr={6}>
          {budget.task ? <TaskLink task={budget.task} /> : owner}
        </Text>{" "}
        <Text span c="dimmed">
          {span}
        </Text>
      </Text>
      {LIMITS.map(([measure, name, format]) => {
        const [limit, spent] = [budget[`max_${measure}`], budget.spent?.[measure]];
        if (limit === null) return null;
        const percent = (100 * (spent ?? 0)) / limit;
        return (
          <Stack key={measure} gap={4}>
            <Group justify="space-between" fz="xs" c="dimmed">
              {name}
              <span>{spent === undefined ? `up to ${format(limit)}` : `${format(spent)} of ${format(limit)}`}</span>
            </Group>
            {spent !== undefined && (
              <Progress
                aria-label={`${name} of ${owner}, ${span}`}
                size={4}
                value={Math.min(percent, 100)}
                color={percent >= 100 ? "red.7" : percent >= 80 ? "orange.6" : "indigo.6"}
              />
            )}
          </Stack>
        );
      })}
    </Stack>
  );
}
