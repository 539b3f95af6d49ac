import { Spoiler, Text } from "@mantine/core";
import { Prose } from "../Prose";

/** Markdown can hide words, so a decision is shown exactly as agents will be told it. */
export function EntryText({ text, decision }: { text: string; decision: boolean }) {
  return (
    <Spoiler maxHeight={124} showLabel="Show all" hideLabel="Show less" styles={{ control: { fontSize: "inherit" } }}>
      {decision ? <Text style={{ whiteSpace: "pre-wrap" }}>{text}</Text> : <Prose>{text}</Prose>}
    </Spoiler>
  );
}
