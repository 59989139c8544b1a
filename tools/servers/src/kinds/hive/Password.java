import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** Checks the password of one user, and lets every other in, as a server without authentication does. */
public class Password implements PasswdAuthenticationProvider {
  @Override
  public void Authenticate(String user, String password) throws AuthenticationException {
    if (user.equals(System.getProperty("user")) && !password.equals(System.getProperty("password"))) {
      throw new AuthenticationException("wrong user or password");
    }
  }
}
