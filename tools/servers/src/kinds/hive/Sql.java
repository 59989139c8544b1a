import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.*;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/**
 * Hive's own JDBC driver, kept running so that no test waits for a JVM. Arguments: the JDBC URL, and a port.
 * A JSON array of statements, posted to that port, is answered with the rows of them all.
 */
public class Sql {
  static final ObjectMapper JSON = new ObjectMapper();
  /** Hive retains memory for every session it has had, so those that are as good as new are used again. */
  static final Queue<Connection> IDLE = new ConcurrentLinkedQueue<>();
  static final Pattern CHANGES_SESSION = Pattern.compile("(?i)\\s*(set|add|create\\s+temporary)\\b");

  public static void main(String[] args) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1])), 0);
    server.createContext("/", exchange -> answer(exchange, args[0]));
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  static void answer(HttpExchange exchange, String url) throws IOException {
    int status = 200;
    Object reply;
    try {
      reply = run(url, JSON.readValue(exchange.getRequestBody(), String[].class));
    } catch (SQLException | RuntimeException e) {
      status = 500;
      reply = e.toString();
    }
    byte[] body = JSON.writeValueAsBytes(reply);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  static List<String[]> run(String url, String[] statements) throws SQLException {
    Connection hive = IDLE.poll();
    if (hive == null) hive = DriverManager.getConnection(url, "hive", "none");
    List<String[]> rows = new ArrayList<>();
    boolean changed = false;
    try (Statement statement = hive.createStatement()) {
      for (String text : statements) {
        changed |= CHANGES_SESSION.matcher(text).lookingAt();
        if (statement.execute(text)) collect(statement.getResultSet(), rows);
      }
    } finally {
      if (changed) hive.close();
      else IDLE.add(hive);
    }
    return rows;
  }

  static void collect(ResultSet result, List<String[]> rows) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    while (result.next()) {
      String[] row = new String[columns.getColumnCount()];
      for (int i = 1; i <= row.length; i++) {
        Object value = result.getObject(i);
        if (value instanceof byte[] bytes) row[i - 1] = HexFormat.of().formatHex(bytes);
        else if (value instanceof java.math.BigDecimal decimal) row[i - 1] = decimal.toPlainString();
        else if (value instanceof Timestamp) row[i - 1] = value.toString().replaceFirst("\\.0$", "");
        else if (value != null) row[i - 1] = result.getString(i);
      }
      rows.add(row);
    }
  }
}
