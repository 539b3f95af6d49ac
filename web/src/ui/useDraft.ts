import { readSessionStorageValue, useSessionStorage } from "@mantine/hooks";

/**
 * What is being typed. It outlasts a reload, a closed dialog and an outage; the third value forgets it.
 *
 * Nothing is stored until it is edited, so until then it follows `blank`.
 */
export function useDraft<Value>(name: string, blank: Value) {
  const key = `draft:${name}`;
  const [stored, store, forget] = useSessionStorage<Value>({ key, getInitialValueInEffect: false });
  function set(next: Value | ((present: Value) => Value)) {
    // It reads the storage, since an upload may end after its form has left the screen.
    store(next instanceof Function ? next(readSessionStorageValue({ key, defaultValue: blank })) : next);
  }
  return [stored === undefined ? blank : stored, set, forget] as const;
}
