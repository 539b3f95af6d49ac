import { RESHAPING_DIALOGS } from "@/reshaping/slots";
import { mayShare, SharingDialog } from "@/sharing/Sharing";
import { CommitMessage } from "../dialogs/CommitMessage";
import { History } from "../dialogs/History";
import { Switch } from "../dialogs/Switch";
import { Land } from "../landing/Land";
import type { Panel } from "./types";

/** Dialogs that the address names, so that Back closes them. */
export const DIALOGS: Panel[] = [
  { id: "land", title: "Land the work", Body: Land },
  { id: "commit-message", title: "Commit message", Body: CommitMessage },
  { id: "history", title: "Follow-up history", Body: History },
  { id: "switch", title: "Switch provider or account", Body: Switch },
  { id: "sharing", title: "Sharing", Body: SharingDialog, applies: mayShare },
  ...RESHAPING_DIALOGS,
];
