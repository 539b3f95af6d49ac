import { Menu, Tooltip } from "@mantine/core";
import { GitBranch, GitCompareArrows } from "lucide-react";
import { api, ofTask } from "@/api/client";
import { copy } from "@/task/copy";
import type { OfTask } from "@/task/slots/types";

export function BranchItems({ task }: OfTask) {
  const update = api.useMutation("post", "/tasks/{key}/update");
  const refusal = task.actions.update;
  return (
    !!task.bases?.length && (
      <>
        <Tooltip label={refusal} disabled={!refusal} position="left">
          <Menu.Item
            leftSection={<GitCompareArrows />}
            disabled={!!refusal}
            onClick={() => update.mutate(ofTask(task.key))}
          >
            Bring up to date with its base
          </Menu.Item>
        </Tooltip>
        <Menu.Item leftSection={<GitBranch />} onClick={() => copy(`stoker checkout ${task.key}`, "command")}>
          Copy the command to try it
        </Menu.Item>
      </>
    )
  );
}
