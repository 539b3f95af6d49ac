import {
  AlarmClock,
  AtSign,
  CircleX,
  GitPullRequestArrow,
  Hand,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldQuestion,
} from "lucide-react";
import type { Schemas } from "@/api/client";

export type Occasion = Schemas["Occasion"];

export const OCCASIONS: Record<Occasion, { label: string; hint: string; icon: LucideIcon }> = {
  approval: { label: "Approval", hint: "A run that you may approve is waiting.", icon: ShieldQuestion },
  question: { label: "Question", hint: "The agent of a task of yours asks something.", icon: MessageCircleQuestion },
  hold: { label: "Hold", hint: "A task of yours will not go on until someone says so.", icon: Hand },
  failure: { label: "Failure", hint: "A task of yours failed, and is not tried again.", icon: CircleX },
  review: { label: "Review", hint: "A task of yours has finished.", icon: GitPullRequestArrow },
  mention: { label: "Mention", hint: "A comment names you.", icon: AtSign },
  returned: { label: "Snooze", hint: "A task that you snoozed is back.", icon: AlarmClock },
};
