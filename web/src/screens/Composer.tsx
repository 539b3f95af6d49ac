import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { AttachButton, AttachedFiles, type Attachments } from "@/ui/Attachments";
import { MOD, submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import classes from "./parts.module.css";

/** A button. Ctrl+Enter presses the first. */
export interface Way {
  label: string;
  send: (text: string) => Promise<unknown>;
}

interface Props {
  /** The name under which the text is kept. */
  draft: string;
  label: string;
  placeholder?: string;
  ways: Way[];
  attachments?: Attachments;
  /** Beside the buttons. */
  children?: ReactNode;
  /** It takes the focus, and is closed by Cancel, Escape or sending. */
  onClose?: () => void;
}

export function Composer({ draft, label, placeholder = label, ways, attachments, children, onClose }: Props) {
  const [text, setText, forget] = useDraft(draft, "");
  const { mutate, isPending, error, variables } = useMutation({
    mutationFn: (way: Way) => way.send(text),
    meta: { quiet: true },
    onSuccess() {
      forget();
      attachments?.clear();
      onClose?.();
    },
  });
  const ready = text.trim() !== "" && !attachments?.uploading;
  const send = (way?: Way) => way && ready && !isPending && mutate(way);
  return (
    <form
      className={classes.composer}
      onKeyDown={(event) => (event.key === "Escape" ? onClose?.() : submitOnCtrlEnter(event))}
      onSubmit={(event) => {
        event.preventDefault();
        send(ways[0]);
      }}
    >
      <Stack gap={6}>
        <Textarea
          aria-label={label}
          placeholder={placeholder}
          variant="unstyled"
          px={4}
          autosize
          minRows={2}
          maxRows={10}
          autoFocus={!!onClose}
          readOnly={isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {attachments && <AttachedFiles attachments={attachments} />}
        <Refusal error={error} />
        <Group gap={6}>
          {attachments && <AttachButton attachments={attachments} />}
          {children}
          <Group gap={6} ml="auto">
            <Text size="xs" c="dimmed" visibleFrom="sm" mr={4}>
              {MOD}+Enter
            </Text>
            {onClose && (
              <Button variant="subtle" color="gray" onClick={onClose}>
                Cancel
              </Button>
            )}
            {ways.map((way, place) => (
              <Button
                key={way.label}
                variant={place ? "default" : "filled"}
                disabled={!ready}
                loading={isPending && variables.label === way.label}
                onClick={() => send(way)}
              >
                {way.label}
              </Button>
            ))}
          </Group>
        </Group>
      </Stack>
    </form>
  );
}
