import { toMarkdown } from "./markdown.ts";
import { serve } from "../../sandbox/serve.ts";

serve(toMarkdown);
