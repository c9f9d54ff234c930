// The page of one application, schedule or Connect server. Watches say when each of its parts must
// be read again, so a page on which nothing changes asks for nothing.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { base, query } from "../lib/api";
import { type Feed, useFeed, versionOf, withOutage } from "../lib/feed";
import { pathOf, type Tone, toneOf } from "../lib/format";
import { useAnswer, useParam, useRepeat } from "../lib/live";
import { troubleOf } from "../lib/trouble";
import type { Detail, Explained, Offers, Pod, Row } from "../lib/types";
import { Actions } from "../parts/actions";
import { Facts, Loaded, Span, State, Title, When } from "../parts/basics";
import { Progress } from "../parts/progress";
import { Glances, glancesOf, NextRun, SCHEDULE_LABEL } from "../parts/schedule";
import { Explanation } from "../parts/why";

const MAY_QUEUE = ["NEW", "PENDING_RERUN", "RESUMING", "SUBMISSION_FAILED"];
const FIRST_LOOK_MS = 15_000;
/** A driver that has had no executor for this long is not looked at again. */
const YOUTH_MS = 120_000;

interface Target {
  kind: string;
  /** The address of the kind's list. */
  list: string;
  tabs: Tabs;
  namespace: string;
  name: string;
}
export type Props = Target & { detail: Detail; feed: Feed<Row> };
export type Tabs = Record<string, (props: Props) => ComponentChildren>;

/** The collections to follow beside the object itself. */
function othersOf({ kind, name }: Target, detail?: Detail): Record<string, string> {
  if (kind === "schedule")
    return {
      event: name,
      app: `${SCHEDULE_LABEL}=${name}`,
      run: `piezo/job=${detail?.job ?? name}`,
    };
  const own = `sparkoperator.k8s.io/${kind}-name=${name}`;
  const queues = MAY_QUEUE.includes(detail?.state ?? "") ? "*" : "";
  const podEvent = detail?.state === "SUBMITTED" ? detail.status?.driverInfo?.podName : "";
  return {
    event: name,
    pod: own,
    run: own,
    policy: queues,
    queue: queues,
    podEvent: podEvent ?? "",
  };
}

/** An explanation reads the log, so it is asked for only when something that bears on it changes. */
function useExplanation({ kind, namespace, name, detail, feed }: Props) {
  const { state, pods } = detail;
  const [looks, setLooks] = useState(0);
  const isYoung = (pod: Pod) => Date.now() - Date.parse(pod.started ?? "") < YOUTH_MS;
  const lacksExecutors =
    state === "RUNNING" && pods.length > 0 && pods.every((pod) => !pod.executor && isYoung(pod));
  // Only the driver's log tells that its executors are being refused.
  useRepeat(lacksExecutors ? (detail.run ?? "") : "", FIRST_LOOK_MS, YOUTH_MS, setLooks);
  const places = [...(feed.policy ?? []), ...(feed.queue ?? [])].map(({ load }) => {
    const place = load?.next?.find((each) => each.namespace === namespace && each.name === name);
    return place && { ...load, next: place };
  });
  const troubles = [
    ...new Set(feed.pod?.map((pod) => pod.phase === "Running" || `${pod.phase} ${pod.trouble}`)),
  ];
  const version =
    state === "RUNNING"
      ? [state, detail.run, detail.yaml, detail.status?.conditions, troubles.sort(), looks]
      : [
          state,
          troubles.sort(),
          places,
          versionOf(feed.data, feed.event, feed.podEvent, feed.run, feed.app),
        ];
  return useAnswer<Explained>(`${pathOf(kind, namespace, name)}/why`, JSON.stringify(version)).data;
}

function toneOfPage({ detail, feed }: Props): Tone {
  const isStuck = feed.pod?.some(
    (pod) => pod.submissionID === detail.status?.submissionID && troubleOf(pod)?.isStuck,
  );
  return isStuck && ["SUBMITTED", "RUNNING"].includes(detail.state) ? "bad" : toneOf(detail.state);
}

