import { ActionIcon, Button, Group, Menu, Stack } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Ellipsis, Pencil, Trash2 } from "lucide-react";
import { api, type Schemas } from "@/api/client";
import { useMe } from "@/api/directory";
import { confirm } from "@/ui/confirm";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { MentionInput } from "./MentionInput";

interface Props {
  comment: Schemas["EventView"];
}

const DIALOG = "edit-comment";
const named = ({ task, seq }: Props["comment"]) => ({ params: { path: { key: task, seq } } });

/** For its author only. */
export function CommentMenu({ comment }: Props) {
  const me = useMe().data;
  const removal = api.useMutation("delete", "/tasks/{key}/comments/{seq}");
  if (!me || comment.data?.user_id !== me.id) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon size="sm" my={-4} mr={-4} aria-label="Actions for your comment">
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<Pencil />}
          onClick={() =>
            modals.open({ modalId: DIALOG, title: "Edit comment", size: "lg", children: <Editor comment={comment} /> })
          }
        >
          Edit
        </Menu.Item>
        <Menu.Item
          color="red"
          leftSection={<Trash2 />}
          onClick={() =>
            confirm("Delete this comment?", "Its text is erased for everyone.", "Delete", () =>
              removal.mutate(named(comment)),
            )
          }
        >
          Delete
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function Editor({ comment }: Props) {
  const [text, setText, forget] = useDraft(`${comment.task}:comment:${comment.seq}`, comment.text ?? "");
  function close() {
    forget();
    modals.close(DIALOG);
  }
  const edit = api.useMutation("patch", "/tasks/{key}/comments/{seq}", { meta: { quiet: true }, onSuccess: close });
  const ready = text.trim() !== "" && text !== comment.text;
  return (
    <form
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (ready && !edit.isPending) edit.mutate({ ...named(comment), body: { text } });
      }}
    >
      <Stack gap="sm">
        <MentionInput
          aria-label="Comment"
          data-autofocus
          minRows={4}
          taskKey={comment.task}
          value={text}
          onChange={setText}
        />
        <Refusal error={edit.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button type="submit" disabled={!ready} loading={edit.isPending}>
            Save
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
