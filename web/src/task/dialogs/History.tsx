import { Badge, Group, Paper, Stack, Text } from "@mantine/core";
import { nearTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { authorOf, type FollowUp, useFollowUps } from "../reply/followUps";
import { HISTORY_ACTIONS } from "../slots/history";
import type { OfTask } from "../slots/types";
import { Clipped } from "../transcript/folds";

export function History({ task }: OfTask) {
  return (
    <Loaded query={useFollowUps(task.key, true)}>
      {(sent) => (
        <Stack gap={6}>
          {[null, ...sent].map((followUp, number) => (
            <Entry key={followUp?.id ?? ""} task={task} followUp={followUp} number={number} />
          ))}
        </Stack>
      )}
    </Loaded>
  );
}

function Entry(props: OfTask & { followUp: FollowUp | null; number: number }) {
  const { task, followUp, number } = props;
  const name = followUp ? `#${number}` : "Initial instructions";
  return (
    <Paper withBorder p="xs" role="group" aria-label={name}>
      <Group gap={8} mb={4}>
        <Text fw={600}>{name}</Text>
        {followUp?.rewound && <Badge color="gray">Rewound</Badge>}
        <Text size="xs" c="dimmed" flex={1}>
          {followUp && `${authorOf(followUp)} · `}
          {nearTime((followUp ?? task).created_at)}
        </Text>
        {Object.entries(HISTORY_ACTIONS).map(([key, Action]) => (
          <Action key={key} {...props} />
        ))}
      </Group>
      <Clipped id={name} text={followUp?.text ?? (task.description || task.title)} chars={400}>
        {(text) => <Text style={{ whiteSpace: "pre-wrap" }}>{text}</Text>}
      </Clipped>
    </Paper>
  );
}
