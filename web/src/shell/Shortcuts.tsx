import { Group, Kbd, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { SCREENS } from "@/screens";
import { MOD } from "@/ui/keys";

export function openShortcuts() {
  const shortcuts = {
    "Search and commands": `${MOD} K`,
    "New task": "C",
    "Send or save": `${MOD} Enter`,
    "Search the board, the memory or the objectives": "/",
    "Next and previous card": "J K",
    "Open the card": "Enter",
    "Lift and drop the card; arrows move it": "Space",
    "Select the card": "X",
    "Pin the card": "P",
    "Snooze the card": "S",
    "Delete the card": "Delete",
    "In a task: reply": "R",
    "In a task: redirect the agent": `${MOD} Shift Enter`,
    "In a task: edit the title": "E",
    "In a task: change the pane": "1–9",
    ...Object.fromEntries(SCREENS.map(({ label, key }) => [`Go to ${label}`, `G ${key.toUpperCase()}`])),
  };
  modals.open({
    title: "Keyboard shortcuts",
    children: (
      <Stack gap={6}>
        {Object.entries(shortcuts).map(([what, keys]) => (
          <Group key={what} gap={4}>
            <Text flex={1}>{what}</Text>
            {keys.split(" ").map((key, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the list is fixed
              <Kbd key={index} size="sm">
                {key}
              </Kbd>
            ))}
          </Group>
        ))}
      </Stack>
    ),
  });
}
