import { Box, SimpleGrid, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { lazy, Suspense } from "react";
import { client } from "@/api/client";
import { everyItem } from "@/api/directory";
import { useParameter, useProjectId } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { money, short } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Screen } from "@/ui/Screen";
import { Views } from "../Views";
import { Breakdown } from "./Breakdown";
import { Budgets, useBudgets } from "./Budgets";
import { amountOf, hours, type Line, lastDays, type Measure } from "./measures";
import { Panel } from "./Panel";

// The largest library of all, so it is fetched only by those who come here.
const DailyChart = lazy(async () => ({ default: (await import("./DailyChart")).DailyChart }));

const PERIODS: [string, string][] = [
  ["7", "7 days"],
  ["", "30 days"],
  ["90", "90 days"],
  ["365", "Year"],
];
const MEASURES: [string, string][] = [
  ["", "Cost"],
  ["tokens", "Tokens"],
];

export function Usage() {
  const [[period], project_id] = [useParameter("days"), useProjectId()];
  const measure: Measure = useParameter("measure")[0] === "tokens" ? "tokens" : "cost";
  const days = lastDays(Number(PERIODS.find(([value]) => value === period)?.[0] || 30));
  const scope = { project_id, since: days[0] };
  const daily = useQuery({
    queryKey: ["daily usage", scope],
    queryFn: () => everyItem((page) => client.GET("/usage", { params: { query: { ...scope, ...page } } })),
    placeholderData: keepPreviousData,
  });
  const budgets = useBudgets();
  const limits = budgets
    .filter((budget) => budget.per === "day" && budget.project_id === project_id)
    .flatMap((budget) => (measure === "cost" ? budget.max_cost_usd : budget.max_tokens) ?? []);

  const tools = (
    <>
      <Views label="Measure" parameter="measure" choices={MEASURES} />
      <Box ml={{ xs: "auto" }}>
        <Views label="Period" parameter="days" choices={PERIODS} />
      </Box>
    </>
  );
  const hint = "Cost, tokens and time appear here as agents work.";
  return (
    <Screen title="Usage" tools={tools}>
      <Loaded query={daily}>
        {(lines) => (
          <Stack>
            {lines.length === 0 ? (
              <Empty icon={ChartColumn} title={`Nothing was used in ${days.length} days`} hint={hint} />
            ) : (
              <>
                <Totals lines={lines} />
                <Panel title={measure === "cost" ? "Cost per day" : "Tokens per day"}>
                  {lines.some((line) => amountOf(line, measure) > 0) ? (
                    <Box h={220}>
                      <Suspense>
                        <DailyChart days={days} lines={lines} measure={measure} limit={Math.min(...limits)} />
                      </Suspense>
                    </Box>
                  ) : (
                    // A chart of zeros would make up a scale.
                    <Text c="dimmed">
                      No {measure === "cost" ? "cost was" : "tokens were"} counted in {days.length} days.
                    </Text>
                  )}
                </Panel>
              </>
            )}
            <Budgets budgets={budgets} />
            {lines.length > 0 && (
              <>
                <SimpleGrid cols={{ base: 1, md: 2 }}>
                  <Breakdown by="agent" scope={scope} measure={measure} />
                  <Breakdown by="model" scope={scope} measure={measure} />
                </SimpleGrid>
                <SimpleGrid cols={{ base: 1, md: project_id ? 1 : 2 }}>
                  {!project_id && <Breakdown by="project" scope={scope} measure={measure} />}
                  <Breakdown by="task" scope={scope} measure={measure} />
                </SimpleGrid>
              </>
            )}
          </Stack>
        )}
      </Loaded>
    </Screen>
  );
}

function Totals({ lines }: { lines: Line[] }) {
  const sum = (of: (line: Line) => number) => lines.reduce((total, line) => total + of(line), 0);
  const figures = {
    Cost: money(sum((line) => line.known_cost_usd)),
    Tokens: short(sum((line) => line.usage.tokens)),
    "Read from cache": short(sum((line) => line.usage.cache_read_tokens)),
    "Agents' time": hours(sum((line) => line.seconds)),
  };
  return (
    <Stack gap={4} px="md">
      <SimpleGrid component="dl" m={0} cols={{ base: 2, xs: 4 }} verticalSpacing="xs">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <Text component="dt" size="xs" c="dimmed">
              {name}
            </Text>
            <Text component="dd" size="xl" fw={600}>
              {figure}
            </Text>
          </div>
        ))}
      </SimpleGrid>
      {lines.some((line) => line.usage.cost_usd === null) && (
        <Text size="xs" c="dimmed">
          Some calls have no known price. Their tokens are counted, and their cost is not.
        </Text>
      )}
    </Stack>
  );
}
