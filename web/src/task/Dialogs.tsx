import { Box, Modal } from "@mantine/core";
import { useUnderModal } from "@/ui/useUnderModal";
import { usePlace } from "./place";
import { DIALOGS } from "./slots/dialogs";
import { SECTIONS } from "./slots/sections";
import { applying, type OfTask } from "./slots/types";

/** The enlarged section and the dialog that the address names. */
export function Dialogs({ task }: OfTask) {
  const [dialogId, setDialog] = usePlace("dialog");
  const [sectionId, setSection] = usePlace("section");
  const dialog = applying(DIALOGS, task).find(({ id }) => id === dialogId);
  const section = SECTIONS.find(({ id }) => id === sectionId);
  const onTop = !useUnderModal();
  return (
    <>
      <Modal
        opened={!!section}
        onClose={() => setSection(null, true)}
        title={section && `${task.key} ${section.title}`}
        closeOnEscape={onTop && !dialog}
        fullScreen
        radius={0}
        zIndex={180}
      >
        <Box maw={820} mx="auto">
          {section && <section.Body task={task} />}
        </Box>
      </Modal>
      <Modal
        opened={!!dialog}
        onClose={() => setDialog(null, true)}
        title={dialog?.title}
        closeOnEscape={onTop}
        size="lg"
        zIndex={190}
      >
        {dialog && <dialog.Body task={task} />}
      </Modal>
    </>
  );
}
