import { Kbd, Text } from "@mantine/core";
import { useDebouncedValue, useWindowEvent } from "@mantine/hooks";
import { Spotlight, type SpotlightActionData } from "@mantine/spotlight";
import { Search } from "lucide-react";
import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { useCards } from "@/api/tasks";
import { StateIcon } from "@/tasks/StateIcon";
import { useLinkHere } from "@/ui/address";
import { isShortcut } from "@/ui/keys";
import { type Command, useCommands } from "./commands";

const MOST_COMMANDS = 30;

export function Palette() {
  const commands = useCommands();
  useKeys(commands);
  const [navigate, linkHere] = [useNavigate(), useLinkHere()];
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed.trim(), 100);
  const found = useCards({ q, order: "newest", view: "all", limit: 8 }, !!q);

  const words = typed.trim().toLowerCase();
  const begins = ({ label }: Command) => Number(label.toLowerCase().startsWith(words));
  const actions: SpotlightActionData[] = [
    ...commands
      .filter(({ label }) => label.toLowerCase().includes(words))
      .toSorted((one, other) => begins(other) - begins(one))
      .slice(0, MOST_COMMANDS)
      .map(({ label, icon: Icon, run, keys }, index) => ({
        id: `${index} ${label}`,
        label,
        leftSection: <Icon />,
        rightSection: keys && <Kbd size="xs">{keys.toUpperCase()}</Kbd>,
        onClick: () => run(),
      })),
    ...(typed.trim() && q ? found.cards : []).map((card) => ({
      id: card.key,
      label: card.title,
      leftSection: <StateIcon task={card} />,
      rightSection: (
        <Text span size="xs" flex="none">
          {card.key}
        </Text>
      ),
      onClick: () => navigate(linkHere({ task: card.key })),
    })),
  ];

  return (
    <Spotlight
      actions={actions}
      query={typed}
      onQueryChange={setTyped}
      filter={(_, all) => all}
      tagsToIgnore={[]}
      scrollable
      maxHeight={420}
      radius="lg"
      overlayProps={{ backgroundOpacity: 0.4, blur: 0 }}
      attributes={{ content: { "aria-label": "Search and commands" } }}
      nothingFound="No task or command fits."
      searchProps={{
        leftSection: <Search />,
        placeholder: "Search tasks, or type a command",
        "aria-label": "Search tasks and commands",
        size: "md",
        // Tasks arrive after the palette has chosen its first line.
        onKeyDown: ({ key, currentTarget }) => {
          const list = currentTarget.closest("[role=dialog]");
          if (key === "Enter" && !list?.querySelector("[data-selected]"))
            list?.querySelector<HTMLElement>("[data-action]")?.click();
        },
      }}
    />
  );
}

function useKeys(commands: Command[]) {
  const previous = useRef("");
  useWindowEvent(
    "keydown",
    (event) => {
      if (!isShortcut(event)) return;
      const command =
        commands.find(({ keys }) => keys === `${previous.current} ${event.key}`) ??
        commands.find(({ keys }) => keys === event.key);
      previous.current = command ? "" : event.key;
      if (command) {
        event.preventDefault();
        command.run();
      }
    },
    { capture: true },
  );
}
