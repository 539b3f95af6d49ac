import { Group, Progress, Text } from "@mantine/core";

const NEARLY = 0.8;

/** How much of a limit is used, from 0 to 1. */
export function Meter({ used, label }: { used: number; label: string }) {
  const color = used >= 1 ? "red" : used >= NEARLY ? "yellow" : undefined;
  return (
    <Group gap={8} wrap="nowrap">
      <Progress
        w={{ base: 40, sm: 72 }}
        flex="none"
        size="sm"
        value={Math.min(used, 1) * 100}
        color={color}
        aria-label={label}
      />
      <Text size="xs">{label}</Text>
    </Group>
  );
}
