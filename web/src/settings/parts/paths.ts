/** Fields are named as the API's faults name them: `settings.autopilot`. */

type Tree = Record<string, unknown>;

export const valueAt = (tree: unknown, path: string): unknown =>
  path.split(".").reduce((node, name) => (node as Tree | null | undefined)?.[name], tree);

function withValue(tree: unknown, [name, ...rest]: string[], value: unknown): unknown {
  return name === undefined ? value : { ...(tree as Tree), [name]: withValue(valueAt(tree, name), rest, value) };
}

export const withValues = <Values>(tree: Values, edits: Tree) =>
  Object.entries(edits).reduce((node, [path, value]) => withValue(node, path.split("."), value) as Values, tree);

export const same = (one: unknown, other: unknown) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);
