hazelcast-client:
  cluster-name: seatunnel-${port}
  network:
    cluster-members: ['127.0.0.1:${port}']
    auto-detection: { enabled: false }
  connection-strategy:
    connection-retry: { cluster-connect-timeout-millis: 10000 }
  properties:
    hazelcast.logging.type: log4j2
