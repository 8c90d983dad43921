import { parse } from "./parse.ts";
import { serve } from "../../sandbox/serve.ts";

serve(parse);
