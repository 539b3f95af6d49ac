import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { type ReactNode, useRef } from "react";
import type { Schemas } from "@/api/client";
import { may } from "@/tasks/allowed";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { keepsEscape, useEdit } from "./editing";
import type { OfTask } from "./slots/types";

interface Props extends OfTask {
  label: string;
  value: string;
  toEdit: (text: string) => Schemas["TaskEdit"];
  oneLine?: boolean;
  placeholder?: string;
  /** The text at rest. `begin` is undefined for someone who may not change it. */
  children: (begin: (() => void) | undefined) => ReactNode;
}

/** Text of the task that is edited where it stands. */
export function EditableText({ task, label, value, toEdit, oneLine, placeholder, children }: Props) {
  const [draft, setDraft, forget] = useDraft<{ text: string; was: string } | null>(`${task.key}:${label}`, null);
  const edit = useEdit(task, true);
  const frame = useRef<HTMLDivElement>(null);
  const begin = () => setDraft({ text: value, was: value });

  function close() {
    forget();
    edit.reset();
    requestAnimationFrame(() => {
      // The reader may have gone on to another field while this one was saved.
      if (document.activeElement === document.body) frame.current?.querySelector<HTMLElement>("[data-edit]")?.focus();
    });
  }

  return (
    <div ref={frame} style={{ minWidth: 0, flex: draft ? 1 : undefined }}>
      {draft ? (
        <form
          onKeyDown={submitOnCtrlEnter}
          onSubmit={(event) => {
            event.preventDefault();
            if (draft.text === value) close();
            else edit.mutate(toEdit(draft.text), { onSuccess: close });
          }}
        >
          <Stack gap={6}>
            <Textarea
              aria-label={label}
              autoFocus
              autosize
              minRows={oneLine ? 1 : 4}
              maxRows={oneLine ? 3 : 24}
              placeholder={placeholder}
              readOnly={edit.isPending}
              value={draft.text}
              onChange={({ target }) =>
                setDraft({ ...draft, text: oneLine ? target.value.replaceAll("\n", " ") : target.value })
              }
              onKeyDown={(event) => {
                if (event.key === "Escape" && (oneLine || draft.text === draft.was)) close();
                if (event.key !== "Enter" || !oneLine || event.nativeEvent.isComposing) return;
                event.preventDefault();
                event.stopPropagation();
                event.currentTarget.form?.requestSubmit();
              }}
              {...keepsEscape}
            />
            {draft.was !== value && draft.text !== value && !edit.isSuccess && !edit.isPending && (
              <Text size="xs" c="var(--mantine-color-orange-text)">
                Someone changed this while you were editing. Saving replaces their version.
              </Text>
            )}
            <Refusal error={edit.error} />
            <Group gap={6} justify="end">
              <Button variant="default" onClick={close}>
                Cancel
              </Button>
              <Button type="submit" loading={edit.isPending}>
                Save
              </Button>
            </Group>
          </Stack>
        </form>
      ) : (
        children(may(task, "tasks:change") ? begin : undefined)
      )}
    </div>
  );
}
