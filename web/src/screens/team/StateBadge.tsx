import { Badge } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { spoken } from "@/ui/format";

export type Teammate = Schemas["TeammateView"];

const COLORS = { idle: "gray", working: "green", waiting: "orange", error: "red" };

export function StateBadge({ mate: { state } }: { mate: Teammate }) {
  return (
    <Badge color={COLORS[state]} flex="none">
      {spoken(state)}
    </Badge>
  );
}
