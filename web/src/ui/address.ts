/** The address names what is on screen, so state that is worth a link lives in its query. */

import { type To, useLocation, useSearchParams } from "react-router";

type Changes = Record<string, string | null | undefined>;

function changed(search: string, changes: Changes): URLSearchParams {
  const query = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return query;
}

/** One parameter. Setting it is a step for Back, unless it replaces the last, as typing should. */
export function useParameter<Value extends string = string>(name: string) {
  const [query, setQuery] = useSearchParams();
  const set = (value: Value | null, replace = false) =>
    setQuery(changed(location.search, { [name]: value }), { replace });
  return [(query.get(name) ?? undefined) as Value | undefined, set] as const;
}

/** Makes links to this screen with some parameters changed. `{ task: key }` opens a task in the drawer. */
export function useLinkHere(): (changes: Changes) => To {
  const { search } = useLocation();
  return (changes) => ({ search: `?${changed(search, changes)}` });
}

/** The project chosen in the sidebar, or undefined for all. */
export const useProjectId = () => useParameter("project")[0];

/** Makes links to another screen, which keep the chosen project. */
export function useLinkTo(): (pathname: string, changes?: Changes) => To {
  const project = useProjectId();
  return (pathname, changes) => ({ pathname, search: `${changed("", { project, ...changes })}` });
}

/** This screen with a task in the drawer, for a handler in a long list, which should not render as the address changes. */
export const withTask = (task: string): To => ({ search: `?${changed(location.search, { task })}` });
