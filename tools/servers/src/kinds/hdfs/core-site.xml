<configuration>
  <!-- Permissions are checked. These users have every right; dr.who is whoever gives no name. -->
  <property>
    <name>hadoop.user.group.static.mapping.overrides</name>
    <value>penstock=supergroup;hive=supergroup;dr.who=supergroup;stranger=</value>
  </property>
</configuration>
