<!-- Tables at s3a:// are on the shared S3 server. Its keys come from the environment alone: Hive hides those in
     its settings from Tez. -->
<configuration>
  <property><name>fs.s3a.endpoint</name><value>${s3.endpoint}</value></property>
  <property><name>fs.s3a.endpoint.region</name><value>us-east-1</value></property>
  <property><name>fs.s3a.path.style.access</name><value>true</value></property>
  <property><name>fs.s3a.aws.credentials.provider</name><value>com.amazonaws.auth.EnvironmentVariableCredentialsProvider</value></property>
  <property><name>fs.s3a.attempts.maximum</name><value>2</value></property>
</configuration>
