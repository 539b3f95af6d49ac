import { ActionIcon, FileButton, Pill, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import type { ClipboardEvent, DragEvent } from "react";
import { answer, client, type Schemas } from "@/api/client";
import { useDraft } from "./useDraft";

export type Attached = Pick<Schemas["AttachmentView"], "id" | "name">;
export type Attachments = ReturnType<typeof useAttachments>;

/** The options of a request whose body is a file. */
export const asFile = (file: File) => ({
  headers: { "Content-Type": "application/octet-stream" },
  body: file as never,
  bodySerializer: () => file,
});

const upload = (file: File) =>
  answer(client.POST("/attachments", { params: { query: { name: file.name } }, ...asFile(file) }));

/** The files of a draft. Each is uploaded at once. Spread `dropZone` on whatever takes dropped and pasted files. */
export function useAttachments(draft: string, initial: Attached[] = []) {
  const [files, setFiles, clear] = useDraft(`${draft}:files`, initial);
  const uploads = useMutation({
    async mutationFn(chosen: File[]) {
      for (const file of chosen) {
        const { id, name } = await upload(file);
        setFiles((before) => [...before, { id, name }]);
      }
    },
  });

  function take(event: DragEvent | ClipboardEvent, { files: given }: DataTransfer) {
    if (given.length === 0) return;
    event.preventDefault();
    uploads.mutate([...given]);
  }

  return {
    files,
    ids: files.map((file) => file.id),
    uploading: uploads.isPending,
    add: uploads.mutate,
    remove: (id: string) => setFiles(files.filter((file) => file.id !== id)),
    clear,
    dropZone: {
      onDragOver: (event: DragEvent) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
      onDrop: (event: DragEvent) => take(event, event.dataTransfer),
      onPaste: (event: ClipboardEvent) => take(event, event.clipboardData),
    },
  };
}

export function AttachButton({ attachments }: { attachments: Attachments }) {
  return (
    <FileButton multiple onChange={(chosen) => attachments.add(chosen)} inputProps={{ onClick: forgetChoice }}>
      {(props) => (
        <Tooltip label="Attach files, or drop them here">
          <ActionIcon {...props} aria-label="Attach files" loading={attachments.uploading}>
            <Paperclip />
          </ActionIcon>
        </Tooltip>
      )}
    </FileButton>
  );
}

// Otherwise choosing the same file again is no change.
function forgetChoice({ currentTarget }: { currentTarget: HTMLInputElement }) {
  currentTarget.value = "";
}

export function AttachedFiles({ attachments: { files, remove } }: { attachments: Attachments }) {
  return (
    files.length > 0 && (
      <Pill.Group>
        {files.map(({ id, name }) => (
          <Pill
            key={id}
            withRemoveButton
            onRemove={() => remove(id)}
            removeButtonProps={{ "aria-label": `Remove ${name}`, "aria-hidden": false, tabIndex: 0 }}
          >
            {name}
          </Pill>
        ))}
      </Pill.Group>
    )
  );
}
