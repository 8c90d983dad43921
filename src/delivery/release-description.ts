import type { Content, Executor, Field } from "../agent/feature.ts";
import { titleOf as triggerTitle } from "../agent/run-state.ts";
import type { Attached } from "../agent/source.ts";
import type { Directory } from "../directory/directory.ts";
import { describeAudience, describeLabel, personName } from "../directory/names.ts";
import { Viewer } from "../directory/viewer.ts";
import { obstacles } from "../ifc/flow.ts";
import type { Effect, Proposal } from "../ifc/gate.ts";
import { type Audience, type Label, union, WORKSPACE } from "../ifc/label.ts";
import { listed } from "../support/inline.ts";
import { visible } from "./exact-text.ts";
import { newReaders } from "./release-readers.ts";
import type { Asked, ReleaseRequest } from "./release-rows.ts";
import { entryAt, type LinkNeeds, titled } from "./source-links.ts";

/** What an approver decides on, in the chat and in the console alike. It is plain text, not yet Markdown. */
export interface ReleaseDescription {
  readonly code: string;
  readonly expiresAtMs: number;
  /** What follows "May I". What stands between backticks in it is a model's word. */
  readonly title: string;
  /** Whose request it is for, unless that goes without saying. */
  readonly request: string | undefined;
  readonly link: string | undefined;
  /** Why a person must be asked, unless that goes without saying. */
  readonly reason: string | undefined;
  /** The model's own reasons, each on one line. */
  readonly whys: readonly string[];
  readonly effects: readonly EffectDescription[];
}

export interface EffectDescription {
  /** With its number, for a prompt that has several. */
  readonly heading: string;
  /** Undefined where the title says enough. */
  readonly newReaders: string | undefined;
  readonly links:
    | { readonly name: string; readonly to: readonly { url: string; title: string }[] }
    | undefined;
  /** Its main text, which comes before its fields. */
  readonly text: string | undefined;
  readonly fields: readonly Field[];
  readonly files: readonly Attached[];
}

export interface DescriptionNeeds extends LinkNeeds {
  readonly executorFor: (effect: Effect) => Executor;
}

/** A release, with what it asks for opened. */
export type Opened = Omit<ReleaseRequest, "asked"> & Asked;

/** `releases` share a code, and their rosters have been read. */
export function describeReleases(
  needs: DescriptionNeeds,
  releases: readonly [Opened, ...Opened[]],
): ReleaseDescription {
  const { directory } = needs;
  const [first] = releases;
  const { code, expiresAtMs, link, origin, approver } = first;
  const label = releases.map(({ proposal }) => proposal.label).reduce(union);
  const names = new Viewer(directory, { flowsTo: label });
  const people = releases
    .flatMap(({ proposal }) => proposal.requesters)
    .map((id) => (id === approver ? "you" : personName(directory, id)));
  const where = names.withNames(inWords(directory, origin.place.conversation));
  const tasks = listed(releases.flatMap((release) => release.origin.task ?? []));
  const { triggered } = origin;
  const what = triggered
    ? `${triggerTitle(triggered)}, set up by ${listed(people)},`
    : `what ${listed(people)} asked`;
  const isRoutine = releases.every((release) => passesOnOwnWords(directory, release));
  const isJustAsked = isRoutine && origin.kind === "turn" && !triggered;
  const whys = isRoutine ? [] : releases.flatMap(({ why }) => why || []);
  return {
    code,
    expiresAtMs,
    title: releases.length === 1 ? titleOf(needs, first) : `do these ${releases.length} things`,
    request: isJustAsked ? undefined : `${what} in ${where}${tasks && ` (${tasks})`}`,
    link,
    reason: isRoutine ? undefined : names.withNames(reasonFor(needs, releases, label)),
    whys: [...new Set(whys.map((why) => visible(why.replaceAll(/\s+/g, " "))))],
    effects: releases.map((release, index) => describeEffect(needs, release, index + 1, isRoutine)),
  };
}

export function filesOf({ effects }: ReleaseDescription): Attached[] {
  return effects.flatMap(({ files }) => files);
}

/**
 * The approver asked for it in their own DM, nothing else that is private went into it, and it stays in the chat.
 * They then need to be told only what goes where.
 */
