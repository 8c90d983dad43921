import { Hono } from "hono";
import { html } from "hono/html";
import { confirmation } from "../../commands/items.ts";
import { WORKSPACE } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { page } from "../layout.ts";
import { action, live, rows, textForm } from "../parts.ts";
import { finish, textOf, type Visiting } from "../visit.ts";
import { editRoutes, forgetButton, itemMeta, revisionsOf } from "./items.ts";

const OFF = "Facts are switched off in this Hilo's configuration.";

export const factRoutes: Hono<Visiting> = new Hono<Visiting>()
  .get("/facts", async (context) => {
    const { asker } = context.var;
    const { knowledge, directory, person, viewer } = asker;
    const { isOn } = knowledge.facts;
    const facts = (isOn ? await knowledge.facts.list(viewer) : []).map(
      (fact) => html`<a class="title" href="/facts/${fact.ref}">${fact.content}</a>
        <p class="meta">${itemMeta(asker, fact)}</p>`,
    );
    const mayAdd = isOn && directory.people.isOwner(person);
    return page(context, {
      title: "Facts",
      lead: "The short list of premises that every run works from. An owner can edit them.",
      body: html`${mayAdd && textForm(asker, { path: "/facts", question: "A new fact", button: "Add", label: [WORKSPACE] })}
        ${live("facts", rows(facts, isOn ? "No facts that you may read." : OFF))}`,
    });
  })
  .get("/facts/:ref", async (context) => {
    const { asker } = context.var;
    const { knowledge, directory, person, viewer } = asker;
    const fact = await knowledge.facts.find(viewer, context.req.param("ref"));
    if (!fact) return context.notFound();

    const path = `/facts/${fact.ref}`;
    const form = { path, question: "The fact", button: "Save", value: fact.content, label: fact.label };
    const editing = html`${textForm(asker, form)}
      <div class="actions">
        ${!fact.isRemoved && action({ path: `${path}/delete`, text: "Remove from the list" })}${forgetButton(path)}
      </div>`;
    const revisions = await knowledge.facts.history(viewer, fact);
    return page(context, {
      title: "Fact",
      body: html`${live("fact", [
        html`<p class="meta">${itemMeta(asker, fact)}</p>`,
        directory.people.isOwner(person) && editing,
      ])}
      ${revisionsOf(asker, fact, revisions, (text) => html`<p>${text}</p>`)}`,
    });
  })
  .post("/facts", async (context) => {
    const { asker } = context.var;
    if (!asker.knowledge.facts.isOn) throw new RequestError(OFF);
    const fact = await asker.knowledge.facts.add(asker, await textOf(context));
    return finish(context, "/facts", confirmation(asker, "Added", fact));
  })
  .post("/facts/:ref/delete", async (context) => {
    const { asker } = context.var;
    await asker.knowledge.facts.delete(asker, context.req.param("ref"));
    return finish(context, "/facts", "Removed. Its history stays.");
  })
  .route("/facts", editRoutes("facts", "Erased, with its history."));
