import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs Spark's launcher and then spark-submit, once for each line of standard input, in one JVM.
 * A line is the arguments, each in base64, joined by commas. The answer is one line, also in
 * base64: empty, or the exception's message.
 */
public class SubmitServer {
    private static final String SUBMIT = "org.apache.spark.deploy.SparkSubmit";

    public static void main(String[] ignored) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            List<String> arguments = new ArrayList<>();
            for (String word : line.split(",", -1)) {
                arguments.add(new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8));
            }
            byte[] refusal = submit(arguments).getBytes(StandardCharsets.UTF_8);
            answers.println(Base64.getEncoder().encodeToString(refusal));
        }
        System.exit(0);
    }

    private static String submit(List<String> arguments) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try {
            new org.apache.spark.deploy.SparkSubmit().doSubmit(launch(arguments));
            return "";
        } catch (Throwable failure) {
            return failure + " / " + failure.getCause();
        } finally {
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    /** The launcher has checks of its own, and rewrites the arguments. */
    private static String[] launch(List<String> arguments) throws ReflectiveOperationException {
        Class<?> builder = Class.forName("org.apache.spark.launcher.SparkSubmitCommandBuilder");
        Constructor<?> constructor = builder.getDeclaredConstructor(List.class);
        Method build = builder.getDeclaredMethod("buildCommand", Map.class);
        constructor.setAccessible(true);
        build.setAccessible(true);
        List<?> command = (List<?>) build.invoke(constructor.newInstance(arguments), new HashMap<>());
        return command.subList(command.indexOf(SUBMIT) + 1, command.size()).toArray(new String[0]);
    }
}
