seatunnel:
  engine:
    classloader-cache-mode: true
    slot-service: { dynamic-slot: true }
    checkpoint:
      interval: 10000
      timeout: 60000
      storage:
        type: localfile
        max-retained: 3
        plugin-config:
          namespace: '${state}/checkpoints'
