import { Button, Group, Stack, Textarea, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import { client } from "@/api/client";
import { AttachButton, type Attached, AttachedFiles, useAttachments } from "@/ui/Attachments";
import { localInput } from "@/ui/format";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Loaded, Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { type FollowUp, ofFollowUp, useTaskAttachments } from "./followUps";

const DIALOG = "follow-up";

interface Props {
  taskKey: string;
  followUp: FollowUp;
}

/** A dialog, so that what was typed is still there to copy if the follow-up is sent meanwhile. */
export function openFollowUpEditor(taskKey: string, followUp: FollowUp) {
  const children = <WithFiles taskKey={taskKey} followUp={followUp} />;
  modals.open({ modalId: DIALOG, title: "Edit the follow-up", size: "lg", children });
}

function WithFiles(props: Props) {
  const ids = props.followUp.attachment_ids;
  const query = useTaskAttachments(props.taskKey, ids.length > 0);
  if (ids.length === 0) return <Editor {...props} files={[]} />;
  return (
    <Loaded query={query}>
      {(all) => (
        <Editor {...props} files={ids.map((id) => ({ id, name: all.find((file) => file.id === id)?.name ?? id }))} />
      )}
    </Loaded>
  );
}

function Editor({ taskKey, followUp, files }: Props & { files: Attached[] }) {
  const name = `${followUp.id}:${followUp.version}`;
  const time = followUp.state === "scheduled" && followUp.send_at ? localInput(new Date(followUp.send_at)) : null;
  const [draft, setDraft, forget] = useDraft(name, { text: followUp.text, model: followUp.model ?? "", time });
  const attachments = useAttachments(name, files);

  function close() {
    forget();
    attachments.clear();
    modals.close(DIALOG);
  }

  const saving = useMutation({
    meta: { quiet: true },
    mutationFn: () =>
      client.PATCH("/tasks/{key}/follow-ups/{follow_up_id}", {
        ...ofFollowUp(taskKey, followUp),
        headers: { "If-Match": `"${followUp.version}"` },
        body: {
          text: draft.text,
          model: draft.model.trim() || null,
          attachment_ids: attachments.ids,
          ...(draft.time && draft.time !== time && { send_at: new Date(draft.time).toISOString() }),
        },
      }),
    onSuccess: close,
  });
  const field = (key: keyof typeof draft) => ({
    value: draft[key] ?? "",
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [key]: target.value }),
  });

  return (
    <form
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!attachments.uploading) saving.mutate();
      }}
      {...attachments.dropZone}
    >
      <Stack gap="sm">
        <Textarea aria-label="Follow-up" data-autofocus autosize minRows={4} maxRows={16} {...field("text")} />
        <Group grow>
          <TextInput label="Model" placeholder="The task's own" {...field("model")} />
          {time && <TextInput type="datetime-local" label="Send at" required {...field("time")} />}
        </Group>
        <AttachedFiles attachments={attachments} />
        <Refusal error={saving.error} />
        <Group gap={6}>
          <AttachButton attachments={attachments} />
          <Button variant="default" ml="auto" onClick={close}>
            Cancel
          </Button>
          <Button type="submit" loading={saving.isPending}>
            Save
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
