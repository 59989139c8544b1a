<!-- Tables at s3a:// are on the shared S3 server. The keys are the only credentials tried. -->
<configuration>
  <property><name>fs.s3a.endpoint</name><value>${s3.endpoint}</value></property>
  <property><name>fs.s3a.endpoint.region</name><value>us-east-1</value></property>
  <property><name>fs.s3a.path.style.access</name><value>true</value></property>
  <property><name>fs.s3a.aws.credentials.provider</name><value>org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider</value></property>
  <property><name>fs.s3a.access.key</name><value>${user}</value></property>
  <property><name>fs.s3a.secret.key</name><value>${password}</value></property>
  <property><name>fs.s3a.attempts.maximum</name><value>2</value></property>
</configuration>
