import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, useRef, useState } from "react";
import { answer } from "@/api/client";
import { refresh } from "@/api/queries";
import { useDraft } from "@/ui/useDraft";
import { same, valueAt, withValues } from "./paths";

interface Options<Values, Answer> {
  /** Names the draft. */
  id: string;
  /** What the service holds, or the blank values of something new. */
  saved: Values;
  /** Fields that stay out of the browser's storage. */
  secret?: string[];
  send: (form: {
    values: Values;
    /** Only the fields that were edited, as a PATCH takes them. */
    changes: never;
    header: { "if-match"?: string };
  }) => Promise<{ data?: Answer }>;
  onDone?: (answer: Answer) => void;
}

interface Edit {
  value: unknown;
  /** What was saved when the field was first edited. */
  over: unknown;
  version?: number;
}

type Edits = Record<string, Edit>;
export type FormState<Values = unknown> = ReturnType<typeof useForm<Values, unknown>>;
/** What a field needs of its form. */
export type Binder = Omit<FormState, "request">;

/** A fault's message follows its field's name, and so may begin in lower case. */
export const sentence = (message: string) => message.charAt(0).toUpperCase() + message.slice(1);

/** Holds only what was edited, so reading the data again refreshes the other fields and loses nothing. */
export function useForm<Values, Answer>({ id, saved, secret = [], send, onDone }: Options<Values, Answer>) {
  const [drafted, setDrafted, forget] = useDraft<Edits>(`settings:${id}`, {});
  const [withheld, setWithheld] = useState<Edits>({});
  const [retouched, setRetouched] = useState<string[]>([]);
  const [spelled, setSpelled] = useState<Record<string, number | string>>({});
  const edits = Object.entries({ ...drafted, ...withheld });
  const typed = Object.fromEntries(edits.map(([path, { value }]) => [path, value]));
  const values = withValues(saved, typed);
  const version = valueAt(saved, "version") as number | undefined;

  const latest = useRef({ drafted, withheld });
  latest.current = { drafted, withheld };
  const request = useMutation({
    meta: { quiet: true },
    gcTime: 0,
    async mutationFn(overwrite: boolean) {
      // Someone else's change is a conflict only if it touched a field that is edited here.
      const overtaken = edits.find(
        ([path, { over, value }]) => !overwrite && ![over, value].some((each) => same(each, valueAt(saved, path))),
      );
      const expected = overtaken?.[1].version ?? version;
      const header = expected === undefined ? {} : { "if-match": `"${expected}"` };
      setRetouched([]);
      const answered = await answer(send({ values, changes: withValues({}, typed) as never, header }));
      await refresh("change");
      // What was typed while it was being saved stays.
      const unsent = (now: Edits) =>
        Object.fromEntries(
          Object.entries(now)
            .filter(([path, { value }]) => !same(value, typed[path]))
            .map(([path, edit]) => [path, path in typed ? { ...edit, over: typed[path] } : edit]),
        );
      setDrafted(unsent(latest.current.drafted));
      setWithheld(unsent(latest.current.withheld));
      return answered;
    },
    onSuccess: onDone,
  });

  function set(path: string, value: unknown) {
    const held = valueAt(saved, path);
    setRetouched((paths) => [...new Set([...paths, path])]);
    (secret.includes(path) ? setWithheld : setDrafted)(({ [path]: earlier, ...others }) =>
      same(value, held) ? others : { ...others, [path]: { over: held, version, ...earlier, value } },
    );
  }

  const within = (field: string, path: string) => field === path || field.startsWith(`${path}.`);
  const placed = new Set<string>();
  /** The API's complaint about a field or its parts. Asking for it takes it out of the form's own message. */
  function error(path: string, parts = true) {
    const faults = request.error?.faults?.filter(({ field }) => (parts ? within(field, path) : field === path)) ?? [];
    for (const { field } of faults) placed.add(field);
    const standing = faults.filter(({ field }) => !retouched.some((each) => within(field, each)));
    return standing.map(({ message }) => sentence(message)).join(" ") || undefined;
  }

  const value = <Value>(path: string) => ({
    value: valueAt(values, path) as Value,
    onChange: (given: Value) => set(path, given),
    error: error(path),
  });

  return {
    values,
    /** A field's present value. */
    get: <Value>(path: string) => valueAt(values, path) as Value,
    dirty: edits.length > 0,
    request,
    set,
    error,
    unplaced: () => request.error?.faults?.filter(({ field }) => !placed.has(field)) ?? [],
    discard() {
      forget();
      setWithheld({});
      request.reset();
    },
    /** For a Select, a MultiSelect or any input whose onChange gives the value. */
    value,
    /** `blank` is what an emptied field sends. */
    text: (path: string, blank: "" | null = "") => ({
      value: (valueAt(values, path) ?? "") as string,
      onChange: (event: ChangeEvent<{ value: string }>) => set(path, event.target.value || blank),
      error: error(path),
    }),
    /** `unit` is how many of the API's units make one on screen: 60 shows seconds as minutes. */
    number(path: string, unit = 1) {
      const held = (valueAt(values, path) ?? null) as number | null;
      // While it is typed, a number may be spelled "1." or "1.50".
      const meant = (given: number | string = "") =>
        given === "" || given === "." ? null : unit === 1 ? Number(given) : Math.round(Number(given) * unit);
      return {
        value: meant(spelled[path]) === held ? (spelled[path] ?? "") : held === null ? "" : held / unit,
        onChange(given: number | string) {
          setSpelled({ ...spelled, [path]: given });
          set(path, meant(given));
        },
        allowNegative: false,
        error: error(path),
        hideControls: true,
      };
    },
    toggle: (path: string) => ({
      checked: Boolean(valueAt(values, path)),
      onChange: (event: ChangeEvent<HTMLInputElement>) => set(path, event.target.checked),
      error: error(path),
    }),
  };
}
