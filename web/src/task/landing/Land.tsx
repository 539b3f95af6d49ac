import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { GitMerge, TriangleAlert } from "lucide-react";
import { client, ofTask } from "@/api/client";
import { ChangeSize } from "@/tasks/Figures";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { Notice } from "../Notice";
import { usePlace } from "../place";
import type { OfTask } from "../slots/types";

export function LandButton({ task }: OfTask) {
  const [, open] = usePlace("dialog");
  const pending = task.landing?.state === "pending";
  const due = !task.actions.land && (task.column === "in_review" || task.ready_to_land);
  return (
    (due || pending) && (
      <Button leftSection={<GitMerge />} loading={pending} onClick={() => open("land")}>
        Land
      </Button>
    )
  );
}

export function Land({ task }: OfTask) {
  const [, setDialog] = usePlace("dialog");
  const [typed, setTyped, forget] = useDraft<string | null>(`${task.key}:commit-message`, null);
  const failed = task.checks.filter(({ passed }) => !passed).map(({ name }) => name);
  const landing = useMutation({
    meta: { quiet: true },
    mutationFn: () =>
      client.POST("/tasks/{key}/land", { ...ofTask(task.key), body: { message: typed?.trim() || null } }),
    onSuccess() {
      forget();
      setDialog(null, true);
    },
  });
  return (
    <form
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!landing.isPending) landing.mutate();
      }}
    >
      <Stack gap="sm">
        {failed.length > 0 && (
          <Notice icon={TriangleAlert} color="orange" title={`Checks failed: ${failed.join(", ")}.`} />
        )}
        <Textarea
          label="Commit message"
          data-autofocus
          autosize
          minRows={4}
          maxRows={16}
          value={typed ?? task.commit_message ?? task.title}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Refusal error={landing.error} />
        <Group>
          <Text c="dimmed" flex={1}>
            {task.actions.land ?? <ChangeSize task={task} />}
          </Text>
          <Button type="submit" leftSection={<GitMerge />} disabled={!!task.actions.land} loading={landing.isPending}>
            Land
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
