import { Text } from "@mantine/core";
import { modals } from "@mantine/modals";

/** Asks before something that cannot be undone. */
export function confirm(title: string, consequence: string, label: string, onConfirm: () => void) {
  modals.openConfirmModal({
    title,
    children: <Text>{consequence}</Text>,
    labels: { confirm: label, cancel: "Cancel" },
    confirmProps: { color: "red" },
    cancelProps: { "data-autofocus": true },
    onConfirm,
  });
}
