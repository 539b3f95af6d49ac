import { ActionIcon, Button, Popover, TextInput } from "@mantine/core";
import { Cpu } from "lucide-react";
import { keepsEscape } from "../editing";

interface Props {
  model: string;
  usual?: string | null;
  onChange: (model: string) => void;
}

export function ModelButton({ model, usual, onChange }: Props) {
  return (
    <Popover position="top-start" shadow="md" width={260} trapFocus returnFocus>
      <Popover.Target>
        {model ? (
          <Button variant="subtle" color="gray" c="dimmed" px={6} maw={160} leftSection={<Cpu />}>
            {model}
          </Button>
        ) : (
          <ActionIcon aria-label="Choose a model" title="Choose a model">
            <Cpu />
          </ActionIcon>
        )}
      </Popover.Target>
      <Popover.Dropdown>
        <TextInput
          label="Model for this follow-up"
          placeholder={usual ?? "The provider's default"}
          value={model}
          onChange={(event) => onChange(event.target.value)}
          {...keepsEscape}
        />
      </Popover.Dropdown>
    </Popover>
  );
}
