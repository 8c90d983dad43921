import { toMarkdown } from "../web/markdown.ts";
import { serve } from "./serve.ts";

serve(toMarkdown);
