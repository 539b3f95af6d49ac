import { Button, CopyButton, Group, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";

/** Shows a link or a token that cannot be read again. */
export function showOnce(title: string, advice: string, label: string, value: string) {
  const id = modals.open({
    title,
    size: "lg",
    closeOnClickOutside: false,
    children: (
      <Stack gap="sm">
        <Text c="dimmed">{advice}</Text>
        <TextInput
          aria-label={label}
          value={value}
          readOnly
          data-autofocus
          styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
          onFocus={(event) => event.target.select()}
        />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => modals.close(id)}>
            Done
          </Button>
          {/* Over plain http there is no clipboard, and the selected text is copied by hand. */}
          {isSecureContext && (
            <CopyButton value={value}>
              {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
            </CopyButton>
          )}
        </Group>
      </Stack>
    ),
  });
}
