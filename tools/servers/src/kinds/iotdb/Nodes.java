import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.apache.iotdb.confignode.service.ConfigNode;
import org.apache.iotdb.db.service.DataNode;

/** A DataNode, and a ConfigNode in a process of its own that ends when this one does, however that happens. */
public class Nodes {
  private static Process configNode;

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      new Thread(Nodes::haltWithParent).start();
      ConfigNode.main(new String[] {"-s"});
      return;
    }
    var command = new ArrayList<>(List.of(ProcessHandle.current().info().command().get()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Xmx512m", "Nodes", "config"));
    configNode = new ProcessBuilder(command).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE).start();
    DataNode.main(new String[] {"-s"});
  }

  private static void haltWithParent() {
    new Scanner(System.in).hasNext();
    Runtime.getRuntime().halt(0);
  }
}
