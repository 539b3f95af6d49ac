import { ActionIcon, UnstyledButton } from "@mantine/core";
import { Sparkles } from "lucide-react";
import shell from "@/shell/Shell.module.css";
import { later } from "@/ui/later";
import { useAskIsOpen, useOpenAsk } from "./open";

const AskPanel = later(async () => (await import("./AskPanel")).AskPanel, null);

export function Ask() {
  const [open, setOpen] = useAskIsOpen();
  return open && <AskPanel onClose={() => setOpen(false)} />;
}

export function AskItem() {
  const [[open, setOpen], openAsk] = [useAskIsOpen(), useOpenAsk()];
  return (
    <UnstyledButton className={shell.item} aria-expanded={open} onClick={() => (open ? setOpen(false) : openAsk())}>
      <Sparkles />
      Ask
    </UnstyledButton>
  );
}

export function AskButton() {
  return (
    <ActionIcon aria-label="Ask" onClick={useOpenAsk()}>
      <Sparkles />
    </ActionIcon>
  );
}
