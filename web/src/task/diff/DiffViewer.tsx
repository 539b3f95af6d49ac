import "react-diff-view/style/index.css";
import { Group, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useSet } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { counted } from "@/ui/format";
import classes from "./Diff.module.css";
import { type Change, FileDiff, LineCounts, type Source } from "./FileDiff";

interface Props extends Source {
  files: Change[];
  /** Beside the filter. */
  tools?: ReactNode;
  /** The file to scroll to, as `idOf` names it, for a caller that keeps it in the address. */
  chosen?: string | null;
  onChoose?: (id: string) => void;
}

export const idOf = ({ repository, path }: Pick<Change, "repository" | "path">) =>
  repository ? `${repository}/${path}` : path;

/** Every changed file, each read as it comes into view. It fills a flex column. */
export function DiffViewer({ files, tools, chosen, onChoose, ...source }: Props) {
  const [filter, setFilter] = useState("");
  const closed = useSet<string>();
  const list = useRef<VListHandle>(null);
  const several = useMemo(() => new Set(files.map((file) => file.repository)).size > 1, [files]);
  const labelOf = (file: Change) => (several ? idOf(file) : file.path);
  const shown = useMemo(
    () => files.filter((file) => idOf(file).toLowerCase().includes(filter.toLowerCase())),
    [files, filter],
  );

  const chosenIndex = useMemo(() => shown.findIndex((file) => idOf(file) === chosen), [shown, chosen]);
  useEffect(() => {
    if (chosenIndex >= 0) list.current?.scrollToIndex(chosenIndex);
  }, [chosenIndex]);

  function choose(file: Change, index: number) {
    closed.delete(idOf(file));
    list.current?.scrollToIndex(index);
    onChoose?.(idOf(file));
  }

  return (
    <div className={classes.viewer}>
      <Group className={classes.bar} gap="xs">
        <TextInput
          size="xs"
          w={200}
          aria-label="Filter files"
          placeholder={`Filter ${counted(files.length, "file")}`}
          leftSection={<Search />}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          // It may be inside a form of comments, which Enter would send.
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        {tools}
      </Group>
      <div className={classes.columns}>
        <div className={classes.index}>
          <VList data={shown} role="group" aria-label="Changed files">
            {(file, index) => (
              <UnstyledButton
                key={idOf(file)}
                title={labelOf(file)}
                aria-current={index === chosenIndex}
                onClick={() => choose(file, index)}
              >
                <span>
                  {file.path.split("/").at(-1)} <i>{labelOf(file).split("/").slice(0, -1).join("/")}</i>
                </span>
                <LineCounts file={file} />
              </UnstyledButton>
            )}
          </VList>
        </div>
        {shown.length === 0 ? (
          <Text c="dimmed" p="md">
            No file matches.
          </Text>
        ) : (
          <VList ref={list} data={shown} className={classes.files} tabIndex={0} role="group" aria-label="Diff">
            {(file) => (
              <FileDiff
                key={idOf(file)}
                file={file}
                label={labelOf(file)}
                source={source}
                open={!closed.has(idOf(file))}
                onToggle={() => closed.delete(idOf(file)) || closed.add(idOf(file))}
              />
            )}
          </VList>
        )}
      </div>
    </div>
  );
}
