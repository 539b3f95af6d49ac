import { useMemo } from "react";
import { Markdown } from "@/ui/Markdown";
import { type MarkdownNode, wrapMatches } from "@/ui/wrapMatches";
import classes from "./comments.module.css";

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** `mentions` are the names that the service found in it. */
export function CommentText({ text, mentions }: { text: string; mentions: unknown }) {
  const plugins = useMemo(() => {
    if (!Array.isArray(mentions) || mentions.length === 0) return [];
    const names = mentions.map(String).toSorted((one, other) => other.length - one.length);
    const mention = new RegExp(
      `(?<![\\p{L}\\p{N}_/])(@(?:${names.map(literally).join("|")}))(?![\\p{L}\\p{N}_])`,
      "iu",
    );
    return [() => (tree: MarkdownNode) => wrapMatches(tree, mention, "mark")];
  }, [mentions]);
  return (
    <div className={classes.text}>
      <Markdown plugins={plugins}>{text}</Markdown>
    </div>
  );
}
