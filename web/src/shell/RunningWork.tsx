import { Button, Group, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useAdministrator } from "@/api/directory";
import { useCards } from "@/api/tasks";
import { ApprovalCard } from "@/tasks/ApprovalCard";
import { StateIcon } from "@/tasks/StateIcon";
import { TaskMenu } from "@/tasks/TaskMenu";
import { useLinkHere } from "@/ui/address";
import { More } from "@/ui/More";
import classes from "./Shell.module.css";

/** Every project's, since an agent that waits for approval does nothing meanwhile. */
export function RunningWork() {
  const linkHere = useLinkHere();
  const running = useCards({ column: "in_progress", view: "all" });
  // The inbox also has the runs of a lead or a judge, which have no card.
  const approvals = api.useQuery("get", "/inbox", { params: { query: { kind: "approval", limit: 3 } } });
  const waiting = approvals.data?.items.flatMap(({ task }) => task ?? []) ?? [];
  const others = running.cards.filter(({ key }) => !waiting.includes(key));
  const paused = api.useQuery("get", "/pause").data?.paused;
  const administrator = useAdministrator();
  const pauseAll = api.useMutation("post", "/pause");

  return (
    <Stack component="section" aria-label="Running work" gap={4} flex={1} mt="xs">
      <Group justify="space-between" pl={8} h={24}>
        <Text size="xs" fw={500} c="dimmed">
          Running work
        </Text>
        {administrator && paused === false && (
          <Button size="compact-xs" fz="xs" variant="subtle" color="gray" onClick={() => pauseAll.mutate({})}>
            Pause all
          </Button>
        )}
      </Group>
      {waiting.map((key) => (
        <ApprovalCard key={key} taskKey={key} />
      ))}
      <div>
        {others.map((card) => (
          <Group key={card.key} gap={0} wrap="nowrap">
            <Link
              to={linkHere({ task: card.key })}
              className={classes.item}
              style={{ minWidth: 0 }}
              title={card.reason ?? card.title}
            >
              <StateIcon task={card} />
              <Text span truncate>
                {card.title}
              </Text>
            </Link>
            <TaskMenu task={card} />
          </Group>
        ))}
      </div>
      {running.query.isSuccess && running.cards.length + waiting.length === 0 && (
        <Text size="xs" c="dimmed" pl={8}>
          Nothing is running.
        </Text>
      )}
      <More query={running.query} />
    </Stack>
  );
}
