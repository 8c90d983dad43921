import { Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { confirmation } from "../../commands/items.ts";
import { RequestError } from "../../support/errors.ts";
import { page } from "../layout.ts";
import { action, live, rows, textForm } from "../parts.ts";
import { finish, formOf, type Visiting } from "../visit.ts";
import { forgetButton, itemMeta, revisionsOf } from "./items.ts";

const OFF = "Facts are switched off in this Hilo's configuration.";

export const factRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/facts", async (context) => {
    const { asker } = context.var;
    const { knowledge, person, workspace } = asker;
    const { isOn } = knowledge.facts;
    const facts = (isOn ? await knowledge.facts.list(person) : []).map(
      (fact) => html`<a class="title" href="/facts/${fact.ref}">${fact.content}</a>
        <p class="meta">${itemMeta(asker, fact)}</p>`,
    );
    const mayAdd = isOn && workspace.directory.people.isOwner(person);
    return page(context, {
      title: "Facts",
      lead: "The short list of premises that every run works from. An owner can edit them.",
      body: html`${mayAdd && textForm("/facts", "A new fact, for the whole team", "Add")}
        ${live("facts", rows(facts, isOn ? "No facts that you may read." : OFF))}`,
    });
  })
  .get("/facts/:ref", async (context) => {
    const { asker } = context.var;
    const { knowledge, person, workspace } = asker;
    const fact = await knowledge.facts.find(person, context.req.param("ref"));
    if (!fact) return context.notFound();

    const path = `/facts/${fact.ref}`;
    const editing = html`${textForm(path, "The fact", "Save", fact.content)}
      <div class="actions">
        ${!fact.isRemoved && action({ path: `${path}/delete`, text: "Remove from the list" })}${forgetButton(path)}
      </div>`;
    const revisions = await knowledge.facts.history(person, fact.ref);
    return page(context, {
      title: "Fact",
      body: html`${live("fact", [
        html`<p class="meta">${itemMeta(asker, fact)}</p>`,
        workspace.directory.people.isOwner(person) && editing,
      ])}
      ${revisionsOf(asker, fact, revisions, (text) => html`<p>${text}</p>`)}`,
    });
  })
  .post("/facts", async (context) => {
    const { asker } = context.var;
    const { text } = await formOf(context, { text: z.string() });
    if (!asker.knowledge.facts.isOn) throw new RequestError(OFF);
    const fact = await asker.knowledge.facts.add(asker.person, text);
    return finish(context, "/facts", confirmation(asker, "Added", fact));
  })
  .post("/facts/:ref", async (context) => {
    const { asker } = context.var;
    const { text } = await formOf(context, { text: z.string() });
    const fact = await asker.knowledge.facts.correct(asker.person, context.req.param("ref"), text);
    return finish(context, `/facts/${fact.ref}`, confirmation(asker, "Corrected", fact));
  })
  .post("/facts/:ref/delete", async (context) => {
    const { knowledge, person } = context.var.asker;
    await knowledge.facts.delete(person, context.req.param("ref"));
    return finish(context, "/facts", "Removed. Its history stays.");
  })
  .post("/facts/:ref/forget", async (context) => {
    const { knowledge, person } = context.var.asker;
    await knowledge.facts.forget(person, context.req.param("ref"));
    return finish(context, "/facts", "Erased, with its history.");
  });
