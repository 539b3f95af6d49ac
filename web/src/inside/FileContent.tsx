import { Text } from "@mantine/core";
import { File, FileSymlink } from "lucide-react";
import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { usePlace } from "@/task/place";
import { Empty } from "@/ui/Empty";
import classes from "./Inside.module.css";

// No SVG, which can hold a script.
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;
const showMark = (mark: HTMLElement | null) => mark?.scrollIntoView({ block: "center" });

export function FileContent({ found, address }: { found: Schemas["Found"]; address: string }) {
  const [broken, setBroken] = useState(false);
  const { kind, path, text, note, cut } = found;
  if (kind === "link") return <Empty icon={FileSymlink} title={`A link to ${text}`} hint={note ?? ""} />;
  if (kind === "file" && PICTURE.test(path) && !broken) {
    return <img className={classes.picture} src={address} alt={path} onError={() => setBroken(true)} />;
  }
  if (!text) return <Empty icon={File} title="Nothing to show" hint={note ?? "This file is empty."} />;
  return (
    <>
      <Lines text={text.replace(/\r?\n$/, "")} />
      {cut && (
        <Text c="dimmed" size="xs" p="sm">
          The file goes on. Download it for the rest.
        </Text>
      )}
    </>
  );
}

function Lines({ text }: { text: string }) {
  const line = Number(usePlace("line")[0]);
  const numbers = useMemo(() => text.split("\n").map((_, index) => index + 1), [text]);
  return (
    <div className={classes.text}>
      <pre aria-hidden>{numbers.join("\n")}</pre>
      <pre>{text}</pre>
      {line >= 1 && line <= numbers.length && (
        <mark key={line} ref={showMark} style={{ "--line-number": line - 1 } as React.CSSProperties} />
      )}
    </div>
  );
}
