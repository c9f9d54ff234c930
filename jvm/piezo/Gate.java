package piezo;

import static piezo.Reflect.call;
import static piezo.Reflect.scala;
import static piezo.Reflect.spark;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs in an early executor before Spark does. It warms the JVM up, waits for the driver, and lets
 * Spark go on only if the driver's {@link Allocator} has accepted this executor.
 */
public final class Gate
{
    /** In the driver's conf: the ids of the accepted executors, with commas. */
    static final String ACCEPTED = "spark.piezo.acceptedExecutors";
    /** The entry point of Apache's image adds this variable to the executors' settings. */
    static final String DRIVER_ADDRESS = "SPARK_DRIVER_POD_IP";

    /** A driver that never makes a SparkContext must not keep these pods for its whole run. */
    private static final long PATIENCE_MINUTES = 3;
    private static final long DEADLINE =
        System.nanoTime() + TimeUnit.MINUTES.toNanos(PATIENCE_MINUTES);

    private Gate()
    {
    }

    /**
     * The argument is HOST:PORT of the driver's block manager, which opens once its scheduler has
     * started. A driver gives none: it names the agent only to get the jar on its class path.
     */
    public static void premain(String address)
    {
        if (address == null)
            return;
        try {
            if (!isAccepted(address))
                leave("the driver wants a different executor");
        } catch (Exception | LinkageError error) {
            leave(Reflect.cause(error).toString());
        }
    }

    /** On one line, because sparkctl tells it from a script's output by its start. */
    static void say(String text)
    {
        System.err.println("Fast start: " + text.replaceAll("\\R", " "));
    }

    /** With 0, because Spark counts any other end towards its limit of failed executors. */
    private static void leave(String why)
    {
        say("this executor is not used: " + why);
        System.exit(0);
    }

    /** These are the executor's own first steps, so it finds their classes loaded. */
    private static boolean isAccepted(String address) throws Exception
    {
        Class<?> confType = Class.forName("org.apache.spark.SparkConf");
        Object conf = confType.getConstructor().newInstance();
        call(call(spark("deploy.SparkHadoopUtil"), "get"), "createSparkUser");
        Object managers = spark("SecurityManager");
        Object security =
            Class.forName("org.apache.spark.SecurityManager")
                .getConstructors()[0]
                .newInstance(conf, scala("None"), call(managers, "$lessinit$greater$default$3"));
        String host = System.getenv("SPARK_EXECUTOR_POD_IP");
        Object rpc = call(spark("rpc.RpcEnv"), "create", "fastStart", host, host, -1, conf,
                          security, 0, true);
        Object question =
            call(spark("scheduler.cluster.CoarseGrainedClusterMessages$RetrieveSparkAppConfig"),
                 "apply", 0);
        Object anyType = call(scala("reflect.ClassTag"), "AnyRef");

        Object driver;
        Probe probe = new Probe(address, System.getenv("SPARK_DRIVER_URL"));
        while (!probe.isDriverUp() || (driver = find(rpc)) == null) {
            if (System.nanoTime() - DEADLINE > 0)
                leave("no driver answered at " + address + " within " + PATIENCE_MINUTES +
                      " minutes");
            Thread.sleep(50);
        }
        Object properties = call(call(driver, "askSync", question, anyType), "sparkProperties");
        call(rpc, "shutdown");
        Map<Object, String> settings = new HashMap<>();
        for (Object pairs = call(properties, "iterator"); (Boolean)call(pairs, "hasNext");) {
            Object pair = call(pairs, "next");
            settings.put(call(pair, "_1"), (String)call(pair, "_2"));
        }
        String driverAddress = settings.get("spark.executorEnv." + DRIVER_ADDRESS);
        if (driverAddress != null)
            setVariable(DRIVER_ADDRESS, driverAddress);
        return Arrays.asList(settings.getOrDefault(ACCEPTED, "").split(","))
            .contains(System.getenv("SPARK_EXECUTOR_ID"));
    }

    /** For this JVM and the processes that it starts. Spark's options open java.util for this. */
    @SuppressWarnings("unchecked")
    private static void setVariable(String name, String value) throws ReflectiveOperationException
    {
        Field writable = System.getenv().getClass().getDeclaredField("m");
        writable.setAccessible(true);
        ((Map<String, String>)writable.get(System.getenv())).put(name, value);
    }

    /** Null if there is no scheduler yet. Behind a service mesh, every port seems to be open. */
    private static Object find(Object rpc) throws InterruptedException
    {
        try {
            return call(rpc, "setupEndpointRefByURI", System.getenv("SPARK_DRIVER_URL"));
        } catch (ReflectiveOperationException absent) {
            Thread.sleep(1000);
            return null;
        }
    }
}