function passesOnOwnWords(directory: Directory, { proposal, approver, origin }: Opened): boolean {
  const { conversations } = directory;
  const { label, destination, rule, requesters } = proposal;
  const dm = origin.place.conversation;
  const isUnremarkable = (audience: Audience): boolean =>
    directory.policy(audience) === "requester" &&
    (audience === dm || audience === WORKSPACE || conversations.isSurelyPublic(audience));
  const isOwn = conversations.isDm(dm) && requesters.every((person) => person === approver);
  return isOwn && rule === undefined && destination.length > 0 && label.every(isUnremarkable);
}

function describeEffect(
  needs: DescriptionNeeds,
  release: Opened,
  number: number,
  isRoutine: boolean,
): EffectDescription {
  const { proposal, approver, origin } = release;
  const { service, links, text, fields = [], files = [] } = contentOf(needs, proposal);
  const all = [...fields, ...files.map(({ name }) => ({ name: "With the file", value: name }))];
  const title = titleOf(needs, release).replace(/^./, (initial) => initial.toUpperCase());
  const readers = newReaders(needs.directory, proposal, approver);
  const isInTitle =
    proposal.destination.length === 0 ? service !== undefined : isRoutine && readers.areAllMembers;
  return {
    heading: `${number}. ${title}${origin.task ? `, for ${origin.task}` : ""}`,
    newReaders: isInTitle ? undefined : readers.inWords,
    links: describeLinks(needs, release, links),
    text: text && visible(text),
    fields: all.map(({ name, value }) => ({ name, value: visible(value) })),
    files,
  };
}

/** The approver reads the run's whole label, so a link's title may tell what that covers. */
function describeLinks(
  needs: DescriptionNeeds,
  { proposal, approver = "" }: Opened,
  links: Content["links"],
): EffectDescription["links"] {
  if (!links?.urls.length) return undefined;
  const { directory } = needs;
  const viewer = new Viewer(directory, { flowsTo: proposal.label });
  const reader = { viewer, timeZone: directory.people.get(approver)?.timeZone };
  return { name: links.name, to: links.urls.map((url) => titled(needs, reader, url, entryAt(needs, url))) };
}

function contentOf({ executorFor }: DescriptionNeeds, { effect }: Proposal): Content {
  return executorFor(effect).content(effect);
}

/** An approver must know where it goes. So they are told the destination's name, even if they are not in it. */
function titleOf(needs: DescriptionNeeds, { title, proposal }: Opened): string {
  const names = new Viewer(needs.directory, { flowsTo: union(proposal.label, proposal.destination) });
  return names.withNames(contentOf(needs, proposal).deed ?? title);
}

function reasonFor(needs: DescriptionNeeds, releases: readonly Opened[], label: Label): string {
  const { directory, executorFor } = needs;
  const proposals = releases.map(({ proposal }) => proposal);
  const cautions = proposals.flatMap(
    ({ effect, rule }) => (rule && executorFor(effect).caution?.(effect)) || [],
  );
  const isHidden = (proposal: Proposal): boolean =>
    obstacles(proposal.label, proposal.destination, directory).length > 0;
  const read = directory.shorten(label).map((audience) => inWords(directory, audience));
  const strict = label.filter((audience) => directory.policy(audience) === "second");
  const sentences = [
    ...cautions,
    releases.some(({ isNamed }) => isNamed) &&
      "An owner has named who must approve it, and nobody can approve their own request.",
    proposals.some(isHidden) && `I had read ${listed(read)}, ${consequenceOf(needs, proposals)}.`,
    strict.length > 0 &&
      `What comes from ${describeLabel(directory, strict)} needs a second person's approval.`,
  ];
  return (
    [...new Set(sentences.filter((sentence) => sentence !== false))].join(" ") || "A person must confirm it."
  );
}

function consequenceOf(needs: DescriptionNeeds, proposals: readonly Proposal[]): string {
  if (proposals.some(({ destination }) => destination.length > 0))
    return "and this would reach people who cannot read all of that";
  const services = proposals.flatMap((proposal) => contentOf(needs, proposal).service ?? []);
  return services.length === proposals.length
    ? `and ${listed(services)} would receive what is shown here`
    : "so please check that these words give nothing away";
}

/** The approver reads every audience that this is asked about, so a DM is their own. */
function inWords(directory: Directory, audience: Audience): string {
  if (audience === WORKSPACE) return "the team's messages and notes";
  return directory.conversations.isDm(audience) ? "our DM" : describeAudience(directory, audience);
}
