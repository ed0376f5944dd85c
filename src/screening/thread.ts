import { answerCalls } from "../core/thread.ts";
import { nextStep } from "./step.ts";

answerCalls(nextStep);
