package piezo;

import static piezo.Gate.say;
import static piezo.Reflect.call;
import static piezo.Reflect.spark;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodsAllocator;
import org.apache.spark.scheduler.cluster.k8s.ExecutorPodsSnapshotsStore;
import org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBuilder;
import org.apache.spark.util.Clock;

/**
 * Spark's own allocator, which first takes over the executors that Piezo started early.
 *
 * <p>The constructor runs when the job's code has had its say in the conf, and before any executor
 * can register. It has Spark build the pod that it wants, and compares that with the pod that Piezo
 * asked for. If they are equal, the early pods count as Spark's own. If not, or if anything fails,
 * they are deleted or end by themselves, and Spark makes its executors as usual.
 */
public final class Allocator extends ExecutorPodsAllocator
{
    /** A second SparkContext would find the pods of the first one, on their way out. */
    private static final AtomicBoolean IS_FIRST = new AtomicBoolean(true);

    private final Object conf, client;
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();
    /** The ids from 1 to this belong to early executors, whether or not they were made. */
    private volatile int reserved;

    public Allocator(SparkConf conf, SecurityManager security, KubernetesExecutorBuilder builder,
                     KubernetesClient client, ExecutorPodsSnapshotsStore store, Clock clock)
    {
        super(conf, security, builder, client, store, clock);
        this.conf = conf;
        this.client = client;
        List<Object> early = new ArrayList<>();
        /* The ids come first: whatever else fails, Spark's own pods must not take them. */
        boolean hasIds = attempt(this::reserveIds);
        if (IS_FIRST.getAndSet(false))
            attempt(() -> early.addAll(listEarlyPods()));
        if (hasIds && !early.isEmpty())
            attempt(() -> accept(early, wantedPod(security, builder), store));
        if (!attempt(() -> call(conf, "set", Gate.ACCEPTED, String.join(",", accepted))))
            accepted.clear();
        for (Object pod : early)
            attempt(() -> deleteUnlessAccepted(pod));
    }

    private interface Step
    {
        void run() throws Exception;
    }

    private static boolean attempt(Step step)
    {
        try {
            step.run();
            return true;
        } catch (Exception | LinkageError error) {
            say("Spark makes its own executors: " + Reflect.cause(error));
            return false;
        }
    }

    /** Spark asks this of every executor that registers, and turns a deleted one away. */
    @Override public boolean isDeleted(String id)
    {
        return (Long.parseLong(id) <= reserved && !accepted.contains(id)) || super.isDeleted(id);
    }

    private String setting(String key) throws ReflectiveOperationException
    {
        return (String)call(conf, "get", key);
    }

    private Object pods() throws ReflectiveOperationException
    {
        return call(call(client, "pods"), "inNamespace", setting("spark.kubernetes.namespace"));
    }

    private List<?> listEarlyPods() throws ReflectiveOperationException
    {
        Object ours = call(pods(), "withLabel", "spark-app-selector", setting("spark.app.id"));
        return (List<?>)call(call(call(ours, "withLabel", "piezo/early", "true"), "list"),
                             "getItems");
    }

    private void reserveIds() throws ReflectiveOperationException
    {
        int count = Integer.parseInt(setting("spark.piezo.earlyExecutors"));
        Field counter = ExecutorPodsAllocator.class.getDeclaredField("EXECUTOR_ID_COUNTER");
        counter.setAccessible(true);
        ((AtomicInteger)counter.get(this)).set(count);
        reserved = count;
    }

    /** The first executor's pod. The others differ from it only by their ids. */
    private Object wantedPod(Object security, Object builder) throws ReflectiveOperationException
    {
        Object first = call(spark("deploy.k8s.KubernetesConf"), "createExecutorConf", conf, "1",
                            setting("spark.app.id"), call(this, "driverPod"), 0);
        Object profile = call(spark("resource.ResourceProfile"), "getOrCreateDefaultProfile", conf);
        Object parts =
            call(call(builder, "buildFromFeatures", first, security, client, profile), "pod");
        Object pod = call(parts, "pod"), spec = call(pod, "getSpec");
        List<Object> containers = new ArrayList<>((List<?>)call(spec, "getContainers"));
        containers.add(call(parts, "container"));
        call(spec, "setContainers", containers);
        return pod;
    }

