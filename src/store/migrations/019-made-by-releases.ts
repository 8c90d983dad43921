export const MADE_BY_RELEASES = `
ALTER TABLE releases ADD COLUMN made TEXT;
`;
