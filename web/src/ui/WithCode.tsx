import { Code } from "@mantine/core";

/** The service's messages put commands between backticks. They also quote anyone's text, so they are not Markdown. */
export function WithCode({ text }: { text: string }) {
  // Splitting on a group puts each command at an odd place.
  return text.split(/`([^`\n]+)`/).map((part, place) =>
    place % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts never change places
      <Code key={place} fz="0.92em" c="inherit" bg="none" p={0}>
        {part}
      </Code>
    ) : (
      part
    ),
  );
}
