import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { WithCode } from "./WithCode";

export function showError(error: Error) {
  notifications.show({ id: error.message, color: "red", message: <WithCode text={error.message} />, autoClose: 8000 });
}

/** A toast with one button. Returns its id. */
export function showOffer(message: string, label: string, onAccept: () => void, onClose?: () => void) {
  const id: string = notifications.show({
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
  });
  return id;
}

export const hideOffer = (id: string) => notifications.hide(id);

export function showDone(message: string) {
  notifications.show({ message, autoClose: 2500 });
}
