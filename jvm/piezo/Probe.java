package piezo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;

/**
 * Tells an early executor whether its driver's block manager is open.
 *
 * <p>It asks through the fast start's Service, which refuses connections until then. If that
 * Service has no name or gives no answer, as under a firewall that allows only what Spark itself
 * needs, it also tries the driver's own name. It holds that back at first, because a name server
 * remembers for a while that the name was not there.
 */
final class Probe
{
    private static final long SILENCE = TimeUnit.SECONDS.toNanos(10);

    private final String service, driver;
    private final int port;
    private long lastAnswer = System.nanoTime();

    /** The first is HOST:PORT, and the second is Spark's spark://ENDPOINT@HOST:PORT. */
    Probe(String address, String driverUrl)
    {
        String[] parts = address.split(":");
        service = parts[0];
        port = Integer.parseInt(parts[1]);
        driver = URI.create(driverUrl).getHost();
    }

    boolean isDriverUp()
    {
        IOException failure = connect(service);
        if (failure == null)
            return true;
        if (!(failure instanceof SocketTimeoutException || failure instanceof UnknownHostException))
            lastAnswer = System.nanoTime();
        return System.nanoTime() - lastAnswer > SILENCE && connect(driver) == null;
    }

    private IOException connect(String host)
    {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(host, port), 1000);
            return null;
        } catch (IOException failure) {
            return failure;
        }
    }
}
