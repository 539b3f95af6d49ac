import { Combobox, Group, Text, Textarea, type TextareaProps, useCombobox } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { client } from "@/api/client";
import { everyItem, useMe } from "@/api/directory";
import { Face } from "@/ui/Face";
import classes from "./comments.module.css";

interface Props extends Omit<TextareaProps, "value" | "onChange"> {
  /** Whose people @ offers. Without it, this is a plain text field. */
  taskKey?: string;
  value: string;
  onChange: (value: string) => void;
}

const MOST_OFFERED = 6;
const LONGEST_NAME = 100;
const BEGUN = /(?<![\p{L}\p{N}_/])@(|[^\s@][^\n@]*)$/u;

export function MentionInput({ taskKey, value, onChange, ...textarea }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const list = useId();
  // Null while nothing is to be offered.
  const [caret, setCaret] = useState<number | null>(null);
  const [active, setActive] = useState(0);
  const before = taskKey && caret !== null ? value.slice(Math.max(caret - LONGEST_NAME - 2, 0), caret) : "";
  const typed = BEGUN.exec(before)?.[1];
  const { data: people = [] } = useQuery({
    queryKey: ["mentionable", taskKey],
    queryFn: () =>
      everyItem((query) => client.GET("/tasks/{key}/mentionable", { params: { path: { key: `${taskKey}` }, query } })),
    enabled: typed !== undefined,
  });
  const fits = (name: string) => typed !== undefined && ` ${name}`.toLowerCase().includes(` ${typed}`.toLowerCase());
  const me = useMe().data?.name;
  const offered = people.filter(({ name }) => name !== me && fits(name)).slice(0, MOST_OFFERED);
  const chosen = offered[active] ?? offered[0];
  const store = useCombobox({ opened: offered.length > 0 });

  const caretAfterChoice = useRef<number>(null);
  useLayoutEffect(() => {
    const place = caretAfterChoice.current;
    if (place === null || value.length < place) return;
    field.current?.setSelectionRange(place, place);
    caretAfterChoice.current = null;
  }, [value]);

  function choose(name: string) {
    if (caret === null || typed === undefined) return;
    const head = `${value.slice(0, caret - typed.length)}${name} `;
    caretAfterChoice.current = head.length;
    onChange(head + value.slice(caret).replace(/^ /, ""));
    setCaret(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!chosen || event.ctrlKey || event.metaKey || event.shiftKey || event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
    if (step !== undefined) setActive((offered.indexOf(chosen) + step) % offered.length);
    else if (event.key === "Enter" || event.key === "Tab") choose(chosen.name);
    else if (event.key === "Escape") setCaret(null);
    else return /^(Arrow|Home|End)/.test(event.key) && setCaret(null);
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <Combobox store={store} position="top-start" width={260} shadow="md" keepMounted={false} onOptionSubmit={choose}>
      <Combobox.DropdownTarget>
        <Textarea
          ref={field}
          autosize
          minRows={2}
          maxRows={10}
          aria-autocomplete={taskKey ? "list" : undefined}
          aria-controls={chosen && list}
          aria-activedescendant={chosen && `${list}-${offered.indexOf(chosen)}`}
          // Escape closes the list, and not the drawer around it.
          data-mantine-stop-propagation={chosen && true}
          {...textarea}
          value={value}
          onChange={({ target }) => {
            onChange(target.value);
            setCaret(target.selectionStart);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
          onClick={() => setCaret(null)}
          onBlur={() => setCaret(null)}
        />
      </Combobox.DropdownTarget>
      <Combobox.Dropdown>
        <Combobox.Options id={list} aria-label="People who can see this task">
          {offered.map((person, place) => (
            <Combobox.Option
              key={person.name}
              id={`${list}-${place}`}
              value={person.name}
              className={classes.option}
              aria-selected={person === chosen}
            >
              <Group gap={8} wrap="nowrap">
                <span aria-hidden>
                  <Face name={person.name} />
                </span>
                <Text truncate>{person.name}</Text>
                {person.viewer && (
                  <Text size="xs" c="dimmed" ml="auto" flex="none">
                    View only
                  </Text>
                )}
              </Group>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
