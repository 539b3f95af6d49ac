import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { MOD, submitOnCtrlEnter } from "@/ui/keys";
import classes from "./parts.module.css";
import type { FormState } from "./useForm";

const OUTDATED = 412;

interface Props {
  form: Pick<FormState, "request" | "dirty" | "discard" | "unplaced">;
  /** The label of the button that makes something new. Without it, Save appears once something is edited. */
  submit?: string;
  /** For someone who may look but not change. */
  readOnly?: boolean;
  children: ReactNode;
}

export function Form({ readOnly, children, ...footer }: Props) {
  const { request, dirty } = footer.form;
  return (
    <form
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!request.isPending && (dirty || footer.submit)) request.mutate(request.error?.status === OUTDATED);
      }}
    >
      <Stack renderRoot={(root) => <fieldset {...root} disabled={readOnly} />} gap="lg" m={0} p={0} bd={0} miw={0}>
        {children}
        {!readOnly && <Footer {...footer} />}
      </Stack>
    </form>
  );
}

/** It renders after the fields, and so knows which faults none of them showed. */
function Footer({ form: { request, dirty, discard, unplaced }, submit }: Pick<Props, "form" | "submit">) {
  const { error, isPending, isSuccess } = request;
  const outdated = error?.status === OUTDATED;
  if (!dirty && !submit) {
    return (
      isSuccess && (
        <Text role="status" c="dimmed" ta="right">
          Saved
        </Text>
      )
    );
  }
  const atFields = error?.faults?.length && unplaced().length === 0;
  return (
    <Stack gap="xs" className={classes.footer} data-stuck={dirty || undefined}>
      {error && !atFields && (
        <Alert color={outdated ? "yellow" : "red"} p="xs">
          {outdated
            ? "Someone changed this while you were editing. Save yours over it, or discard yours."
            : error.message}
        </Alert>
      )}
      <Group justify="flex-end" gap="xs">
        {Boolean(atFields) && (
          <Text role="alert" c="var(--mantine-color-error)" mr="auto">
            Not saved. See the marked fields.
          </Text>
        )}
        {dirty && (
          <Button variant="default" onClick={discard}>
            Discard
          </Button>
        )}
        <Button type="submit" loading={isPending} title={`${MOD}+Enter`}>
          {outdated ? "Save mine" : (submit ?? "Save")}
        </Button>
      </Group>
    </Stack>
  );
}

/** A card in which each child, such as a Mantine input with a label and a description, is a row. */
export function Fields({ children }: { children: ReactNode }) {
  return <div className={`${classes.card} ${classes.fields}`}>{children}</div>;
}

/** A row of `Fields` with a button or a value in place of an input. */
export function Row({
  label,
  description,
  children,
}: {
  label: string;
  description?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <Group justify="space-between" wrap="nowrap" gap="xl">
      <div>
        <Text fw={500}>{label}</Text>
        <Text component="div" size="xs" c="dimmed">
          {description}
        </Text>
      </div>
      <Group gap="xs" flex="none" maw="60%">
        {children}
      </Group>
    </Group>
  );
}
