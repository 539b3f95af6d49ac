import { useSessionStorage } from "@mantine/hooks";

/** What is being typed. It outlasts a reload, a closed dialog and an outage; the third value forgets it. */
export function useDraft<Value>(name: string, blank: Value) {
  return useSessionStorage<Value>({ key: `draft:${name}`, defaultValue: blank, getInitialValueInEffect: false });
}
