import { SECTIONS } from "../slots/sections";
import { applying, type OfTask } from "../slots/types";

export function Sections({ task }: OfTask) {
  return applying(SECTIONS, task).map(({ id, title, Body }) => (
    <section key={id} aria-label={title}>
      <Body task={task} />
    </section>
  ));
}
