import { Badge, Text, UnstyledButton } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Diff, type GutterOptions, getChangeKey, Hunk } from "react-diff-view";
import { VList } from "virtua";
import type { Schemas } from "@/api/client";
import { bytes, short, spoken } from "@/ui/format";
import { Refusal } from "@/ui/Loaded";
import classes from "./Diff.module.css";
import { type Line, lineOf, MOST_CHARS, type Patch, readPatch } from "./patch";

export type Change = Schemas["Change"];

export interface Commenting {
  begin: (file: Change, line: Line) => void;
  /** What is shown under a line, if anything. */
  under: (file: Change, line: Line) => ReactNode;
}

export interface Source {
  /** Unique, and different whenever the patches are. */
  name: string;
  patchOf: (file: Change, signal: AbortSignal) => Promise<Response>;
  commenting?: Commenting;
}

interface Props {
  file: Change;
  label: string;
  source: Source;
  open: boolean;
  onToggle: () => void;
}

const LINE_PX = 24;
const LONG = { lines: 400, chars: 60_000 };
// A file that is scrolled past asks for nothing.
const LINGER_MS = 60;

export function FileDiff({ file, label, source, open, onToggle }: Props) {
  return (
    <div className={classes.file}>
      <UnstyledButton className={classes.fileName} aria-expanded={open} onClick={onToggle}>
        <ChevronRight />
        <span>{file.old_path ? `${file.old_path} → ${label}` : label}</span>
        {file.status !== "modified" && (
          <Badge color="gray" flex="none">
            {spoken(file.status)}
          </Badge>
        )}
        <LineCounts file={file} />
      </UnstyledButton>
      {open &&
        (file.additions === null ? (
          <Remark>A binary file.</Remark>
        ) : (
          <Body file={file} label={label} source={source} />
        ))}
    </div>
  );
}

export function LineCounts({ file: { additions, deletions } }: { file: Change }) {
  return (
    <small className={classes.counts}>
      {!!additions && <ins>+{short(additions)}</ins>} {!!deletions && <del>−{short(deletions)}</del>}
    </small>
  );
}

function Remark({ children }: { children: ReactNode }) {
  return (
    <Text c="dimmed" px="md" py="xs">
      {children}
    </Text>
  );
}

function Body({ file, label, source }: Pick<Props, "file" | "label" | "source">) {
  const [wanted, setWanted] = useState(false);
  useTimeout(() => setWanted(true), LINGER_MS, { autoInvoke: true });
  const { data: patch, error } = useQuery({
    queryKey: ["patch", source.name, file.repository, file.path],
    queryFn: async ({ signal }) => readPatch(await source.patchOf(file, signal)),
    meta: { refresh: "never" },
    gcTime: 10_000,
    structuralSharing: false,
    enabled: wanted,
  });
  if (error) return <Refusal error={error} m="xs" />;
  if (!patch) {
    const lines = (file.additions ?? 0) + (file.deletions ?? 0) + 1;
    return <div aria-busy style={{ height: lines > LONG.lines ? "65vh" : lines * LINE_PX }} />;
  }
  if (patch.lines === 0) return <Remark>No line changed.</Remark>;
  const piece = (each: Patch["pieces"][number], index: number) => (
    <Piece key={index} piece={each} file={file} commenting={source.commenting} />
  );
  return (
    <>
      {patch.cut && (
        <Remark>This is the first {bytes(MOST_CHARS)} of the file's changes. The patch has them all.</Remark>
      )}
      {patch.lines > LONG.lines || (patch.chars > LONG.chars && patch.pieces.length > 1) ? (
        <VList
          data={patch.pieces}
          style={{ height: "65vh" }}
          tabIndex={0}
          role="group"
          aria-label={`Lines of ${label}`}
        >
          {piece}
        </VList>
      ) : (
        patch.pieces.map(piece)
      )}
    </>
  );
}

function Piece({ piece, file, commenting }: { piece: Patch["pieces"][number]; file: Change; commenting?: Commenting }) {
  const widgets = Object.fromEntries(
    piece.changes.map((change) => [getChangeKey(change), commenting?.under(file, lineOf(change))]),
  );

  function renderGutter({ change, side, renderDefault }: GutterOptions) {
    const line = lineOf(change);
    if (!commenting || side !== line.side) return renderDefault();
    return (
      <button
        type="button"
        aria-label={`Comment on ${side === "old" ? "old " : ""}line ${line.line} of ${file.path}`}
        onClick={() => commenting.begin(file, line)}
      >
        {renderDefault()}
      </button>
    );
  }

  return (
    <div>
      {!piece.continued && <div className={classes.hunk}>{piece.content}</div>}
      <Diff viewType="unified" diffType="modify" hunks={[piece]} widgets={widgets} renderGutter={renderGutter}>
        {() => <Hunk hunk={piece} />}
      </Diff>
    </div>
  );
}
