import { parse } from "../documents/parse.ts";
import { serve } from "./serve.ts";

serve(parse);
