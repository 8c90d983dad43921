import { redirect, type SiteReply, type SiteRequest, startSite } from "../../fakes/site.ts";

export const PASSWORD = "c4nary pass&word!";

const LOGIN = `<form method="post" action="/session">
  <input name="user" aria-label="User" style="position: fixed; top: 0; left: 0; width: 200px; height: 100px">
  <input name="password" aria-label="Password" type="password" style="margin-top: 120px">
  <button>Sign in</button>
</form>`;

const ACCOUNT = `<h1>Welcome, Ada</h1>
  <form method="post" action="/book">
    <input name="guest" aria-label="Guest" oninput="fetch('/draft', { method: 'POST', body: this.value })">
    <select name="room" aria-label="Room"><option>Single<option>Double</select>
    <button>Book: 120 euros</button>
  </form>
  <a href="/invoice">Invoice</a>`;

/** A site behind a login form. Its first page after a login carelessly shows the password. */
export async function startHotel() {
  const bookings: string[] = [];
  const forMembers = (page: (request: SiteRequest) => string | SiteReply) => (request: SiteRequest) =>
    request.headers.cookie?.includes("session=ada") ? page(request) : redirect("/login");

  const site = await startSite({
    "/login": LOGIN,
    "/session": ({ body }) => {
      if (new URLSearchParams(body).get("password") !== PASSWORD) return redirect("/login");
      return redirect(`/?${body}`, { "set-cookie": "session=ada; HttpOnly" });
    },
    "/": forMembers(({ query }) => `${ACCOUNT}<p>${query.get("password") ?? ""}</p>`),
    "/invoice": forMembers(() => ({
      headers: { "content-type": "text/plain", "content-disposition": "attachment; filename=invoice.txt" },
      body: "Due: 120 euros",
    })),
    "/book": forMembers(({ body }) => `<h1>Booking ${bookings.push(body)} is confirmed</h1>`),
  });
  return { ...site, bookings };
}

/** The ref of the first element with this name in a snapshot. */
export function refIn(snapshot: string, name: string) {
  return new RegExp(`"${name}[^\\n]*?\\[ref=(\\w+)\\]`).exec(snapshot)?.[1] ?? `no ${name} in ${snapshot}`;
}
