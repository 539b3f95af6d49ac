import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { WithCode } from "./WithCode";

export function showError(error: Error) {
  notifications.show({ id: error.message, color: "red", message: <WithCode text={error.message} />, autoClose: 8000 });
}

/** A toast with one button. Showing an `id` again replaces that toast. */
export function showOffer(message: string, label: string, onAccept: () => void, id = message, onClose?: () => void) {
  const toast = {
    id,
    autoClose: 8000,
    onClose,
    message: (
      <Group justify="space-between" wrap="nowrap">
        <Text c="var(--mantine-color-text)">{message}</Text>
        <Button
          variant="light"
          flex="none"
          onClick={() => {
            onAccept();
            notifications.hide(id);
          }}
        >
          {label}
        </Button>
      </Group>
    ),
  };
  notifications.show(toast);
  notifications.update(toast);
}

export function showDone(message: string) {
  notifications.show({ message, autoClose: 2500 });
}
