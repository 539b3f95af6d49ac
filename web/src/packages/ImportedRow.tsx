import { Text } from "@mantine/core";
import { Detail } from "@/task/sections/Detail";
import type { OfTask } from "@/task/slots/types";

export function ImportedRow({ task: { imported } }: OfTask) {
  return (
    imported && (
      <Detail label="Imported">
        From {imported.source}
        {imported.differences.map((difference) => (
          <Text key={difference} size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
            {difference}
          </Text>
        ))}
      </Detail>
    )
  );
}