function Summary({ namespace, name, detail, feed }: Props) {
  const { status, job, state, runs, schedule } = detail;
  const last = runs.at(-1);
  const from = status ? status.lastSubmissionAttemptTime : last?.submitted;
  const to = status ? status.terminationTime : last?.ended;
  const row = feed.data?.[0];
  const glances = feed.app
    ? glancesOf(feed.run?.filter((run) => run.schedule === name) ?? [], feed.app)
    : [];
  const link = (kind: string, target?: string, text = target) =>
    target && <Link href={pathOf(kind, namespace, target)}>{text}</Link>;
  return (
    <Facts
      facts={{
        Namespace: <Link href={`/?ns=${namespace}`}>{namespace}</Link>,
        Job: link("job", job),
        Schedule: row?.schedule ? <code>{row.schedule}</code> : link("schedule", schedule),
        "If runs overlap": row?.concurrencyPolicy,
        "Next run": row?.schedule && <NextRun schedule={row} apps={feed.app ?? []} />,
        "Recent runs": glances.length > 0 && <Glances glances={glances} />,
        Submitted: from && <When at={from} />,
        Duration: from && (to || state === "RUNNING") && <Span from={from} to={to} />,
        Attempts: status?.executionAttempts,
        "Last finished": last && (
          <>
            {link("run", last.name, `Run ${last.number}`)}
            {last.findings?.length
              ? `, with ${last.findings.length === 1 ? "a finding" : "findings"}`
              : ""}
          </>
        ),
      }}
    />
  );
}

function TabBar(props: Props) {
  const [path] = useLocation();
  const [chosen] = useParam("tab");
  const [of] = useParam("of");
  const tabs = Object.keys(props.tabs);
  const tab = tabs.find((each) => each.toLowerCase() === chosen) ?? tabs[0] ?? "";
  const Tab = props.tabs[tab];
  return (
    <>
      <nav class="tabs" aria-label="Details">
        {tabs.map((each) => (
          <Link
            key={each}
            href={path + query({ of, tab: each.toLowerCase() })}
            replace
            aria-current={each === tab ? "page" : undefined}
          >
            {each}
          </Link>
        ))}
      </nav>
      {Tab && <Tab {...props} />}
    </>
  );
}

function Body(props: Props) {
  const { kind, namespace, name, detail, feed } = props;
  const { state, gone, runs } = detail;
  const [ui] = useParam("ui");
  const path = pathOf(kind, namespace, name);
  const driver = detail.pods.find((pod) => !pod.executor && pod.container === "running");
  const offers =
    useAnswer<Offers>(`${path}/offers`, `${detail.uid} ${state} ${driver?.uid}`).data ?? {};
  const tone = toneOfPage(props);
  return (
    <>
      <Title text={name}>
        <State state={state} tone={tone} />
        <div class="buttons">
          {offers.ui && (
            <a class="button" href={`${base}${path}/ui/`}>
              Spark UI
            </a>
          )}
          <Actions {...props} offers={offers} row={feed.data?.[0]} apps={feed.app ?? []} />
        </div>
      </Title>
      {gone && (
        <p class="notice quiet">
          {name} has been deleted. What follows is from the records of its runs.
        </p>
      )}
      {ui && !offers.ui && (
        <p class="notice quiet">
          {driver
            ? "The console cannot reach this Spark UI: the driver has none, or uses its node's network."
            : "There is no Spark UI now. It is there while the driver runs, and afterwards only with a history server."}
        </p>
      )}
      <Explanation
        explained={useExplanation(props)}
        tone={gone ? toneOf(runs.at(-1)?.outcome ?? state) : tone}
      />
      {driver && offers.ui && <Progress namespace={namespace} name={name} uid={driver.uid} />}
      <Summary {...props} />
      <TabBar {...props} />
    </>
  );
}

export function DetailPage(target: Target) {
  const { kind, namespace, name } = target;
  const [others, setOthers] = useState(JSON.stringify(othersOf(target)));
  const feed = useFeed(kind, { ns: namespace, name, ...(JSON.parse(others) as object) });
  const version = versionOf(feed.data, feed.pod, feed.event, feed.run);
  const live = useAnswer<Detail>(pathOf(kind, namespace, name), version);
  const needed = JSON.stringify(othersOf(target, live.data));
  useEffect(() => setOthers(needed), [needed]);
  return (
    <>
      {!live.data && <Title text={name} />}
      <Loaded live={withOutage(live, feed)}>
        {(detail) => <Body {...target} detail={detail} feed={feed} />}
      </Loaded>
    </>
  );
}
