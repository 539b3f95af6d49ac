import { Anchor, Button, Code, Group, Text } from "@mantine/core";
import { CircleAlert, GitMerge } from "lucide-react";
import { client, ofTask } from "@/api/client";
import { WithCode } from "@/ui/WithCode";
import { useRequest } from "../editing";
import { Notice } from "../Notice";
import type { OfTask } from "../slots/types";

const MOST_NAMED = 20;

/** How the latest landing went. */
export function LandingNotice({ task }: OfTask) {
  const { request, isPending } = useRequest();
  const { landing } = task;
  if (!landing) return null;
  if (landing.state === "landed") {
    // A follow-up or a rewind may have changed the work since.
    const current = task.column === "done" && !task.ready_to_land;
    return (
      <Notice icon={GitMerge} color={current ? "green" : "gray"} title={current ? "Landed" : "Landed earlier"}>
        {landing.destinations?.map(({ repository, branch, commit, pull_request }) => (
          <Text key={repository} c="dimmed">
            {repository}: {commit ? <Code>{commit.slice(0, 8)}</Code> : "already"} on {branch}{" "}
            {pull_request?.startsWith("http") && (
              <Anchor href={pull_request} target="_blank" rel="noreferrer" inherit underline="always">
                Pull request
              </Anchor>
            )}
          </Text>
        ))}
      </Notice>
    );
  }
  if (landing.state !== "refused") {
    return (
      <Notice icon={GitMerge} color="gray" title="Landing…">
        {landing.reason && (
          <Text c="dimmed">
            <WithCode text={landing.reason} />
          </Text>
        )}
      </Notice>
    );
  }
  if (landing.follow_up_id) {
    return (
      <Notice
        icon={GitMerge}
        color="gray"
        title="A conflict was handed to the agent. Check its work, then land again."
      />
    );
  }
  const conflicts = landing.conflicts ?? [];
  return (
    <Notice
      icon={CircleAlert}
      color="red"
      title={conflicts.length > 0 ? "It conflicts with newer work" : "It did not land"}
    >
      {conflicts.length === 0 && (
        <Text c="dimmed">
          <WithCode text={landing.reason ?? ""} />
        </Text>
      )}
      <Group gap={4}>
        {conflicts.slice(0, MOST_NAMED).map(({ repository, path }) => (
          <Code key={`${repository}/${path}`}>{`${repository}/${path}`}</Code>
        ))}
        {conflicts.length > MOST_NAMED && `and ${conflicts.length - MOST_NAMED} more`}
      </Group>
      {!task.actions.resolve_conflict && (
        <Button
          mt={8}
          variant="default"
          loading={isPending}
          onClick={() => request(() => client.POST("/tasks/{key}/landing/resolve", ofTask(task.key)))}
        >
          Have the agent resolve it
        </Button>
      )}
    </Notice>
  );
}
