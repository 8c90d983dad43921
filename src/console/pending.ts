import type { Asker } from "../commands/command.ts";
import type { OpenRelease } from "../delivery/release-rows.ts";

/** Those that await the asker, and whose content they may still read. */
export async function releasesFor({ delivery, workspace, person, reader }: Asker): Promise<OpenRelease[]> {
  const own = delivery.releases.pending().filter(({ approver }) => approver === person);
  const labelled = own.map((release) => ({ ...release, label: release.proposal.label }));
  return workspace.directory.readable(reader, labelled);
}
