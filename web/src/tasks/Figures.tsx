import { Text } from "@mantine/core";
import type { Card } from "@/api/tasks";
import { counted, money, short } from "@/ui/format";

export function ChangeSize({ task }: { task: Pick<Card, "changed_files" | "additions" | "deletions"> }) {
  return (
    task.changed_files > 0 && (
      <span>
        {counted(task.changed_files, "file")}{" "}
        <Text span inherit c="var(--mantine-color-green-text)">
          +{short(task.additions)}
        </Text>{" "}
        <Text span inherit c="var(--mantine-color-red-text)">
          −{short(task.deletions)}
        </Text>
      </span>
    )
  );
}

/** In tokens where no price is known. */
export function Cost({ usage: { tokens, cost_usd } }: Pick<Card, "usage">) {
  return (
    tokens > 0 && <span title={counted(tokens, "token")}>{cost_usd ? money(cost_usd) : `${short(tokens)} tokens`}</span>
  );
}
