import { ActionIcon, Button, Group, Input, Text, Textarea, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Fields } from "./Form";
import classes from "./parts.module.css";
import { same } from "./paths";
import type { Binder } from "./useForm";

export const CODE = { classNames: { input: classes.code }, spellCheck: false, autoCapitalize: "none" };
/** Keeps a password manager from filling in the person's own password. */
export const SECRET = { type: "password", autoComplete: "new-password" };

type Item = Record<string, unknown>;
type Cell = (
  name: string,
  blank?: "" | null,
) => { value: string; onChange: (event: { target: { value: string } }) => void; error?: string };

interface Props {
  /** One item, as in "check". */
  noun: string;
  blank: Item;
  /** Said while there are none. */
  none: string;
  /** The inputs of one item. `cell(name)` binds a text input to one of its fields. */
  children: (cell: Cell, item: Item, edit: (fields: Item) => void) => ReactNode;
}

interface ListProps extends Props {
  items: Item[];
  onChange: (items: Item[]) => void;
  faultAt?: (index: number, name: string) => string | undefined;
  error?: string;
}

function List({ items, onChange, faultAt, error, noun, blank, none, children }: ListProps) {
  const line = (item: Item, index: number) => {
    const edit = (fields: Item) => onChange(items.with(index, { ...item, ...fields }));
    const cell: Cell = (name, empty = "") => ({
      value: (item[name] ?? "") as string,
      onChange: (event) => edit({ [name]: event.target.value || empty }),
      error: faultAt?.(index, name),
    });
    return (
      <Group key={index} role="group" aria-label={`${noun} ${index + 1}`} align="flex-start" wrap="nowrap" gap="xs">
        <div className={classes.cells}>{children(cell, item, edit)}</div>
        <ActionIcon
          className={classes.remove}
          aria-label={`Remove ${noun} ${index + 1}`}
          onClick={() => onChange(items.toSpliced(index, 1))}
        >
          <X />
        </ActionIcon>
      </Group>
    );
  };
  return (
    <Fields>
      {items.map(line)}
      <Group justify="space-between" wrap="nowrap">
        {error ? <Input.Error>{error}</Input.Error> : <Text c="dimmed">{items.length ? "" : none}</Text>}
        <Button variant="default" flex="none" leftSection={<Plus />} onClick={() => onChange([...items, blank])}>
          Add {noun}
        </Button>
      </Group>
    </Fields>
  );
}

/** Edits a field that is a list of objects. */
export function Rows({ form, path, ...list }: Props & { form: Binder; path: string }) {
  return (
    <List
      items={form.get(path)}
      onChange={(items) => form.set(path, items)}
      faultAt={(index, name) => form.error(`${path}.${index}.${name}`)}
      error={form.error(path, false)}
      {...list}
    />
  );
}

const asMap = (pairs: Item[]) =>
  Object.fromEntries(pairs.filter(({ name, value }) => name || value).map(({ name, value }) => [name, value]));

/** Edits a form's `variables`. Its rows may be blank or share a name while they are typed, which a map cannot hold. */
export function Variables({ form }: { form: Binder }) {
  const held = form.get<Record<string, string>>("variables");
  const [typed, setTyped] = useState<Item[]>([]);
  const pairs = same(asMap(typed), held) ? typed : Object.entries(held).map(([name, value]) => ({ name, value }));
  const faultAt = (index: number, part: string) => {
    const name = pairs[index]?.name;
    if (part === "value") return form.error(`variables.${name}`, false);
    const replaced = name && pairs.findLastIndex((other) => other.name === name) > index;
    return replaced ? "A later row has this name, and replaces it." : form.error(`variables.${name}.[key]`);
  };
  return (
    <List
      noun="variable"
      none="No variables."
      blank={{ name: "", value: "" }}
      items={pairs}
      faultAt={faultAt}
      error={form.error("variables", false)}
      onChange={(items) => {
        setTyped(items);
        form.set("variables", asMap(items));
      }}
    >
      {(cell) => (
        <>
          <TextInput aria-label="Name" placeholder="NAME" {...CODE} {...cell("name")} />
          <Textarea
            aria-label="Value"
            placeholder="Value"
            data-long
            autosize
            maxRows={6}
            {...CODE}
            {...cell("value")}
          />
        </>
      )}
    </List>
  );
}
