// What each action will do to an object in its present state.
import { date } from "../lib/format";
import type { Detail, Row } from "../lib/types";
import { obstacleOf, zoneOf } from "./schedule";

export const LABELS = {
  run: "Run now",
  wake: "Wake",
  rerun: "Rerun",
  suspend: "Suspend",
  resume: "Resume",
  delete: "Delete",
};
export type Action = keyof typeof LABELS;

export interface Subject {
  kind: string;
  detail: Detail;
  row?: Row;
  /** A schedule's applications. */
  apps: Row[];
}
type Effects = Partial<Record<Action, string>>;

const RECORDS_STAY = "The records of its runs stay.";

function ofApplication({ detail: { state, kueue } }: Subject): Effects {
  const hasEnded = ["COMPLETED", "FAILED"].includes(state);
  const start = "starts from the beginning, once any queue has room.";
  const isNew = state === "NEW";
  const next = hasEnded ? "A new run" : "The run under way is ended, and a new one";
  return {
    rerun: `${isNew ? "Nothing has run yet. It" : next} ${start}`,
    suspend: `${isNew ? "It does not start." : "Its pods are deleted, and their work is lost."} ${kueue ? "Kueue manages it, and may resume it." : "It stays stopped until someone resumes it."}`,
    resume: hasEnded
      ? "It has ended, so nothing starts. Afterwards you can rerun it."
      : kueue
        ? `Kueue decides when it starts, and suspends it again unless the queue ${kueue} has admitted it.`
        : `It ${start}`,
    delete: `Its pods go with it. ${RECORDS_STAY}`,
  };
}

function resumption(row: Row | undefined, obstacle: Row | undefined): string {
  if (!row?.nextRun) return "Nothing starts now. It runs at its next scheduled time.";
  const next = date(row.nextRun, zoneOf(row));
  if (Date.parse(row.nextRun) > Date.now())
    return `Nothing starts now. Its next run is on ${next}.`;
  const when = obstacle ? `when ${obstacle.name} has ended` : "at once";
  const replaces = row.concurrencyPolicy === "Replace" ? " It replaces any run under way." : "";
  return `A run has been due since ${next}. One catch-up run starts ${when}, unless a starting deadline has passed.${replaces}`;
}

function ofSchedule({ row, apps }: Subject): Effects {
  const obstacle = row && obstacleOf(row, apps);
  return {
    run: obstacle
      ? `This will be refused until ${obstacle.name} has ended, because the schedule forbids two runs at once.`
      : "It starts one more run, beside those of the schedule.",
    suspend: "It starts no new run until someone resumes it. A run under way goes on.",
    resume: resumption(row, obstacle),
    delete: `Its applications go with it, also those that are running. ${RECORDS_STAY}`,
  };
}

const OF_SERVER: Effects = {
  wake: "Its pods start again. They stop once more if nobody uses them.",
  suspend: "Its pods stop, and its sessions are lost. It stays stopped until someone resumes it.",
  resume: "Its pods start again.",
  delete: `Its pods go with it, and its sessions are lost. ${RECORDS_STAY}`,
};

export function effectOf(action: Action, subject: Subject): string | undefined {
  if (subject.kind === "app") return ofApplication(subject)[action];
  return (subject.kind === "schedule" ? ofSchedule(subject) : OF_SERVER)[action];
}
