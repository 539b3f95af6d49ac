import { Modal } from "@mantine/core";
import { usePlace } from "./place";
import { DIALOGS } from "./slots/dialogs";
import { applying, type OfTask } from "./slots/types";

export function Dialogs({ task }: OfTask) {
  const [id, setId] = usePlace("dialog");
  const dialog = applying(DIALOGS, task).find((each) => each.id === id);
  return (
    <Modal opened={!!dialog} onClose={() => setId(null)} title={dialog?.title} size="lg" zIndex={190}>
      {dialog && <dialog.Body task={task} />}
    </Modal>
  );
}
