import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { textOf } from "./read.ts";
import { pdf, xlsx } from "./samples.ts";

const HEADERS = "Received: by relay\r\nFrom: =?utf-8?Q?Jos=C3=A9?= <jose@example.com>\r\nSubject: Offer\r\n";

function part(type: string, bytes: Uint8Array | string, name?: string) {
  const disposition = name ? `Content-Disposition: attachment; filename="${name}"\r\n` : "";
  const base64 = Buffer.from(bytes).toString("base64");
  return `Content-Type: ${type}\r\n${disposition}Content-Transfer-Encoding: base64\r\n\r\n${base64}\r\n`;
}

function multipart(kind: string, ...parts: string[]) {
  const body = parts.map((each) => `--${kind}\r\n${each}`).join("");
  return `Content-Type: multipart/${kind}; boundary=${kind}\r\n\r\n${body}--${kind}--\r\n`;
}

const readMail = (body: string) => textOf("a.eml", Buffer.from(HEADERS + body));

test("an e-mail's headers and text are decoded, and a number that a line break split is whole", async () => {
  const encoded = "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable";
  expect(await readMail(`${encoded}\r\n\r\nIt costs 12=\r\n50 =E2=82=AC.\r\n`)).toBe(
    "From: José <jose@example.com>\nSubject: Offer\n\nIt costs 1250 €.\n",
  );
});

test("its HTML is read in its own character set, with its tables and without those that only lay it out", async () => {
  const prices = "<table><tr><td>Цена</td><td><s>10</s> 12</td></tr></table>";
  const html = `<meta charset="windows-1251"><table><tr><td>Hello</td><td>${prices}</td></tr></table>`;
  const rich = part("text/html; charset=windows-1251", iconv.encode(html, "windows-1251"));
  expect(await readMail(multipart("alternative", part("text/plain", "See the HTML"), rich))).toMatch(
    /Offer\n\nHello\n\n\| Цена \| ~~10~~ 12 \|\n$/,
  );
});

test("its attachments are read too, and one that is damaged is named", async () => {
  const binary = "application/octet-stream";
  const text = await readMail(
    multipart(
      "mixed",
      part("text/plain", "See attached"),
      part(binary, pdf("Thirty days of notice"), "terms.pdf"),
      part(binary, xlsx({ Prices: [["Seat", 12.5]] }), "offer.xlsx"),
      part(binary, xlsx({ Prices: [] }).subarray(0, 200), "offer.xlsx"),
      part("text/csv", "a;1,5\r\n", "rates.csv"),
      part("message/rfc822", `${HEADERS}\r\nThe earlier mail\r\n`, "earlier.eml"),
    ),
  );
  expect(text).toMatch(/See attached\n\n\[Attachment 1 terms\.pdf\].*Thirty days of notice/s);
  expect(text).toContain("[Sheet: 2 offer.xlsx Prices]\nSeat,12.5\n");
  expect(text).toContain('Attachment "3 offer.xlsx": It cannot be read. It is damaged');
  expect(text).toContain("[Sheet: 4 rates]\na;1,5\n");
  expect(text).toMatch(/\[Attachment 5 earlier\.eml\]\n\nFrom: José.*The earlier mail/s);
});

test("a text that is only named as an e-mail loses nothing", async () => {
  expect(await textOf("a.eml", Buffer.from("Dear Ana\n\nHello"))).toBe("Dear Ana\n\nHello");
});
