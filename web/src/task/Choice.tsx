import { Menu, UnstyledButton } from "@mantine/core";
import { Check, ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./Task.module.css";

interface Props<Value> {
  label: string;
  value: Value;
  options: { value: Value; label: string; icon?: ReactNode }[];
  onChange: (value: Value) => void;
  disabled?: boolean;
  chevron?: boolean;
}

/** A value that reads as text, and opens its alternatives. */
export function Choice<Value>({ label, value, options, onChange, disabled, chevron }: Props<Value>) {
  const chosen = options.find((option) => option.value === value);
  return (
    <Menu position="bottom-start" width={220}>
      <Menu.Target>
        <UnstyledButton className={classes.choice} aria-label={`${label}: ${chosen?.label ?? ""}`} disabled={disabled}>
          {chosen?.icon}
          <span>{chosen?.label}</span>
          {chevron && !disabled && <ChevronDown color="var(--mantine-color-dimmed)" />}
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {options.map((option) => (
          <Menu.Item
            key={`${option.value}`}
            leftSection={option.icon}
            rightSection={option === chosen && <Check />}
            onClick={() => option !== chosen && onChange(option.value)}
          >
            {option.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
