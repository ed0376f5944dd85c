import { answerCalls } from "../core/thread.ts";
import { read } from "./read.ts";

answerCalls(read);
