import { strToU8, zipSync } from "fflate";

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

/** One line of text a page. */
export function pdf(...pages: string[]): Uint8Array {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  for (const text of pages) {
    const stream = `BT /F1 12 Tf 72 720 Td (${text}) Tj ET`;
    const resources = "/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>";
    objects.push(`<< /Type /Page /Parent 2 0 R ${resources} /Contents ${objects.length + 2} 0 R >>`);
    objects.push(`<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`);
  }

  let body = "%PDF-1.4\n";
  let offsets = "0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    offsets += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const trailer = `trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return strToU8(`${body}xref\n0 ${size}\n${offsets}${trailer}`);
}

export function paragraph(text: string): string {
  return `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
}

export function wordTable(rows: string[][]): string {
  const toRow = (cells: string[]) => cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("");
  return `<w:tbl>${rows.map((cells) => `<w:tr>${toRow(cells)}</w:tr>`).join("")}</w:tbl>`;
}

export function docx(body: string): Uint8Array {
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  return officeFile("word/document.xml", "wordprocessingml.document", {
    "word/document.xml": `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`,
  });
}

type Value = string | number | Date;

export function xlsx(sheets: Record<string, Value[][]>): Uint8Array {
  const parts: Record<string, string> = {};
  let listed = "";
  let links = `<Relationship Id="styles" Type="${RELATIONS}/styles" Target="styles.xml"/>`;
  for (const [index, [name, rows]] of Object.entries(sheets).entries()) {
    const id = index + 1;
    listed += `<sheet name="${name}" sheetId="${id}" r:id="r${id}"/>`;
    links += `<Relationship Id="r${id}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${id}.xml"/>`;
    const data = `<sheetData>${rows.map(sheetRow).join("")}</sheetData>`;
    parts[`xl/worksheets/sheet${id}.xml`] = `<worksheet xmlns="${SHEETS}">${data}</worksheet>`;
  }
  return officeFile("xl/workbook.xml", "spreadsheetml.sheet", {
    ...parts,
    "xl/workbook.xml": `<workbook xmlns="${SHEETS}" xmlns:r="${RELATIONS}"><sheets>${listed}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships xmlns="${PACKAGE}/relationships">${links}</Relationships>`,
    "xl/styles.xml": `<styleSheet xmlns="${SHEETS}"><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
  });
}

function sheetRow(values: Value[], index: number): string {
  const cells = values.map((value, column) => {
    const at = `r="${String.fromCharCode(65 + column)}${index + 1}"`;
    if (typeof value === "string") return `<c ${at} t="inlineStr"><is><t>${value}</t></is></c>`;
    if (typeof value === "number") return `<c ${at}><v>${value}</v></c>`;
    const days = (value.getTime() - Date.UTC(1899, 11, 30)) / 86_400_000;
    return `<c ${at} s="1"><v>${days}</v></c>`;
  });
  return `<row r="${index + 1}">${cells.join("")}</row>`;
}

function officeFile(main: string, type: string, parts: Record<string, string>): Uint8Array {
  const contentType = `application/vnd.openxmlformats-officedocument.${type}.main+xml`;
  const link = `<Relationship Id="main" Type="${RELATIONS}/officeDocument" Target="${main}"/>`;
  const all = {
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"><Override PartName="/${main}" ContentType="${contentType}"/></Types>`,
    "_rels/.rels": `<Relationships xmlns="${PACKAGE}/relationships">${link}</Relationships>`,
    ...parts,
  };
  return zipSync(Object.fromEntries(Object.entries(all).map(([path, xml]) => [path, strToU8(xml)])));
}
