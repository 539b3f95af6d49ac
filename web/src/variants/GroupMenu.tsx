import { ActionIcon, Menu, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Link2, LogOut, Pencil, ThumbsDown, Trash2, Trophy, Ungroup } from "lucide-react";
import { client } from "@/api/client";
import { copy } from "@/task/copy";
import { DialogItem, useLeaving } from "@/task/menuItems";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { confirmDeletion } from "@/tasks/deletion";
import { confirm } from "@/ui/confirm";
import { counted } from "@/ui/format";
import { type Group, keysOf, ofGroup, useGroupEdit, usePick } from "./queries";

export const GroupLinkItem = ({ task: { group_id } }: OfTask) =>
  group_id && (
    <Menu.Item leftSection={<Link2 />} onClick={() => copy(`${location.origin}/groups/${group_id}`, "link")}>
      Copy group link
    </Menu.Item>
  );

export function GroupMenu({ task, group }: OfTask & { group: Group }) {
  const [pick, edit, leave] = [usePick(), useGroupEdit(group), useLeaving()];
  const dissolve = useMutation({ mutationFn: () => client.DELETE("/groups/{group_id}", ofGroup(group.id)) });
  const variant = group.variants.find(({ key }) => key === task.key);
  const others = keysOf(group).filter((key) => key !== task.key);
  const deletable = group.variants.filter((each) => may(each, "tasks:delete")).map(({ key }) => key);
  const confirmDissolving = () =>
    confirm("Dissolve the group?", "Its tasks stay. Its marks and judgments are lost.", "Dissolve", dissolve.mutate);
  return (
    <Menu width={260}>
      <Menu.Target>
        <ActionIcon aria-label="Group actions" flex="none">
          <ChevronDown />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          <Text inherit lineClamp={2}>
            {group.name}
          </Text>
        </Menu.Label>
        <GroupLinkItem task={task} />
        <DialogItem dialog="group" icon={Pencil} refusal={group.refusal}>
          Rename or regroup…
        </DialogItem>
        {variant && !group.refusal && (
          <>
            <Menu.Divider />
            <Menu.Item leftSection={<Trophy />} onClick={() => pick.mutate([variant, "winner"])}>
              {variant.pick === "winner" ? "Unmark" : "Mark"} {task.key} as winner
            </Menu.Item>
            <Menu.Item leftSection={<ThumbsDown />} onClick={() => pick.mutate([variant, "loser"])}>
              {variant.pick === "loser" ? "Unmark" : "Mark"} {task.key} as loser
            </Menu.Item>
            {others.length > 0 && (
              <Menu.Item leftSection={<LogOut />} onClick={() => edit.mutate({ tasks: others })}>
                Take {task.key} out of the group
              </Menu.Item>
            )}
            <Menu.Divider />
            <Menu.Item leftSection={<Ungroup />} onClick={confirmDissolving}>
              Dissolve the group…
            </Menu.Item>
          </>
        )}
        {deletable.length > 0 && (
          <Menu.Item
            leftSection={<Trash2 />}
            onClick={() => confirmDeletion(deletable, deletable.includes(task.key) ? leave : undefined)}
          >
            Delete {deletable.length === group.variants.length ? "all" : "your"} {counted(deletable.length, "variant")}…
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
