import { Alert, Group, Progress, Radio, type RadioGroupProps, Stack, Text } from "@mantine/core";
import { useEffect, useRef } from "react";
import { bytes } from "@/ui/format";
import type { Headway } from "./transfer";

export function Bar({ headway: { label, done = 0, total } }: { headway: Headway }) {
  return (
    <Stack gap={4}>
      <Group justify="space-between">
        <Text size="xs" role="status">
          {label}…
        </Text>
        <Text size="xs" c="dimmed">
          {total ? `${bytes(done)} of ${bytes(total)}` : null}
        </Text>
      </Group>
      <Progress size="sm" aria-label={label} animated={!total} value={total ? (100 * done) / total : 100} />
    </Stack>
  );
}

export function Notes({ title, notes }: { title: string; notes: string[] }) {
  return (
    notes.length > 0 && (
      <Alert color="yellow" p="xs" title={title}>
        <Stack gap={4} style={{ overflowWrap: "anywhere" }}>
          {notes.map((note) => (
            <Text key={note}>{note}</Text>
          ))}
        </Stack>
      </Alert>
    )
  );
}

export const LABELLED = {
  label: { fontSize: "var(--mantine-font-size-sm)" },
  description: { fontSize: "var(--mantine-font-size-xs)", marginTop: 2 },
};

interface ChoicesProps<Value extends string> {
  label: RadioGroupProps["label"];
  /** Each value's label and description. */
  choices: Record<Value, [string, string]>;
  value: Value;
  onChange: (value: Value) => void;
  disabled: boolean;
}

export function Choices<Value extends string>({ choices, onChange, disabled, ...group }: ChoicesProps<Value>) {
  return (
    <Radio.Group {...group} onChange={(value) => onChange(value as Value)}>
      <Stack gap="xs" mt={6}>
        {Object.entries<[string, string]>(choices).map(([value, [label, description]]) => (
          <Radio
            size="xs"
            styles={LABELLED}
            key={value}
            value={value}
            label={label}
            description={description}
            disabled={disabled}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}

/** Makes the signal for a transfer, which closing the dialog ends. */
export function useAbortOnClose() {
  const controller = useRef<AbortController>(null);
  useEffect(() => () => controller.current?.abort(), []);
  return () => {
    controller.current = new AbortController();
    return controller.current.signal;
  };
}
