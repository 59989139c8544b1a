import java.io.File;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A NameNode and a DataNode in one process, formatted at the first start. */
public class Cluster {
  public static void main(String[] args) {
    DefaultMetricsSystem.setMiniClusterMode(true);
    try {
      if (!new File("data/dfs/name/current").exists()) NameNode.format(new HdfsConfiguration());
      NameNode nameNode = NameNode.createNameNode(args, new HdfsConfiguration());
      DataNode.createDataNode(args, new HdfsConfiguration());
      nameNode.join();
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }
}
