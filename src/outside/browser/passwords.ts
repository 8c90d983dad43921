import type { Page } from "playwright-core";
import { Scrubber } from "../credentials/scrubber.ts";
import { loadedFrames } from "./frames.ts";

/** A field keeps its `autocomplete` when a "show password" button changes its type. */
export const PASSWORD_FIELDS =
  'input:is([type="password" i], [autocomplete$="-password" i], [autocomplete="one-time-code" i])';

const TYPED_FIELDS =
  'input:not([type="hidden" i], [type="submit" i], [type="button" i], [type="checkbox" i], [type="radio" i])';

/** A shorter password is not remembered, because removing it wherever it occurs would spoil every later page. */
const MIN_REMEMBERED_CHARS = 4;

interface Field {
  value: string;
}

/** Keeps what stands, or stood, in a window's password fields out of all that is read from it. */
export class Passwords extends Scrubber {
  /** Call before a form may be submitted: the next page can show the password in its text or its URL. */
  async remember(page: Page): Promise<string[]> {
    const valuesOf = (fields: Field[]): string[] => fields.map((field) => field.value);
    const readings = loadedFrames(page).map((frame) => frame.locator(PASSWORD_FIELDS).evaluateAll(valuesOf));
    // A frame can go away at any moment.
    const values = await Promise.all(readings.map((reading) => reading.catch(() => [])));
    // A snapshot shows a value with its white space collapsed.
    const forms = values.flat().flatMap((value) => [value, value.trim().replaceAll(/\s+/g, " ")]);
    for (const form of forms) this.keep(form);
    return forms.filter((form) => form !== "");
  }

  keep(password: string): void {
    if (password.length >= MIN_REMEMBERED_CHARS) this.add(password);
  }

  async snapshotOf(page: Page): Promise<string> {
    return this.scrubSnapshot(await page.ariaSnapshot({ mode: "ai" }), page);
  }

  /** Removes the values of password fields, which Playwright leaves in. */
  async scrubSnapshot(snapshot: string, page: Page): Promise<string> {
    const present = new Scrubber();
    for (const value of await this.remember(page)) present.add(value);
    return this.scrub(present.scrub(snapshot));
  }

  /** Empties every text field, since a person may have typed a secret into one that is not marked as a password. */
  async emptyFields(page: Page): Promise<void> {
    await this.remember(page);
    for (const frame of loadedFrames(page)) {
      await frame.locator(TYPED_FIELDS).evaluateAll((fields: Field[]) => {
        for (const field of fields) field.value = "";
      });
    }
  }
}
