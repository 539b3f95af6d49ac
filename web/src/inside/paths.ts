/** Which words of an agent name a file in its sandbox, and where on the task's page each opens. */

// In a container, or in a sandbox on the host.
const ROOT = String.raw`(?:/[\w./-]{1,300}/sandboxes/TA-\d+)?/(?:workspace|task-output)/`;
const WHOLE = new RegExp(String.raw`(?<![\w./~:-])(${ROOT}[\w./@+-]{0,500}\w(?::\d+)?)`);
const KINDS = "c|cpp|cs|css|go|h|html|java|js|json|jsx|kt|md|php|py|rb|rs|sh|sql|swift|toml|ts|tsx|txt|vue|xml|ya?ml";
// A name with no folder needs a well-known ending, since `task.key` looks just the same.
const RELATIVE = new RegExp(String.raw`^(?:(?:[\w.@-]+/)+[\w.-]*\.\w{1,8}|[\w.-]+\.(?:${KINDS}))(?::\d+){0,2}$`);
const REPORT = new RegExp(String.raw`^(?=${ROOT}[^/]+$).*/task-output/(summary\.md|commit-message\.txt)$`);

/** Every second piece is a path. */
export const piecesOf = (text: string) => (/\/(workspace|task-output)\//.test(text) ? text.split(WHOLE) : [text]);

export const isRelativePath = (text: string) => text.length < 300 && RELATIVE.test(text);

export const isPath = (text: string) => piecesOf(text)[1] === text || isRelativePath(text);

export function placeOf(mention: string): string {
  const report = REPORT.exec(mention)?.[1];
  if (report) return report === "summary.md" ? "section=summary" : "dialog=commit-message";
  const [path = "", line] = mention.split(":");
  return `${new URLSearchParams({ pane: "files", path, ...(line && { line }) })}`;
}
