import { Button, Code, Group, Text } from "@mantine/core";
import { API } from "@/api/client";
import { copy } from "../copy";
import type { OfTask } from "../slots/types";

export function CommitMessage({ task: { key, commit_message: message } }: OfTask) {
  if (!message) return <Text c="dimmed">The agent has proposed none yet. It is read at the end of each turn.</Text>;
  return (
    <>
      <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {message}
      </Code>
      <Group gap={6} mt="sm" justify="end">
        <Button variant="default" component="a" target="_blank" href={`${API}/tasks/${key}/output/commit-message.txt`}>
          Open raw file
        </Button>
        <Button data-autofocus onClick={() => copy(message, "commit message")}>
          Copy
        </Button>
      </Group>
    </>
  );
}
