import { Button } from "@mantine/core";
import { ThumbsDown, Trophy } from "lucide-react";
import { type Group, usePick, type Variant } from "./queries";

export function PickIcon({ variant: { pick } }: { variant: Variant }) {
  if (pick === "winner") return <Trophy role="img" aria-label="Winner" color="var(--mantine-color-yellow-text)" />;
  return pick && <ThumbsDown role="img" aria-label="Loser" color="var(--mantine-color-dimmed)" />;
}

export function WinnerButton({ group, variant }: { group: Group; variant: Variant }) {
  const { mutate, isPending } = usePick();
  const won = variant.pick === "winner";
  if (group.refusal) return <PickIcon variant={variant} />;
  return (
    <Button
      {...(won ? { variant: "light", color: "yellow" } : { variant: "default" })}
      size="compact-sm"
      flex="none"
      leftSection={<Trophy />}
      aria-label={won ? `Winner: ${variant.key}` : `Pick ${variant.key}`}
      aria-pressed={won}
      loading={isPending}
      onClick={() => mutate([variant, "winner"])}
    >
      {won ? "Winner" : "Pick"}
    </Button>
  );
}
