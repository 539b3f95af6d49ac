import { ActionIcon, Anchor, FileButton, Group, Text } from "@mantine/core";
import { X } from "lucide-react";
import { API, client } from "@/api/client";
import { may } from "@/tasks/allowed";
import { asFile } from "@/ui/Attachments";
import { confirm } from "@/ui/confirm";
import { bytes } from "@/ui/format";
import { useRequest } from "../editing";
import { useTaskAttachments } from "../reply/followUps";
import type { OfTask } from "../slots/types";
import { QuietButton } from "./texts";

export function Attachments({ task }: OfTask) {
  const files = useTaskAttachments(task.key).data ?? [];
  const { request, isPending } = useRequest();
  const directs = may(task, "tasks:execute");

  const attach = (file: File) =>
    client.POST("/tasks/{key}/attachments", {
      params: { path: { key: task.key }, query: { name: file.name } },
      ...asFile(file),
    });
  const remove = (attachment_id: string) =>
    request(() => client.DELETE("/attachments/{attachment_id}", { params: { path: { attachment_id } } }));

  return (
    <>
      {files.map(({ id, name, size }) => (
        <Group key={id} gap={6} wrap="nowrap" h={26}>
          <Anchor href={`${API}/attachments/${id}`} download={name} size="sm" c="inherit" truncate flex={1}>
            {name}
          </Anchor>
          <Text size="xs" c="dimmed">
            {bytes(size)}
          </Text>
          {directs && (
            <ActionIcon
              size={24}
              aria-label={`Remove ${name}`}
              onClick={() => confirm(`Remove ${name}?`, "This cannot be undone.", "Remove", () => remove(id))}
            >
              <X />
            </ActionIcon>
          )}
        </Group>
      ))}
      {directs && (
        <FileButton key={files.length} multiple onChange={(chosen) => request(() => Promise.all(chosen.map(attach)))}>
          {({ onClick }) => (
            <QuietButton onClick={onClick}>{isPending ? "Working…" : "Add files for the next turn"}</QuietButton>
          )}
        </FileButton>
      )}
    </>
  );
}
