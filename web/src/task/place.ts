/** Where in a task the reader is. It lives in the address's fragment, which a link to another task leaves behind. */

import { createContext, use } from "react";
import { useLocation, useNavigate } from "react-router";

type Changes = Record<string, string | null>;

// Left in the address, a hand-off would act again at each step, and turn a half-written comment into a follow-up.
const POINTERS = { reply: null, follow_up: null };
const OF_DIALOGS = { turn: null, judgment: null };

/** True in a task's page that is under the drawer. The place is then the drawer's. */
export const Covered = createContext(false);

/** Changes some parameters of the place, as one step for Back. */
export function useGoTo() {
  const navigate = useNavigate();
  return (changes: Changes, replace = false) => {
    const place = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries({ ...POINTERS, ...("dialog" in changes && OF_DIALOGS), ...changes })) {
      if (value) place.set(name, value);
      else place.delete(name);
    }
    // The old pane must be gone before the next key press.
    navigate({ search: location.search, hash: `${place}` }, { replace, flushSync: "pane" in changes });
  };
}

/** One parameter: `pane`, `section` (enlarged), `dialog`, or `file`. */
export function usePlace(name: string) {
  const goTo = useGoTo();
  const value = new URLSearchParams(useLocation().hash.slice(1)).get(name);
  return [
    use(Covered) ? null : value,
    (next: string | null, replace = false) => goTo({ [name]: next }, replace),
  ] as const;
}
