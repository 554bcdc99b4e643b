import { run } from "./harness.ts";

/** Put before a command, this makes the kernel refuse it any new namespace, as many containers and clusters do. */
export const FORBIDDING = [
  ...["unshare", "--user", "--map-root-user", "sh", "-c"],
  'for kind in mnt user; do echo 0 > /proc/sys/user/max_${kind}_namespaces || exit; done; exec "$@"',
  "sh",
];

const HAS_NAMESPACES = await run([...FORBIDDING, "true"]).then(({ code }) => code === 0, () => false);

/** Registers, with `test`, a test that needs namespaces, to use them or to forbid them. */
export function namespaceTest(test, name, body, needs = []) {
  test(HAS_NAMESPACES ? name : `${name} (skipped: needs namespaces)`, body, { needs, skip: !HAS_NAMESPACES });
}
