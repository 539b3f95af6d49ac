import { Anchor } from "@mantine/core";
import { memo } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./Markdown.module.css";

// Parsing takes more than linear time on some text, and would freeze the page.
const LONGEST_PARSED = 20_000;

export const safeElements: Components = {
  a: ({ href, children }) => (
    <Anchor href={href} target="_blank" rel="noreferrer" inherit underline="always">
      {children}
    </Anchor>
  ),
  // Loading an image would tell its host what an agent chose to put in the address.
  img: ({ src, alt }) => (
    <Anchor href={src} target="_blank" rel="noreferrer" inherit underline="always">
      {alt || "Image"}
    </Anchor>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

interface Props {
  children: string;
  components?: Components;
  plugins?: Options["remarkPlugins"];
}

/** Text from people and agents. HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ children, components, plugins }: Props) {
  return (
    <div className={classes.prose}>
      {children.length > LONGEST_PARSED ? (
        <p>{children}</p>
      ) : (
        <ReactMarkdown remarkPlugins={[remarkGfm, ...(plugins ?? [])]} components={components ?? safeElements}>
          {children}
        </ReactMarkdown>
      )}
    </div>
  );
});
