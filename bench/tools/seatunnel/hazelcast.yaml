# One member, on loopback, that looks for no other and reports to nobody.
hazelcast:
  cluster-name: seatunnel-${port}
  network:
    port:
      port: ${port}
      auto-increment: false
    interfaces:
      enabled: true
      interfaces: [127.0.0.1]
    join:
      auto-detection: { enabled: false }
      multicast: { enabled: false }
      tcp-ip: { enabled: false }
  properties:
    hazelcast.phone.home.enabled: false
    hazelcast.socket.bind.any: false
    hazelcast.local.localAddress: 127.0.0.1
    hazelcast.logging.type: log4j2
    hazelcast.operation.generic.thread.count: 50
