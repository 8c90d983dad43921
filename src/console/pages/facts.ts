import { Hono } from "hono";
import { html } from "hono/html";
import type { Asker } from "../../commands/asker.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import type { Fact } from "../../knowledge/facts/facts.ts";
import { hasLostSources } from "../../knowledge/items/item.ts";
import { RequestError } from "../../support/errors.ts";
import { page } from "../layout.ts";
import { readablePage } from "../paging.ts";
import { action, badge, live, rows, textForm } from "../parts.ts";
import { editorOf, finish, type Html, textOf, type Visiting } from "../visit.ts";
import { confirmation, editRoutes, forgetButton, itemMeta, revisionsOf, seenOf } from "./items.ts";

const OFF = "Facts are switched off. Whoever runs Hilo can switch them on in hilo.yaml.";

export const factRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/facts", async (context) => {
    const { asker } = context.var;
    const { knowledge, directory, person, viewer } = asker;
    const { isOn } = knowledge.facts;
    const facts = (isOn ? await knowledge.facts.list(viewer) : []).map((fact) => factRow(asker, fact));
    const mayAdd = isOn && directory.people.isOwner(person);
    return page(context, {
      title: "Facts",
      lead: "The short list of premises that every run works from. An owner can edit them.",
      body: html`${mayAdd && textForm(asker, { path: "/facts", question: "A new fact", button: "Add", label: [WORKSPACE] })}
        ${live("facts", rows(facts, isOn ? "No facts that you may read." : OFF))}
        <p><a href="/facts/removed">Removed facts</a></p>`,
    });
  })
  .get("/facts/removed", async (context) => {
    const { asker } = context.var;
    const { items, pager } = await readablePage(context, function* () {
      yield asker.knowledge.facts.removed();
    });
    const facts = (await asker.viewer.open(items)).map((fact) => factRow(asker, fact));
    return page(context, {
      title: "Removed facts",
      lead: "No run is shown these. An owner can restore or erase them.",
      body: live("facts", [rows(facts, "None that you may read."), pager]),
      refreshSeconds: 10,
    });
  })
  .get("/facts/:ref", async (context) => {
    const { asker } = context.var;
    const { knowledge, directory, person, viewer } = asker;
    const fact = await knowledge.facts.find(viewer, context.req.param("ref"));
    if (!fact) return context.notFound();

    const top = live("fact", [
      itemMeta(asker, fact),
      directory.people.isOwner(person) && controls(asker, fact),
    ]);
    const revisions = await revisionsOf(
      context,
      knowledge.facts,
      fact,
      ({ content }) => html`<p>${content}</p>`,
    );
    return page(context, { title: "Fact", body: html`${top}${revisions}` });
  })
  .post("/facts", async (context) => {
    const { asker } = context.var;
    if (!asker.knowledge.facts.isOn) throw new RequestError(OFF);
    const fact = await asker.knowledge.facts.add(asker, await textOf(context));
    return finish(context, "/facts", confirmation(asker, "Added", fact));
  })
  .post("/facts/:ref/delete", async (context) => {
    const asker = await editorOf(context);
    await asker.knowledge.facts.delete(asker, context.req.param("ref"));
    return finish(context, "/facts", "Removed. It is now under “Removed facts”.");
  })
  .post("/facts/:ref/restore", async (context) => {
    const asker = await editorOf(context);
    const fact = await asker.knowledge.facts.restore(asker, context.req.param("ref"));
    return finish(context, "/facts", confirmation(asker, "Restored", fact));
  })
  .route("/facts", editRoutes("facts", "Erased, with its history."));

function factRow(asker: Asker, fact: Fact): Html {
  // No list shows what came of a deleted message.
  const title = hasLostSources(fact) ? badge("its sources were deleted") : fact.content;
  return html`<a class="title" href="/facts/${fact.ref}">${title}</a>${itemMeta(asker, fact)}`;
}

function controls(asker: Asker, fact: Fact): Html {
  const { content: value, label, revision: seen, isRemoved } = fact;
  const path = `/facts/${fact.ref}`;
  const button = isRemoved
    ? { path: `${path}/restore`, text: "Restore" }
    : { path: `${path}/delete`, text: "Remove from the list" };
  return html`${!isRemoved && textForm(asker, { path, question: "The fact", button: "Save", value, label, seen })}
    <div class="actions">${action({ ...button, fields: seenOf(fact) })}${forgetButton(path, fact)}</div>`;
}
