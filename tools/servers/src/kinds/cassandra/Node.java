import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.cassandra.auth.AuthenticatedUser;
import org.apache.cassandra.auth.IRoleManager;
import org.apache.cassandra.auth.RoleOptions;
import org.apache.cassandra.auth.RoleResource;
import org.apache.cassandra.config.DatabaseDescriptor;
import org.apache.cassandra.service.CassandraDaemon;

/** Starts one node, gives it the login in the arguments, then writes its process id to the file `ready`. */
public class Node {
  public static void main(String[] args) {
    try {
      CassandraDaemon.main(new String[0]);
      RoleOptions options = new RoleOptions();
      options.setOption(IRoleManager.Option.PASSWORD, args[1]);
      options.setOption(IRoleManager.Option.LOGIN, true);
      options.setOption(IRoleManager.Option.SUPERUSER, true);
      DatabaseDescriptor.getRoleManager().createRole(AuthenticatedUser.SYSTEM_USER, RoleResource.role(args[0]), options);
      Files.writeString(Path.of("ready"), String.valueOf(ProcessHandle.current().pid()));
    } catch (Exception failure) {
      failure.printStackTrace();
      // The node's threads would keep it running.
      Runtime.getRuntime().halt(1);
    }
  }
}