    private void accept(List<Object> early, Object wanted, Object store) throws Exception
    {
        Object json = call(client, "getKubernetesSerialization");
        byte[] bytes = Files.readAllBytes(Paths.get(setting("spark.piezo.earlyExecutorFile")));
        String text = new String(bytes, StandardCharsets.UTF_8);
        Object asked = call(json, "unmarshal", text, wanted.getClass());
        String difference =
            PodShape.difference((Map<?, ?>)call(json, "convertValue", asked, Map.class),
                                (Map<?, ?>)call(json, "convertValue", wanted, Map.class),
                                text.contains(Gate.DRIVER_ADDRESS));
        if (difference != null) {
            say("the early executors are replaced, because Spark wants a different " + difference);
            return;
        }
        Object counts = spark("scheduler.cluster.SchedulerBackendUtils");
        int most = (Integer)call(counts, "getInitialTargetExecutorNumber", conf,
                                 call(counts, "DEFAULT_NUMBER_EXECUTORS"));
        List<Object> kept = new ArrayList<>();
        for (Object pod : early) {
            if (Long.parseLong(idOf(pod)) <= Math.min(most, reserved) && isLive(pod)) {
                /* Spark's first request comes before its watch starts, and must count this pod. */
                call(store, "updatePod", pod);
                accepted.add(idOf(pod));
                kept.add(pod);
            }
        }
        say("using " + kept.size() + " of " + early.size() + " early executors");
        Map<?, ?> labels = labelsOf(wanted);
        Thread thread = new Thread(() -> relabel(kept, labels), "fast-start-labels");
        thread.setDaemon(true);
        thread.start();
    }

    /** Gives the pods the labels that only the running job knows. Nothing waits for them. */
    private void relabel(List<Object> kept, Map<?, ?> wanted)
    {
        try {
            for (String name : PodShape.LATE_LABELS) {
                String patch =
                    "{\"metadata\":{\"labels\":{\"" + name + "\":\"" + wanted.get(name) + "\"}}}";
                for (Object pod : kept)
                    if (!wanted.get(name).equals(labelsOf(pod).get(name)))
                        call(call(pods(), "resource", pod), "patch", patch);
            }
        } catch (ReflectiveOperationException error) {
            say("the early executors keep their labels: " + Reflect.cause(error));
        }
    }

    /** At once, so that its replacement fits the quota. It has run nothing. */
    private void deleteUnlessAccepted(Object pod) throws ReflectiveOperationException
    {
        if (!accepted.contains(idOf(pod)))
            call(call(call(pods(), "resource", pod), "withGracePeriod", 0L), "delete");
    }

    private static Map<?, ?> labelsOf(Object pod) throws ReflectiveOperationException
    {
        return (Map<?, ?>)call(call(pod, "getMetadata"), "getLabels");
    }

    private static String idOf(Object pod) throws ReflectiveOperationException
    {
        return String.valueOf(labelsOf(pod).get("spark-exec-id"));
    }

    /** A sidecar keeps a pod running after its executor has given up waiting. */
    private static boolean isLive(Object pod) throws ReflectiveOperationException
    {
        Object status = call(pod, "getStatus"), phase = call(status, "getPhase");
        for (Object container : (List<?>)call(status, "getContainerStatuses"))
            if (call(call(container, "getState"), "getTerminated") != null)
                return false;
        return call(call(pod, "getMetadata"), "getDeletionTimestamp") == null &&
            ("Pending".equals(phase) || "Running".equals(phase));
    }
}
