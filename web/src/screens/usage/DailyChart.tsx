import "@mantine/charts/styles.css";
import { BarChart } from "@mantine/charts";
import { spoken } from "@/ui/format";
import { amountOf, FORMATS, type Line, type Measure } from "./measures";

const dates = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

interface Props {
  days: string[];
  lines: Line[];
  measure: Measure;
  /** The daily budget, or Infinity. */
  limit: number;
}

export function DailyChart({ days, lines, measure, limit }: Props) {
  const amounts = new Map(lines.map((line) => [line.group, amountOf(line, measure)]));
  const format = FORMATS[measure];
  const budget = {
    y: limit,
    color: "var(--mantine-color-red-text)",
    label: `Daily budget, ${format(limit)}`,
    labelPosition: "insideBottomLeft",
    ifOverflow: "extendDomain",
    strokeDasharray: "4 4",
  } as const;
  return (
    <BarChart
      h="100%"
      data={days.map((day) => ({ day: dates.format(new Date(day)), amount: amounts.get(day) ?? 0 }))}
      dataKey="day"
      series={[{ name: "amount", label: spoken(measure), color: "indigo.6" }]}
      valueFormatter={format}
      referenceLines={Number.isFinite(limit) ? [budget] : []}
      tickLine="none"
      gridColor="var(--line)"
      strokeDasharray="0"
      maxBarWidth={36}
      xAxisProps={{ minTickGap: 32 }}
      yAxisProps={{ allowDecimals: measure === "cost" }}
      barProps={{ radius: [2, 2, 0, 0] }}
    />
  );
}
